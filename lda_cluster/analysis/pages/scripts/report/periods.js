// Shares over time, above the number of documents in each period.

import { counted } from "#common/format.js";
import { COLOURS, legend, MUTED, plotText, spacedOut, SYMBOLS, textWidth } from "#common/plots.js";
import { axisEnd, errorBars } from "#report/bars.js";

const HEIGHT = 26; // lines of text

/**
 * @param {Column} column
 * @param {import("#report/bars.js").Bar[][]} bars Series × periods.
 * @param {string[]} series
 * @param {number | undefined} reference
 * @returns {import("#common/plots.js").Plotter}
 */
export function periodPlotter({ name, values }, bars, series, reference) {
  const [middles, labels] = [values.map(({ middle }) => middle ?? 0), values.map(({ label }) => label)];
  const sizes = values.map(({ documents }) => documents);
  const spacing = Math.min(...middles.slice(1).map((middle, at) => middle - middles[at]));
  const step = Number.isFinite(spacing) ? spacing : 1;
  const range = [middles[0] - step / 2, middles[middles.length - 1] + step / 2];
  return (room) => {
    const { width, fontSize } = room;
    const margin = { l: 5 * fontSize, r: Math.max(fontSize, textWidth(labels[0], fontSize) / 2) };
    const scale = (width - margin.l - margin.r) / (range[1] - range[0]);
    const largest = Math.min(fontSize, Math.max(6, step * scale));
    const data = bars.flatMap((own, at) => {
      // Series stand a little apart, so that their intervals do not hide each other.
      const x = middles.map(
        (middle) => middle + (at - (bars.length - 1) / 2) * Math.min(4 / scale, step / bars.length),
      );
      const marker = {
        color: COLOURS[at],
        opacity: 1,
        line: { color: COLOURS[at], width: 1 },
        size: sizes.map((size) => 4 + (largest - 4) * Math.sqrt(size / Math.max(...sizes))),
        symbol: own.map(({ isHollow }) => SYMBOLS[at] + (isHollow ? "-open" : "")),
      };
      const hovertext = own.map(({ text }, period) =>
        plotText(`${labels[period]}: ${text}, ${counted(sizes[period], "document")}`),
      );
      const joined = own.map(({ value, isHollow }) => (isHollow ? null : value));
      return [
        { x, y: joined, mode: "lines", connectgaps: true, line: { color: COLOURS[at], width: 1.5 }, hoverinfo: "skip" },
        {
          x,
          y: own.map(({ value }) => value),
          mode: "markers",
          cliponaxis: false,
          marker,
          hovertext,
          hoverinfo: "text",
          ...errorBars(own, "error_y"),
        },
      ];
    });
    const counts = {
      type: "bar",
      x: middles,
      y: sizes,
      yaxis: "y2",
      width: 0.8 * step,
      marker: { color: "#9aa5b1" },
      hoverinfo: "y",
    };
    const ticks = spacedOut(
      middles.map((middle) => middle * scale),
      labels,
      fontSize,
    );
    const [key, end] = [
      legend(series, room, margin.l),
      1.05 * axisEnd(bars.flat().map((bar) => ({ ...bar, reference }))),
    ];
    const line = { type: "line", xref: "paper", x0: 0, x1: 1, y0: reference, y1: reference };
    const layout = {
      margin: { ...margin, t: key.height, b: 4.5 * fontSize },
      annotations: key.annotations,
      shapes: reference === undefined ? [] : [{ ...line, line: { color: COLOURS[1], width: 1.5, dash: "dot" } }],
      xaxis: {
        range,
        anchor: "y2",
        tickvals: ticks.map((at) => middles[at]),
        ticktext: ticks.map((at) => labels[at]),
        tickangle: 0,
        ticks: "outside",
        showgrid: false,
        title: { text: plotText(name), standoff: fontSize / 2 },
      },
      yaxis: { domain: [0.3, 1], range: [-0.03 * end, end], tickformat: ".2~%", nticks: 6, title: { text: "Share" } },
      yaxis2: {
        domain: [0, 0.2],
        tickvals: [0, Math.max(...sizes)],
        tickformat: ",d",
        title: { text: "Documents", font: { color: MUTED } },
      },
    };
    return { data: [...data, counts], layout, height: key.height + HEIGHT * fontSize };
  };
}
