// SPDX-License-Identifier: MIT
//
// What the lanes of connections, links and queues show.

/**
 * @typedef {object} Lane
 * @property {string} kind
 * @property {string} title
 * @property {string[]} details
 * @property {Mark[]} marks
 * @property {Cell[]} cells
 * @property {Track[]} tracks
 * @property {number} pitch The height of a track, with the space below it.
 * @property {{at: number, text: string}} [end] If it ends before the axis does.
 */

/** @type {(link: Link, connection: Connection) => Track[]} */
const linkTracks = (link, connection) => {
    // A consumer may still acknowledge after its cancel.
    const end = Math.max(link.ended ?? connection.cells[1][CELL.at], link.cells.at(-1)?.[CELL.at] ?? 0);
    const moved = {publish: "published", consume: "delivered"}[link.direction] ?? "messages";
    const [answered, awaiting] = !connection.usesAcks           ? ["settled", "unsettled"]
                                 : link.direction === "publish" ? ["confirmed", "unconfirmed"]
                                                                : ["acked", "unacked"];
    const tracks = [bars(moved, [{column: LINK.messages, kind: "messages", verb: moved}])];
    if (link.cells.some(cell => cell[LINK.mostAwaiting] > 0)) {
        const answers = [
            {column: LINK.accepted, kind: "accepted", verb: answered},
            {column: LINK.refused, kind: "refused", verb: "refused or given back"},
        ];
        tracks.push(bars(answered, answers), level(awaiting, "area", LINK.awaiting, LINK.mostAwaiting, end));
    }
    if (link.cells.some(cell => cell[LINK.credit] >= 0)) {
        tracks.push(level(connection.usesPrefetch ? "prefetch left" : "credit", "outline", LINK.credit,
                          LINK.mostCredit, end));
    }
    return tracks;
};

/** @type {(connection: Connection) => Lane["end"]} */
const endOf = ({cells, ending}) =>
    cells[1][CELL.at] < report.axis.end ? {at: cells[1][CELL.at], text: ending} : undefined;

/** @type {(link: Link, connection: Connection) => Lane} */
const linkLane = (link, connection) => ({
    kind: "link",
    title: `${{publish: "publishes to", consume: "consumes from"}[link.direction] ?? "has a link to"} ${
        link.address}`,
    details: [
        listed(link.name, counted(link.messages, "message"), link.ending),
        link.limit && `Its rate is limited by ${link.limit}.`
    ],
    marks: link.marks,
    cells: link.cells,
    tracks: linkTracks(link, connection),
    pitch: 26,
    end: link.ended === null ? endOf(connection) : {at: link.ended, text: link.ending},
});

/** @type {(connection: Connection) => Lane[]} */
const connectionLanes = connection => {
    const links = [...connection.links].sort((one, another) => rankOf(one.marks) - rankOf(another.marks));
    const own = {
        kind: "connection",
        title: listed(connection.name, connection.isEncrypted && "encrypted"),
        details: [connection.details],
        marks: connection.marks,
        cells: connection.cells,
        tracks: [lifetime(connection)],
        pitch: 24,
        end: endOf(connection),
    };
    return [own, ...links.map(link => linkLane(link, connection))];
};

/** @type {(queue: Queue) => Lane} */
const queueLane = queue => {
    const isWhole = queue.waiting === (queue.cells.at(-1)?.[QUEUE.waiting] ?? 0);
    const waiting = level(isWhole ? "waiting" : "seen waiting", "area", QUEUE.waiting, QUEUE.mostWaiting,
                          report.axis.end);
    const again = queue.redelivered ? ` (${numberText(queue.redelivered)} again)` : "";

    return {
        kind: "queue",
        title: queue.address,
        details: [
            listed(`${figureText(queue.published)} in`, `${figureText(queue.delivered)} out${again}`,
                   queue.waiting !== null && `${numberText(queue.waiting)} waiting at the end`),
            isWhole
                ? ""
                : "More may wait than the chart shows. It has only the messages whose first wait is in the capture.",
        ],
        marks: queue.marks,
        cells: queue.cells,
        tracks: report.axis.isTimed ? [waiting, durations("time waited", QUEUE.longestWait)] : [waiting],
        pitch: 44,
    };
};

/** @type {(all: AllConnections) => Lane} */
const allConnectionsLane = ({count, marks, cells}) => ({
    kind: "all-connections",
    title: `All ${counted(count, "connection")}`,
    details: [],
    marks,
    cells,
    tracks: [
        bars("opened",
             [
                 {column: CONNECTIONS.opened, kind: "messages", verb: "opened"},
                 {column: CONNECTIONS.withoutFrames, kind: "refused", verb: "that carried no frame"}
             ]),
        level("open", "area", CONNECTIONS.open, CONNECTIONS.mostOpen, report.axis.end),
    ],
    pitch: 36,
});

/** Under their headings. The group that has the first cause comes first.
 * @type {() => {heading: string, lanes: Lane[]}[]} */
const laneGroups = () => {
    const {allConnections, clients, queues} = report.timeline;
    const rankOfAll = (/** @type {Lane[]} */ lanes) => rankOf(lanes.flatMap(lane => lane.marks));
    const groups = clients.map(({name, connections}) => {
        const lanes =
            connections.map(connectionLanes).sort((one, another) => rankOfAll(one) - rankOfAll(another));
        return {heading: name, lanes: lanes.flat()};
    });
    const charted = queues.filter(queue => queue.cells.length > 0 || queue.marks.length > 0);
    groups.push({heading: "Queues", lanes: charted.map(queueLane)});
    groups.sort((one, another) => rankOfAll(one.lanes) - rankOfAll(another.lanes));
    groups.unshift(
        {heading: "Connections", lanes: allConnections ? [allConnectionsLane(allConnections)] : []});
    return groups.filter(group => group.lanes.length > 0);
};

/** @type {(lane: Lane, canvas: SVGElement) => void} */
const drawLane = ({kind, marks, cells, tracks, pitch, end}, canvas) => {
    const top = marks.length * MARK_HEIGHT + 5;
    const height = top + tracks.length * pitch + 2;
    canvas.replaceChildren();
    filled(canvas, {viewBox: `0 0 ${axis.width} ${height}`}, [
        ...axis.graduations().map(({x}) =>
                                      svg("line", {class: "grid", x1: x, x2: x, y2: height, opacity: 0.5})),
        ...shades(marks, height),
        ...tracks.flatMap((track, row) => drawTrack(track, cells, top + row * pitch, pitch - 5)),
        kind === "link" && end !== undefined && endLine(end.at, top, height - top - 4),
        ...flags(marks),
    ]);
};
