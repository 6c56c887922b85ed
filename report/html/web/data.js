// SPDX-License-Identifier: MIT
//
// What page_data.cpp writes. A tick is a microsecond from the start, or in a log without times a line.

/**
 * @typedef {"error" | "warning" | "note"} Severity
 * @typedef {{name: string, severity: Severity, at: number, place: string, text: string,
 *            effects: Finding[]}} Finding
 * @typedef {{at: number, place: string, client: string, broker: string, from: string, label: string,
 *            skipped: number, finding: string, severity: Severity}} Arrow
 * @typedef {Finding & {suspect: string, advice: string, filter: string, diagram: Arrow[]}} Cause
 *
 * @typedef {number[]} Cell
 * @typedef {{cause: number, count: number, relation: "cause" | "effect" | "repeat", name: string,
 *            severity: Severity, place: string, isStall: boolean, isShaded: boolean, spans: number[][]}} Mark
 * @typedef {{direction: string, address: string, name: string, messages: number, limit: string,
 *            ended: number | null, ending: string, marks: Mark[], width: number, cells: Cell[]}} Link
 * @typedef {{name: string, details: string, ending: string, hasEnded: boolean, isEncrypted: boolean,
 *            usesAcks: boolean, usesPrefetch: boolean, marks: Mark[], cells: Cell[], links: Link[]}} Connection
 * @typedef {{address: string, published: number | null, delivered: number | null, redelivered: number | null,
 *             waiting: number | null, marks: Mark[], cells: Cell[]}} Queue
 * @typedef {{count: number, marks: Mark[], cells: Cell[]}} AllConnections
 * @typedef {{allConnections: AllConnections | null, clients: {name: string, connections: Connection[]}[],
 *            queues: Queue[], leftOut: {connections: number, links: number, queues: number}}} Timeline
 *
 * @typedef {{columns: {title: string, isNumber: boolean}[], rows: string[][], notes: string[]}} Table
 * @typedef {{shown: {name: string, messages: number}[], leftOut: number}} MappedClients
 * @typedef {{name: string, publishers: MappedClients, consumers: MappedClients}} MappedAddress
 * @typedef {{name: string, result: "passed" | "failed" | "not checked", reasons: string[]}} Gate
 * @typedef {{headline: {severity: Severity | "healthy", text: string}, totals: string, gates: Gate[],
 *            unchecked: string[], log: string[], omission: string, stall: string,
 *            axis: {isTimed: boolean, hasDates: boolean, isUtc: boolean, position: string, start: number,
 *                   end: number},
 *            causes: Cause[], timeline: Timeline, queues: Table, routes: Table,
 *            map: {shown: MappedAddress[], leftOut: number}}} Report
 */

/** @type {Report} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

// A cell is one event, or several that are close. Every cell starts with these columns. A position is a frame
// or a line, and 0 if there is none.
const CELL = {
    at: 0,
    duration: 1,
    position: 2,
    morePositions: 3
};

// The further columns, where -1 is unknown.
const LINK = {
    messages: 4,
    accepted: 5,
    refused: 6,
    awaiting: 7,
    mostAwaiting: 8,
    credit: 9,
    mostCredit: 10
};
const QUEUE = {
    waiting: 4,
    mostWaiting: 5,
    longestWait: 6
};
const CONNECTIONS = {
    opened: 4,
    withoutFrames: 5,
    open: 6,
    mostOpen: 7
};

// A shape for each, so that colour is never the only signal.
const SIGNS = {
    error: "\u2716",
    warning: "\u25b2",
    note: "\u25cf",
    healthy: "\u2714"
};
