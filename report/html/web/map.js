// SPDX-License-Identifier: MIT
//
// Who publishes to each address, and who consumes from it.

/** @type {(clients: MappedClients, noun: string) => Child} */
const mapSide = ({shown, leftOut}, noun) => {
    const lines = shown.map(({name, messages}) => {
        const edge = html("div", {class: `line ${messages > 0 ? "" : "idle"}`}, numberText(messages));
        return html("div", {class: "client"}, html("div", {class: "node"}, name), edge);
    });
    const remark =
        shown.length === 0 ? `no ${noun} seen` : leftOut > 0 && `and ${counted(leftOut, `more ${noun}`)}`;
    return html("div", {class: `${noun}s`}, ...lines, remark && html("div", {class: "faint"}, remark));
};

/** @type {(address: MappedAddress) => Child} */
const mapRow = ({name, publishers, consumers}) =>
    html("div", {class: "row"}, mapSide(publishers, "publisher"),
         html("div", {class: "node address"}, ...breakable(name)), mapSide(consumers, "consumer"));

const map = () =>
    report.map.shown.length > 0 &&
    html("section", {class: "map"}, html("h2", {}, "Who publishes and who consumes"),
         html("p", {class: "faint"}, "Each arrow has the number of messages."),
         ...report.map.shown.map(mapRow),
         leftOut(report.map.leftOut, "address", "Those with findings and the busiest are shown."));
