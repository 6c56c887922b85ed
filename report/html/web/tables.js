// SPDX-License-Identifier: MIT
//
// The tables of queues and routes.

/** @type {(title: string, table: Table) => Child} */
const tableSection = (title, {columns, rows, notes}) => {
    /** @type {(tag: string, cells: string[]) => Child} */
    const row = (tag, cells) => html("tr", {}, ...cells.map((text, at) => {
        return html(tag, {class: columns[at].isNumber ? "number" : ""}, ...breakable(text));
    }));
    const table = html("table", {}, row("th", columns.map(column => column.title)),
                       ...rows.map(cells => row("td", cells)));
    return rows.length + notes.length > 0 && html("section", {id: title.toLowerCase()}, html("h2", {}, title),
                                                  rows.length > 0 && html("div", {class: "figures"}, table),
                                                  ...notes.map(note => html("p", {class: "faint"}, note)));
};
