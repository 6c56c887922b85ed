// SPDX-License-Identifier: MIT
//
// The ways to move along the timeline: the pointer, the keys, the buttons, and the link from a cause.

/** @type {DrawnLane[]} */
const drawnLanes = [];
/** @type {(() => void)[]} */
const drawings = [];

const redraw = () => {
    axis.width = drawnLanes[0]?.canvas.getBoundingClientRect().width ?? 0;
    drawings.forEach(draw => draw());
    readout.draw();
};

/** @type {(from: number, to: number) => void} */
const zoomTo = (from, to) => {
    axis.show(from, to);
    redraw();
};

/** @type {(middle: number, length: number) => void} */
const zoomAround = (middle, length) => zoomTo(middle - length / 2, middle + length / 2);

/** @type {(event: PointerEvent, canvas: SVGElement) => number} */
const xOf = (event, canvas) => event.clientX - canvas.getBoundingClientRect().left;

/** @type {(press: PointerEvent, canvas: SVGElement) => void} */
const zoomByDragging = (press, canvas) => {
    // A finger moves this much in a tap.
    const leastPixels = 10;
    const spanTo =
        (/** @type {PointerEvent} */ event) => [xOf(press, canvas), xOf(event, canvas)].sort((a, b) => a - b);
    const selection = svg("rect", {class: "selection", height: "100%"});
    const drag = new AbortController();
    drag.signal.addEventListener("abort", () => selection.remove());
    addEventListener("pointermove", event => {
        const [left, right] = spanTo(event);
        canvas.append(filled(selection, {x: left, width: right - left}, []));
    }, {signal: drag.signal});
    addEventListener("pointercancel", () => drag.abort(), {signal: drag.signal});
    addEventListener("pointerup", event => {
        drag.abort();
        const [left, right] = spanTo(event);
        if (right - left > leastPixels) {
            zoomTo(axis.tickAt(left), axis.tickAt(right));
        }
    }, {signal: drag.signal});
};

/** @type {(drawn: DrawnLane) => void} */
const followPointer = drawn => {
    const {lane, canvas} = drawn;
    const read = (/** @type {PointerEvent} */ event) =>
        readout.show(drawn, pointNear(lane, xOf(event, canvas), event.pointerType === "touch" ? 12 : 5));
    canvas.addEventListener("pointermove", read);
    canvas.addEventListener("pointerdown", press => {
        read(press);
        zoomByDragging(press, canvas);
    });
    // A finger leaves as it lifts, and only then can the values be read.
    canvas.addEventListener("pointerleave", event => {
        if (event.pointerType === "mouse" && readout.shown?.drawn === drawn &&
            document.activeElement !== canvas) {
            readout.hide();
        }
    });
};

/** @type {(drawn: DrawnLane | undefined, tick: number | undefined) => void} */
const readAt = (drawn, tick) => {
    if (drawn === undefined || tick === undefined) {
        return;
    }
    drawn.canvas.focus();
    if (!axis.holds(tick)) {
        zoomAround(tick, axis.length);
    }
    readout.show(drawn, pointAt(drawn.lane, tick));
};

/** @type {(drawn: DrawnLane) => void} */
const followKeys = drawn => {
    const {lane, canvas} = drawn;
    canvas.addEventListener("focus", () => {
        if (readout.shown?.drawn !== drawn) {
            readout.show(drawn, pointAt(lane, stopsOf(lane).find(stop => axis.holds(stop)) ?? axis.from));
        }
    });
    canvas.addEventListener("blur", () => readout.shown?.drawn === drawn && readout.hide());
    canvas.addEventListener("keydown", event => {
        const tick = readout.shown?.point.tick ?? axis.from;
        const stops = stopsOf(lane);
        /** @type {Record<string, () => void>} */
        const actions = {
            ArrowLeft: () => readAt(drawn, stops.filter(stop => stop < tick).at(-1)),
            ArrowRight: () => readAt(drawn, stops.find(stop => stop > tick)),
            ArrowUp: () => readAt(drawnLanes[drawnLanes.indexOf(drawn) - 1], tick),
            ArrowDown: () => readAt(drawnLanes[drawnLanes.indexOf(drawn) + 1], tick),
            Home: () => readAt(drawn, stops[0]),
            End: () => readAt(drawn, stops.at(-1)),
            "+": () => zoomAround(tick, axis.length / 2),
            "-": () => zoomAround(tick, axis.length * 2),
            Escape: () => zoomTo(0, report.axis.end),
        };
        if (Object.hasOwn(actions, event.key) && !(event.altKey || event.ctrlKey || event.metaKey)) {
            event.preventDefault();
            actions[event.key]();
        }
    });
};

const zoomButtons = () => {
    const middle = () => (axis.from + axis.to) / 2;
    /** @type {Record<string, () => void>} */
    const actions = {
        "Zoom in": () => zoomAround(middle(), axis.length / 2),
        "Zoom out": () => zoomAround(middle(), axis.length * 2),
        Earlier: () => zoomAround(middle() - axis.length / 2, axis.length),
        Later: () => zoomAround(middle() + axis.length / 2, axis.length),
        "Show all": () => zoomTo(0, report.axis.end),
    };
    const controls = html("div", {class: "controls"});
    for (const [text, action] of Object.entries(actions)) {
        controls.appendChild(html("button", {type: "button"}, text)).onclick = action;
    }
    drawings.push(() => controls.classList.toggle("zoomed", axis.isZoomed));
    return controls;
};

/** @type {(cause: number) => {drawn: DrawnLane, mark: Mark} | undefined} */
const placeOf = cause => drawnLanes.flatMap(drawn => drawn.lane.marks.map(mark => ({drawn, mark})))
                             .find(({mark}) => mark.cause === cause && mark.relation === "cause");

// The address says what is chosen, so the browser's Back leads to the cause again.
const followAddress = () => {
    const place = placeOf(Number(/^#at-(\d+)$/.exec(location.hash)?.[1]) - 1);
    if (place) {
        const [start, end] = place.mark.spans[0];
        const margin = end > start ? (end - start) / 4 : report.axis.end / 10;
        zoomTo(start - margin, end + margin);
        place.drawn.canvas.scrollIntoView({block: "center"});
        readAt(place.drawn, start);
    } else {
        redraw();
    }
};

/** A link to the current address changes nothing, so the browser would not tell of it.
 * @type {(event: MouseEvent) => void} */
const followSameAddress = event => {
    if (event.target instanceof Element &&
        event.target.closest(".jump")?.getAttribute("href") === location.hash) {
        event.preventDefault();
        followAddress();
    }
};
