// SPDX-License-Identifier: MIT
//
// Ticks as text.

const SECOND = 1e6;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** As the report's sentences give it.
 * @type {(ticks: number) => string} */
const durationText = ticks => {
    if (ticks >= HOUR) {
        const minutes = Math.round(ticks / MINUTE);
        return `${Math.floor(minutes / 60)} h${minutes % 60 > 0 ? ` ${minutes % 60} min` : ""}`;
    }
    const [unit, name] = ticks >= SECOND ? [SECOND, "s"] : ticks >= 1e3 ? [1e3, "ms"] : [1, "\u00b5s"];
    return `${Number((ticks / unit).toFixed(ticks < 10 * unit ? 1 : 0))} ${name}`;
};

/** @type {(tick: number) => string} */
const isoText = tick => new Date(Math.floor((report.axis.start + Math.round(tick)) / 1e3)).toISOString();

/** @type {(tick: number) => string} */
const dateText = tick => isoText(tick).slice(0, "2026-01-31".length);

/** @type {(tick: number, decimals: number) => string} */
const clockText = (tick, decimals) => {
    const fraction =
        String((report.axis.start + Math.round(tick)) % SECOND).padStart(6, "0").slice(0, decimals);
    return isoText(tick).slice("2026-01-31T".length, "2026-01-31T12:00:00".length) +
           (fraction && `.${fraction}`);
};

const SPANS_DATES = report.axis.hasDates && dateText(0) !== dateText(report.axis.end);

/** With its date, if the capture has several. It is empty in a log without times.
 * @type {(tick: number, decimals: number) => string} */
const momentText = (tick, decimals) =>
    report.axis.isTimed ? (SPANS_DATES ? `${dateText(tick)} ` : "") + clockText(tick, decimals) : "";

/** @type {(...parts: (string | false)[]) => string} */
const listed = (...parts) => parts.filter(Boolean).join(", ");
