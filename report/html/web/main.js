// SPDX-License-Identifier: MIT

/** Paper cannot zoom or unfold, so it gets everything. */
const printEverything = () => {
    const {from, to} = axis;
    const folded = [...document.querySelectorAll("details:not([open])")];
    folded.forEach(details => details.setAttribute("open", ""));
    zoomTo(0, report.axis.end);
    addEventListener("afterprint", () => {
        folded.forEach(details => details.removeAttribute("open"));
        zoomTo(from, to);
    }, {once: true});
};

{
    // A cause looks for its mark among the lanes, so these come first.
    const charts =
        (report.timeline.clients.length > 0 || report.timeline.allConnections !== null) && timeline();
    const {above, below} = causeCards();
    const page = [
        header(), ...above, charts, below, tableSection("Queues", report.queues),
        tableSection("Routes", report.routes), map()
    ];
    filled(document.getElementById("report") ?? document.body, {}, page);
    document.title = `mqlens: ${report.headline.text}`;
    document.getElementById("no-script")?.remove();
    document.getElementById("text")?.removeAttribute("open");
    addEventListener("hashchange", followAddress);
    addEventListener("click", followSameAddress, {capture: true});
    addEventListener("beforeprint", printEverything);
    matchMedia("print").addEventListener("change", redraw);
    new ResizeObserver(() => requestAnimationFrame(redraw)).observe(document.body);
    followAddress();
}
