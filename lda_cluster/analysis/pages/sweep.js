"use strict";

const { rows, trials, recommended } = data;
byId("recommended").textContent = `Recommended: ${whole(recommended)} topics${data.weak ? " (a weak choice)" : ""}`;
byId("reason").textContent = data.reason;
byId("stability-card").hidden = rows[0].stability == null;

for (const row of rows) {
  const cells = [whole(row.topics), whole(row.used), fixed(row.perplexity, 1), fixed(row.linked, 2)];
  cells.push(percent(row.flagged, 0), fixed(row.npmi, 3), fixed(row.stability, 2), fixed(row.diversity, 2), row.best_run);
  const className = row.topics === recommended ? "chosen" : "";
  byId("rows").append(make("tr", { className }, ...cells.map((cell) => make("td", {}, cell))));
}

for (const measure of ["linked", "perplexity", "npmi", "stability"]) {
  const points = (records) => ({ x: records.map((one) => one.topics), y: records.map((one) => one[measure]) });
  const chosen = rows.filter((row) => row.topics === recommended);
  const traces = [
    { ...points(trials), mode: "markers", marker: { color: "#a9c8e6", size: 6 } },
    { ...points(rows), mode: "lines+markers", line: { color: colour("accent") } },
    { ...points(chosen), mode: "markers", marker: { color: colour("chosen"), size: 12 } },
  ];
  const tickvals = rows.map((row) => row.topics);
  const xaxis = { type: "log", tickvals, ticktext: tickvals.map(whole), title: { text: "Topics" } };
  const yaxis = measure === "linked" ? { rangemode: "tozero" } : {};
  chart(measure, traces.map((trace) => ({ ...trace, hoverinfo: "x+y" })), { xaxis, yaxis });
}
