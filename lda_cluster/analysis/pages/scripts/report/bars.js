// Bar charts. On the page they are text and boxes, so that long names wrap and links work. Plotly draws their files.

import { make } from "#common/dom.js";
import { percent } from "#common/format.js";
import { COLOURS, GLYPHS, INK, legend, LINE_HEIGHT, PALE, textWidth, wrap } from "#common/plots.js";

/**
 * @typedef {object} Bar
 * @property {number} value
 * @property {string} text What is written beside it.
 * @property {number} [total] A pale bar behind it.
 * @property {number | null} [low] Its interval.
 * @property {number | null} [high]
 * @property {number} [reference] A mark to compare it with.
 * @property {boolean} [isHollow] Whether it rests on too little to be trusted.
 *
 * @typedef {object} Row
 * @property {string} label
 * @property {Node} [shown] In place of the label, on the page.
 * @property {string} [note]
 * @property {Bar[]} bars One for each series.
 */

// An interval may run off the chart beyond this many times the longest bar, which it would otherwise flatten.
const LONGEST_INTERVAL = 1.6;
const LABEL_SHARE = 0.4; // of a file's width, at most

/**
 * The value at the end of the axis. No bar is ever cut short.
 * @param {Bar[]} bars
 */
export function axisEnd(bars) {
  const longest = Math.max(0, ...bars.flatMap(({ value, total, reference }) => [value, total ?? 0, reference ?? 0]));
  const highest = Math.max(longest, ...bars.map(({ high }) => high ?? 0));
  return Math.min(highest, LONGEST_INTERVAL * longest) || highest || 1;
}

/**
 * @param {Bar} bar
 * @param {number} end
 */
function track({ value, total, low, high, reference, isHollow }, end) {
  /** @type {(className: string, from: number, to: number) => HTMLElement} */
  const span = (className, from, to) =>
    make("span", {
      className,
      style: `left: ${percent(from / end, 3)}; right: ${percent(1 - Math.min(1, to / end), 3)}`,
    });
  return make(
    "span",
    { className: "track" },
    total !== undefined && span("total", 0, total),
    span(isHollow ? "bar hollow" : "bar", 0, value),
    low != null && high != null && span(high > end ? "interval open" : "interval", low, high),
    reference !== undefined && span("reference", reference, reference),
  );
}

/**
 * @param {Row[]} rows
 * @param {string[]} [series] Their names, if there are several.
 */
export function barChart(rows, series = []) {
  const end = axisEnd(rows.flatMap(({ bars }) => bars));
  const isSeveral = series.length > 1;
  /** @param {number} at */
  const glyph = (at) => make("span", { className: "glyph", role: "img", ariaLabel: series[at] }, GLYPHS[at]);
  /** @type {(bar: Bar, at: number) => HTMLElement} */
  const line = (bar, at) =>
    make(
      "div",
      { className: "bar-line", style: isSeveral ? `--series: ${COLOURS[at]}` : "" },
      isSeveral && glyph(at),
      track(bar, end),
      make("span", { className: "bar-text" }, bar.text),
    );
  /** @param {Row} row */
  const item = ({ label, shown, note, bars }) => {
    const name = make("div", { className: "bar-label" }, make("span", {}, shown ?? label));
    if (note) name.append(" ", make("small", {}, note));
    return make("li", {}, name, make("div", {}, ...bars.map(line)));
  };
  const key = series.map((name, at) => make("li", { style: `--series: ${COLOURS[at]}` }, glyph(at), name));
  const longestText = Math.max(0, ...rows.flatMap(({ bars }) => bars.map(({ text }) => text.length)));
  const list = make("ol", { className: "bars", style: `--text-length: ${longestText}` }, ...rows.map(item));
  return make("div", { className: "bar-chart" }, isSeveral && make("ul", { className: "key" }, ...key), list);
}

/**
 * @param {Bar[]} bars
 * @param {string} direction
 */
export const errorBars = (bars, direction = "error_x") => ({
  [direction]: {
    array: bars.map(({ value, high }) => (high == null ? null : high - value)),
    arrayminus: bars.map(({ value, low }) => (low == null ? null : value - low)),
    thickness: 1,
    width: 2,
    ...(direction === "error_x" && { color: INK }),
  },
});

/**
 * @param {Row[]} rows
 * @param {{ title: string, tickformat?: string }} axis
 * @param {string[]} [series]
 * @returns {import("#common/plots.js").Plotter}
 */
export function barPlotter(rows, { title, tickformat = ".2~%" }, series = [""]) {
  return (room) => {
    const { width, fontSize } = room;
    const names = rows.map(({ label, note }) => (note ? `${label} (${note})` : label));
    const widest = Math.min(LABEL_SHARE * width, Math.max(0, ...names.map((name) => textWidth(name, fontSize))));
    const labels = names.map((name) => wrap(name, { width: widest, fontSize }));
    const [thickness, left] = [LINE_HEIGHT * fontSize, widest + 2 * fontSize];
    let length = 0;
    const middles = labels.map(({ height }) => {
      const own = Math.max(height, series.length * thickness) + fontSize / 2;
      return (length += own) - own / 2;
    });
    const data = series.flatMap((_, at) => {
      const bars = rows.map((row) => row.bars[at]);
      const y = middles.map((middle) => middle + (at - (series.length - 1) / 2) * thickness);
      const shape = { type: "bar", orientation: "h", y, width: 0.8 * thickness };
      const color = bars.map(({ isHollow }) => (isHollow ? "white" : COLOURS[at]));
      const pattern = { shape: ["", "/", ".", "x", "\\", "+"][at], fillmode: "overlay" };
      const marker = { color, pattern, line: { color: COLOURS[at], width: 1 } };
      const tick = { symbol: "line-ns", size: thickness, line: { color: COLOURS[1], width: 2 } };
      return [
        { ...shape, x: bars.map(({ total }) => total), marker: { color: PALE } },
        { ...shape, x: bars.map(({ value }) => value), marker, ...errorBars(bars) },
        { mode: "markers", y, x: bars.map(({ reference }) => reference), marker: tick },
      ];
    });
    const key = legend(series, room, left);
    const end = 1.02 * axisEnd(rows.flatMap(({ bars }) => bars));
    const layout = {
      barmode: "overlay",
      annotations: key.annotations,
      margin: { l: left, t: key.height, b: 4 * fontSize },
      xaxis: { type: "linear", range: [0, end], tickformat, nticks: 6, title: { text: title, standoff: fontSize / 2 } },
      yaxis: { range: [length, 0], tickvals: middles, ticktext: labels.map(({ text }) => text), showgrid: false },
    };
    return { data, layout, height: key.height + length + 4 * fontSize };
  };
}
