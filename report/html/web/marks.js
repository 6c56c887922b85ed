// SPDX-License-Identifier: MIT
//
// The findings on a lane.

const MARK_HEIGHT = 18;

/** @type {(mark: Mark) => number[][]} */
const spansInView = mark => mark.spans.filter(([start, end]) => end >= axis.from && start <= axis.to);

/** @type {(mark: Mark, span: number[]) => string} */
const markText = (mark, [start, end]) => {
    const name = mark.relation === "effect" ? `so: ${mark.name}` : `${mark.cause + 1}. ${mark.name}`;
    const extent = mark.count > 1 ? ` \u00d7${mark.count}`
                   : mark.isStall && end > start ? ` ${durationText(end - start)}`
                                                 : "";
    return name + (mark.relation === "repeat" ? " again" : "") + extent;
};

/** Lanes are ordered by it: those of causes first, then those of effects, then those of repeats.
 * @type {(marks: Mark[]) => number} */
const rankOf = marks => {
    const relations = ["cause", "effect", "repeat"];
    const ranks = marks.map(mark => relations.indexOf(mark.relation) * report.causes.length + mark.cause);
    return Math.min(relations.length * report.causes.length, ...ranks);
};

/** @type {(marks: Mark[], height: number) => Child[]} */
const shades = (marks, height) => {
    const spans =
        marks.filter(mark => mark.isShaded).flatMap(spansInView).filter(([start, end]) => end > start);
    return spans.flatMap(([start, end]) => {
        const box = {x: axis.x(start), y: 1, width: axis.x(end) - axis.x(start), height: height - 2};
        return [svg("rect", {class: "shade", ...box}), svg("rect", {class: "edge", ...box})];
    });
};

/** Each on a line of its own, as a link back to its cause.
 * @type {(marks: Mark[]) => Child[]} */
const flags = marks => marks.map((mark, row) => {
    const spans = spansInView(mark);
    if (spans.length === 0) {
        return false;
    }
    const y = row * MARK_HEIGHT + 14;
    const label = caption(axis.x(spans[0][0]), y, markText(mark, spans[0]), "mark");
    label.setAttribute("dx", label.getAttribute("text-anchor") === "end" ? "-5" : "5");
    const signs = (mark.isShaded ? spans.slice(0, 1) : spans).map(([tick]) => {
        return svg("text", {class: "halo mark", x: axis.x(tick), y, "text-anchor": "middle"},
                   SIGNS[mark.severity]);
    });
    const kind = `${mark.severity} ${location.hash === `#at-${mark.cause + 1}` ? "chosen" : ""}`;
    return svg("a", {class: kind, href: `#cause-${mark.cause + 1}`}, ...signs, label);
});
