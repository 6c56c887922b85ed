// SPDX-License-Identifier: MIT
//
// Each cause, with its sequence diagram.

// The rest follow the timeline, so that it begins on the first screens.
const CAUSES_ABOVE_TIMELINE = 3;

/** @type {(text: string) => string} */
const capitalised = text => text[0].toUpperCase() + text.slice(1);

/** @type {(findings: Finding[]) => Child} */
const effects = findings =>
    findings.length > 0 &&
    html("ul", {},
         ...findings.map(effect => html("li", {}, html("b", {}, `So: ${effect.name}`),
                                        ` in ${effect.place}: ${effect.text}`, effects(effect.effects))));

/** @type {(arrow: Arrow, previous: Arrow | undefined) => Child} */
const pauseRow = (arrow, previous) => {
    const pause = report.axis.isTimed && previous ? arrow.at - previous.at : 0;
    const hasSkipped = arrow.client === previous?.client && arrow.skipped > 2;
    const text =
        listed(pause >= SECOND / 2 && `${durationText(pause)} later`, hasSkipped && "frames left out");
    return text !== "" && html("tr", {}, html("td", {}), html("td", {class: "pause"}, text));
};

/** @type {(arrow: Arrow) => Child} */
const arrowRow = arrow => {
    const kind = `${arrow.from && `arrow ${arrow.from}`} ${arrow.finding && `flagged ${arrow.severity}`}`;
    const finding = arrow.finding && ` ${SIGNS[arrow.severity]}\u00a0${arrow.finding}`;
    const when = [report.axis.isTimed && clockText(arrow.at, 3), arrow.place].filter(Boolean).map(
        text => html("span", {}, `${text} `));
    return html("tr", {}, html("td", {class: "when"}, ...when),
                html("td", {}, html("div", {class: kind}, arrow.label, finding)));
};

/** It names the two peers again wherever the connection changes, so it needs no more width for more clients.
 * @type {(arrows: Arrow[]) => HTMLElement} */
const diagram = arrows => {
    const hasOneBroker = arrows.every(arrow => arrow.broker === arrows[0].broker);
    const table = html("table", {class: "diagram"});
    for (const [nth, arrow] of arrows.entries()) {
        if (arrow.client !== arrows[nth - 1]?.client) {
            const broker = hasOneBroker ? "broker" : `broker ${arrow.broker}`;
            const peers =
                html("div", {class: "peers"}, html("span", {}, arrow.client.replace(/ (?=\d+$)/, "\u00a0")),
                     html("span", {}, broker));
            table.append(html("tbody", {}, html("tr", {}, html("th", {}), html("th", {}, peers))));
        }
        filled(table.lastElementChild ?? table, {}, [pauseRow(arrow, arrows[nth - 1]), arrowRow(arrow)]);
    }
    return table;
};

/** @type {(cause: Cause, index: number) => HTMLElement} */
const causeCard = (cause, index) => {
    const suspect = cause.severity === "note" ? "" : `; look at the ${cause.suspect}`;
    const frames = cause.diagram.length > 0 &&
                   html("details", index === 0 ? {open: ""} : {},
                        html("summary", {}, "The frames that matter"), diagram(cause.diagram));
    return html(
        "article", {class: `cause ${cause.severity}`, id: `cause-${index + 1}`, tabindex: -1},
        html("div", {},
             html("h3", {}, sign(cause.severity),
                  `${index + 1}. ${capitalised(cause.severity)}: ${cause.name} `,
                  html("span", {class: "faint"}, listed(momentText(cause.at, 1), cause.place) + suspect)),
             html("p", {}, cause.text),
             cause.advice && html("p", {}, html("b", {}, "What to do: "), cause.advice),
             effects(cause.effects),
             html("p", {class: "faint"}, "In Wireshark: ", html("code", {}, cause.filter)),
             placeOf(index) !== undefined &&
                 html("a", {class: "jump", href: `#at-${index + 1}`}, "Show on the timeline")),
        frames);
};

/** @type {() => {above: Child[], below: Child}} */
const causeCards = () => {
    const cards = report.causes.map(causeCard);
    const rest = cards.splice(CAUSES_ABOVE_TIMELINE);
    if (rest.length === 0) {
        return {above: cards, below: false};
    }
    const links =
        report.causes.map((cause, index) => html("a", {href: `#cause-${index + 1}`}, sign(cause.severity),
                                                 `${index + 1}. ${cause.name}`));
    return {
        above: [
            ...cards,
            html("nav", {}, "More causes, below the timeline:", ...links.slice(CAUSES_ABOVE_TIMELINE))
        ],
        below: html("section", {}, html("h2", {}, "More causes"), ...rest),
    };
};
