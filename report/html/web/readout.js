// SPDX-License-Identifier: MIT
//
// Gives the time, the frame and the values at one point of a lane. The mouse, a finger or the keys choose it.

/**
 * @typedef {{lane: Lane, canvas: SVGElement}} DrawnLane
 * @typedef {{tick: number, here: Cell[]}} Point `here` has the events at it. Between events, it is empty.
 */

/** @type {(lane: Lane, tick: number) => Point} */
const pointAt = (lane, tick) => ({
    tick,
    here: lane.cells.filter(cell => tick >= cell[CELL.at] && tick <= cell[CELL.at] + cell[CELL.duration]),
});

/** Within `reach` pixels of a bar, it is all the events of that bar.
 * @type {(lane: Lane, x: number, reach: number) => Point} */
const pointNear = (lane, x, reach) => {
    const distanceTo = (/** @type {Cell} */ cell) => Math.abs(barOf(cell) + BAR_PITCH / 2 - x);
    const near = lane.cells.filter(cell => axis.holds(cell[CELL.at]) && distanceTo(cell) <= reach);
    const [nearest] = [...near].sort((one, another) => distanceTo(one) - distanceTo(another));
    const here = near.filter(cell => barOf(cell) === barOf(nearest));
    return nearest ? {tick: here[0][CELL.at], here} : pointAt(lane, axis.tickAt(x));
};

/** The ticks at which something happens, in order.
 * @type {(lane: Lane) => number[]} */
const stopsOf = lane => {
    const ofMarks =
        lane.marks.flatMap(mark => mark.spans.flat()).filter(tick => pointAt(lane, tick).here.length === 0);
    return [...lane.cells.map(cell => cell[CELL.at]), ...ofMarks].sort((a, b) => a - b);
};

/** "12:00:04.900123, frame 26", or a range of each.
 * @type {(cells: Cell[]) => string} */
const eventsText = cells => {
    const from = cells[0][CELL.at];
    const to = Math.max(...cells.map(cell => cell[CELL.at] + cell[CELL.duration]));
    const placed = cells.filter(cell => cell[CELL.position] > 0);
    const first = Math.min(...placed.map(cell => cell[CELL.position]));
    const last = Math.max(...placed.map(cell => cell[CELL.position] + cell[CELL.morePositions]));
    const {position, isTimed} = report.axis;
    return listed(isTimed && momentText(from, 6) + (to > from ? ` to ${momentText(to, 6)}` : ""),
                  placed.length > 0 &&
                      (last > first ? `${position}s ${first} to ${last}` : `${position} ${first}`));
};

/** @type {(lane: Lane, point: Point) => string[]} */
const linesFor = (lane, {tick, here}) => {
    const latest = here.at(-1) ?? lane.cells.filter(cell => cell[CELL.at] <= tick).at(-1);
    const when = here.length > 0 ? eventsText(here) : momentText(tick, 6) || `line ${tick}`;
    const until = Math.max(tick, ...here.map(cell => cell[CELL.at] + cell[CELL.duration]));
    const findings = lane.marks.flatMap(mark => {
        const span = mark.spans.find(([start, end]) => tick <= end && until >= start);
        return span ? [`${SIGNS[mark.severity]} ${markText(mark, span)}, first in ${mark.place}`] : [];
    });
    if (here.length === 0 && lane.end && tick > lane.end.at && latest === lane.cells.at(-1)) {
        return [when, `Earlier: ${lane.end.text}`, ...findings];
    }
    const values = latest ? listed(...lane.tracks.map(track => track.read(here, latest))) || "No message here"
                          : "Nothing yet";
    const since = here.length === 0 && latest ? [`Last event: ${eventsText([latest])}`] : [];
    return [when, values, ...since, ...findings];
};

class Readout {
    box = html("div", {class: "readout", role: "status"});
    line = svg("line", {class: "cursor", y2: "100%"});
    /** @type {{drawn: DrawnLane, point: Point} | undefined} */
    shown;

    /** @param {DrawnLane} drawn @param {Point} point */
    show(drawn, point) {
        this.shown = {drawn, point};
        this.draw();
    }

    hide() {
        this.shown = undefined;
        this.draw();
    }

    draw() {
        if (!this.shown || !axis.holds(this.shown.point.tick)) {
            this.box.remove();
            this.line.remove();
            return;
        }
        const {drawn: {lane, canvas}, point} = this.shown;
        const x = axis.x(point.tick);
        canvas.append(filled(this.line, {x1: x, x2: x}, []));
        // A screen reader tells of changes only while the box stays in the page.
        if (this.box.previousSibling !== canvas) {
            canvas.after(this.box);
        }
        this.box.replaceChildren(...linesFor(lane, point).map(text => html("div", {}, text)));
        this.box.style.right = "0";
        const {offsetWidth, offsetHeight} = this.box;
        const right = Math.min(axis.width - x - offsetWidth / 2, axis.width - offsetWidth);
        this.box.style.right = `${Math.max(right, 0)}px`;
        this.box.classList.toggle("above",
                                  canvas.getBoundingClientRect().bottom + offsetHeight > innerHeight);
    }
}

const readout = new Readout();
