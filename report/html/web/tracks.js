// SPDX-License-Identifier: MIT
//
// The charts that a lane is made of. Each draws the span that the axis shows, and gives its value at a point.

const BAR_PITCH = 4;

/**
 * @typedef {object} Track
 * @property {string} name
 * @property {(cells: Cell[], top: number, height: number) => {most: string, shapes: Child[]}} draw
 * @property {(here: Cell[], latest: Cell | undefined) => string} read Of the cells at a point, and the last up to there.
 */

/** The left edge of the bar that a cell belongs to.
 * @type {(cell: Cell) => number} */
const barOf = cell => axis.x(cell[CELL.at]) - axis.x(cell[CELL.at]) % BAR_PITCH;

/** The cells in view, joined into one value for each bar.
 * @type {(cells: Cell[], column: number, join: (a: number, b: number) => number) => Map<number, number>} */
const binned = (cells, column, join) => {
    const bins = new Map();
    for (const cell of cells.filter(one => axis.holds(one[CELL.at]) && one[column] > 0)) {
        bins.set(barOf(cell), join(bins.get(barOf(cell)) ?? 0, cell[column]));
    }
    return bins;
};

/** @type {(count: number) => string} */
const scaleText = count =>
    count < 1e5 ? numberText(count) : count.toLocaleString("en", {notation: "compact"});

/** The second series stands on the first, and is crossed.
 * @type {(name: string, series: {column: number, kind: string, verb: string}[]) => Track} */
const bars = (name, series) => ({
    name,
    draw(cells, top, height) {
        const bins = series.map(({column}) => binned(cells, column, (a, b) => a + b));
        const sumAt = (/** @type {number} */ x) => bins.reduce((sum, one) => sum + (one.get(x) ?? 0), 0);
        const most = Math.max(0, ...bins.flatMap(one => [...one.keys()].map(sumAt)));
        const sizeOf = (/** @type {number} */ count) => count && Math.max(count / most * height, 2);
        /** @type {Child[]} */
        const shapes = [];
        for (const [layer, {kind}] of series.entries()) {
            for (const [x, count] of bins[layer]) {
                const y = top + height - sizeOf(count) - (layer > 0 ? sizeOf(bins[0].get(x) ?? 0) : 0);
                shapes.push(svg("rect", {class: kind, x, y, width: BAR_PITCH - 1, height: sizeOf(count)}),
                            layer > 0 &&
                                svg("path", {class: "cross", d: `M${x - 1.5} ${y - 1}l6 6m0 -6l-6 6`}));
            }
        }
        return {most: most > 0 ? scaleText(most) : "", shapes};
    },
    read(here) {
        return listed(...series.map(({column, verb}) => {
            const count = here.reduce((sum, cell) => sum + cell[column], 0);
            return count > 0 && `${numberText(count)} ${verb}`;
        }));
    },
});

/** A value that holds from one cell to the next, until `end`.
 * @type {(name: string, kind: string, column: number, peak: number, end: number) => Track} */
const level = (name, kind, column, peak, end) => ({
    name,
    draw(cells, top, height) {
        const known = cells.filter(cell => cell[column] >= 0 && cell[CELL.at] <= axis.to);
        const earlier = known.filter(cell => cell[CELL.at] < axis.from).slice(-1);
        const inView = known.filter(cell => axis.holds(cell[CELL.at]));
        const points = [
            ...earlier.map(cell => [cell[CELL.at], cell[column], cell[column]]),
            ...inView.map(cell => [cell[CELL.at], cell[peak], cell[column]]),
        ];
        if (points.length === 0 || end < axis.from) {
            return {most: "", shapes: []};
        }
        const most = Math.max(...points.map(point => point[1]));
        const y = (/** @type {number} */ value) => (top + height * (1 - value / (most || 1))).toFixed(1);
        const steps = points.map(([at, highest, last]) => `H${axis.x(at)}V${y(highest)}V${y(last)}`).join("");
        const outline = `M${axis.x(points[0][0])} ${y(0)}${steps}H${axis.x(end)}`;
        const d = kind === "area" ? `${outline}V${y(0)}` : outline;
        return {most: scaleText(most), shapes: [svg("path", {class: kind, d})]};
    },
    read(here, latest) {
        const value = latest?.[column] ?? -1;
        const isRange = here.length > 1 || here.some(cell => cell[CELL.morePositions] > 0);
        const most = isRange ? Math.max(...here.map(cell => cell[peak])) : value;
        return `${name}: ${value < 0 ? "unknown" : numberText(value)}${
            most > value ? ` (was up to ${numberText(most)})` : ""}`;
    },
});

/** @type {(name: string, column: number) => Track} */
const durations = (name, column) => ({
    name,
    draw(cells, top, height) {
        const bins = binned(cells, column, Math.max);
        const most = Math.max(0, ...bins.values());
        const dots = [...bins].map(
            ([cx, ticks]) => svg("circle", {class: "dot", cx, cy: top + height * (1 - ticks / most), r: 2}));
        return {most: most > 0 ? durationText(most) : "", shapes: dots};
    },
    read(here) {
        const most = Math.max(-1, ...here.map(cell => cell[column]));
        return most < 0 ? "" : `delivered after a wait of up to ${durationText(most)}`;
    },
});

/** It stands on the side of `x` that has room.
 * @type {(x: number, y: number, text: string, kind: string) => SVGElement} */
const caption = (x, y, text, kind) => {
    const fits = x + text.length * 8 + 10 < axis.width || x < axis.width / 2;
    return svg("text",
               {class: `halo ${kind}`, x: x + (fits ? 4 : -4), y, "text-anchor": fits ? "start" : "end"},
               text);
};

/** @type {(tick: number, top: number, height: number) => Child} */
const endLine = (tick, top, height) =>
    axis.holds(tick) &&
    svg("line", {class: "ending", x1: axis.x(tick), x2: axis.x(tick), y1: top, y2: top + height});

/** Its two cells are the start and the end.
 * @type {(connection: Connection) => Track} */
const lifetime = connection => ({
    name: "",
    draw(cells, top, height) {
        const [start, end] = cells.map(cell => cell[CELL.at]);
        const [x1, x2, y] = [axis.x(start), axis.x(end), top + 3];
        const shapes = [
            svg("line", {class: connection.isEncrypted ? "encrypted" : "life", x1, x2: x2 + 1, y1: y, y2: y}),
            connection.hasEnded && endLine(end, top - 2, 10),
            axis.holds(end) && caption(x2, top + height, connection.ending, ""),
        ];
        return {most: "", shapes: end < axis.from || start > axis.to ? [] : shapes};
    },
    read(here) {
        const [first, last] = connection.cells.map(cell => here.includes(cell));
        return listed(first && "first seen", last && connection.ending) || "open";
    },
});

/** With its name and scale on the left, where they cannot be taken for its last value.
 * @type {(track: Track, cells: Cell[], top: number, height: number) => Child[]} */
const drawTrack = (track, cells, top, height) => {
    const {most, shapes} = track.draw(cells, top, height);
    const [x, middle, base] = [Axis.left - 6, top + height / 2, top + height + 0.5];
    return !track.name ? shapes : [
        svg("line", {class: "grid", x1: Axis.left, x2: axis.x(axis.to), y1: base, y2: base}),
        svg("text", {class: "track", x, y: middle, "text-anchor": "end"}, track.name),
        svg("text", {class: "scale", x, y: middle + 10, "text-anchor": "end"}, most && `0 to ${most}`),
        ...shapes,
    ];
};
