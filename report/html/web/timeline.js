// SPDX-License-Identifier: MIT
//
// The timeline: its ruler, its lanes and its legend.

/** @type {(lane: Lane) => HTMLElement} */
const laneElement = lane => {
    const canvas =
        svg("svg", {tabindex: 0, role: "application", "aria-label": lane.title, "aria-describedby": "usage"});
    const drawn = {lane, canvas};
    followPointer(drawn);
    followKeys(drawn);
    drawnLanes.push(drawn);
    drawings.push(() => drawLane(lane, canvas));
    const details = lane.details.filter(Boolean).map(text => html("div", {class: "faint"}, text));
    return html("div", {class: `lane ${lane.kind}`},
                html("div", {class: "label"}, ...breakable(lane.title), ...details), canvas);
};

/** @type {(kind: string) => HTMLElement} */
const ruler = kind => {
    const description = html("div", {class: "label faint"});
    const canvas = svg("svg", {});
    drawings.push(() => {
        description.textContent = axis.description();
        canvas.setAttribute("viewBox", `0 0 ${axis.width} ${SPANS_DATES ? 34 : 22}`);
        canvas.replaceChildren(...axis.graduations().flatMap(({x, text, date}) => {
            const lines = date ? [text, date] : [text];
            return lines.map((line, row) =>
                                 svg("text", {x, y: 16 + 12 * row, "text-anchor": "middle"}, line));
        }));
    });
    return html("div", {class: `lane ruler ${kind}`}, description, canvas);
};

const legend = () => {
    const links = report.timeline.clients.flatMap(client => client.connections).flatMap(one => one.links);
    const coarsest = Math.max(1, ...links.map(link => link.width));
    return html(
        "p", {class: "faint"},
        "A hatched span is the time that a finding lasted. A cross is a message that was refused or given back. ",
        "An upright line is an end. Each chart has its own scale, under its name. ",
        coarsest > 1 && report.axis.isTimed &&
            `Events that are up to ${durationText(coarsest)} apart may be shown as one.`);
};

const timeline = () => {
    const groups = laneGroups().flatMap(({heading, lanes}) => {
        return [html("h3", {class: "group"}, heading), ruler("for-print"), ...lanes.map(laneElement)];
    });
    const omitted = report.timeline.leftOut;
    return html("section", {id: "timeline"}, html("h2", {}, "Timeline"),
                html("p", {id: "usage", class: "faint"},
                     "Point at a lane or tap it to read its values. Drag across it to zoom. ",
                     "The arrow keys move between events and lanes, + and - zoom, and Esc shows all."),
                html("div", {class: "pinned"}, zoomButtons(), ruler("")), ...groups, legend(),
                leftOut(omitted.connections, "connection", "Those with findings and the busiest are shown."),
                leftOut(omitted.links, "lane", "They are of publishers and consumers that were less busy."),
                leftOut(omitted.queues, "queue", "The fullest and the busiest are shown."));
};
