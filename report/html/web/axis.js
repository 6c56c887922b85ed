// SPDX-License-Identifier: MIT
//
// The one axis that all lanes share.

class Axis {
    // Beside the charts: for the names and scales of the tracks, and for half of the last time on the ruler.
    static left = 84;
    static right = 24;

    static steps = [
        ...[0, 1, 2, 3, 4, 5, 6].flatMap(power => [1, 2, 5].map(one => one * 10 ** power)),
        ...[10, 15, 20, 30].map(one => one * SECOND),
        ...[1, 2, 5, 10, 15, 20, 30].map(one => one * MINUTE),
        ...[1, 2, 3, 6, 12].map(one => one * HOUR),
    ];

    from = 0;
    to = report.axis.end;
    width = 0;

    get length() {
        return this.to - this.from;
    }

    get isZoomed() {
        return this.length < report.axis.end;
    }

    get plotWidth() {
        return Math.max(this.width - Axis.left - Axis.right, 1);
    }

    /** @param {number} from @param {number} to */
    show(from, to) {
        const length =
            Math.min(Math.max(Math.ceil(to - from), report.axis.isTimed ? 50 : 4), report.axis.end);
        this.from = Math.min(Math.max(Math.round((from + to - length) / 2), 0), report.axis.end - length);
        this.to = this.from + length;
    }

    /** @param {number} tick */
    holds(tick) {
        return tick >= this.from && tick <= this.to;
    }

    /** What lies outside is put at the edge.
     * @param {number} tick */
    x(tick) {
        const share = Math.min(Math.max((tick - this.from) / this.length, 0), 1);
        return Math.round(Axis.left + share * this.plotWidth);
    }

    /** The same holds here.
     * @param {number} x */
    tickAt(x) {
        const share = Math.min(Math.max((x - Axis.left) / this.plotWidth, 0), 1);
        return Math.round(this.from + share * this.length);
    }

    /** At round times of the clock. `date` is empty unless it is news.
     * @returns {{x: number, text: string, date: string}[]} */
    graduations() {
        const labelWidth = this.length < SECOND / 10 ? 110 : 76;
        const least = this.length / this.plotWidth * labelWidth;
        const step = Axis.steps.find(one => one >= least) ?? Math.ceil(least / DAY) * DAY;
        const decimals = Math.max(6 - Math.floor(Math.log10(step)), 0);
        const offset = report.axis.isTimed ? report.axis.start % step : 0;
        const marks = [];
        for (let tick = Math.ceil((this.from + offset) / step) * step - offset; tick <= this.to;
             tick += step) {
            const clock = clockText(tick, decimals).slice(0, step >= MINUTE ? "12:00".length : undefined);
            const hasDate =
                SPANS_DATES && (tick - step < this.from || dateText(tick) !== dateText(tick - step));
            marks.push({
                x: this.x(tick),
                text: report.axis.isTimed ? clock : `line ${tick}`,
                date: hasDate ? dateText(tick) : ""
            });
        }
        return marks;
    }

    /** What is in view. */
    description() {
        if (!report.axis.isTimed) {
            return `Lines ${this.from} to ${this.to} of ${report.axis.end}. The log has no times.`;
        }
        const whole = durationText(report.axis.end);
        const date = report.axis.hasDates ? `${dateText(this.from)} ` : "";
        return `${this.isZoomed ? `${durationText(this.length)} of ${whole}` : `All ${whole}`}, from ` +
               `${date}${clockText(this.from, 0)}${report.axis.isUtc ? " UTC" : " by the log's clock"}`;
    }
}

const axis = new Axis();
