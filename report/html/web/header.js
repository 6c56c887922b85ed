// SPDX-License-Identifier: MIT
//
// The top of the page: the verdict, the gates of a check, and what was not checked.

/** @type {(severity: keyof SIGNS) => HTMLElement} */
const sign = severity => html("span", {class: `sign ${severity}`}, SIGNS[severity], " ");

/** @type {(title: string, id: string, items: Child[]) => Child} */
const box = (title, id, items) =>
    items.length > 0 && html("div", {class: "caveat", id}, html("b", {}, title), html("ul", {}, ...items));

/** @type {(gate: Gate) => HTMLElement} */
const gateItem = ({name, result, reasons}) => {
    /** @type {Record<Gate["result"], keyof SIGNS>} */
    const severities = {passed: "healthy", failed: "error", "not checked": "warning"};
    return html("li", {}, sign(severities[result]), html("b", {}, `${name}: ${result}`),
                ...reasons.map(reason => html("div", {}, reason)));
};

const header = () => html(
    "header", {}, html("h1", {}, sign(report.headline.severity), report.headline.text),
    html("p", {class: "faint"}, `mqlens: ${report.totals}. ${report.stall}`),
    box("The gates of the check", "gates", report.gates.map(gateItem)),
    box("Not checked", "unchecked", [...report.unchecked, ...report.log].map(text => html("li", {}, text))),
    report.omission && html("p", {class: "faint"}, report.omission));
