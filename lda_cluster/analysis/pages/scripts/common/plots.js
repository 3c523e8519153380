// Charts that Plotly draws: on the screen, on paper, and as files.

import { make } from "#common/dom.js";
import { saveFile } from "#common/files.js";

/**
 * @typedef {{ width: number, fontSize: number }} Room In pixels.
 * @typedef {{ data: object[], layout: Record<string, any>, height: number }} Plot
 * @typedef {(room: Room) => Plot} Plotter
 */

// Okabe and Ito's colours, which all readers can tell apart. The symbols do so without colour.
export const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000"];
export const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "triangle-down", "star"];
export const GLYPHS = ["●", "■", "◆", "▲", "▼", "★"];
export const [INK, MUTED, LINE, PALE] = ["#1c2530", "#55626f", "#dfe4ea", "#c3d9ec"];
export const LINE_HEIGHT = 1.3; // as Plotly spaces lines
const FONT = "Helvetica, Arial, sans-serif";
// A journal's full page is 6.9 inches wide, and its figures have 300 dots an inch and type of about 8 points.
const PAPER = { width: 6.9 * 96, fontSize: 11 };
const PAPER_SCALE = 300 / 96;
const ruler = /** @type {CanvasRenderingContext2D} */ (make("canvas").getContext("2d"));

/**
 * @param {string} text
 * @param {number} fontSize
 */
export function textWidth(text, fontSize) {
  ruler.font = `${fontSize}px ${FONT}`;
  return ruler.measureText(text).width;
}

/**
 * Plotly reads tags and %{...} templates in the text that it is given.
 * @param {string} text
 */
export const plotText = (text) => text.replace(/[&<>%$]/g, (letter) => `&#${letter.charCodeAt(0)};`);

/**
 * Cut text into lines for Plotly, between words where possible.
 * @param {string} text
 * @param {Room} room
 */
export function wrap(text, { width, fontSize }) {
  const fits = (/** @type {string} */ line) => textWidth(line.trim(), fontSize) <= width;
  const lines = [""];
  for (const piece of text.split(/(?<=\s)/).flatMap((word) => (fits(word) ? [word] : [...word]))) {
    if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  return {
    text: lines.map((line) => plotText(line.trim())).join("<br>"),
    height: lines.length * LINE_HEIGHT * fontSize,
  };
}

/**
 * The places of those ticks of an axis whose labels fit side by side.
 * @param {number[]} pixels
 * @param {string[]} labels
 * @param {number} fontSize
 */
export function spacedOut(pixels, labels, fontSize) {
  const room = Math.max(...labels.map((label) => textWidth(label, fontSize))) + 1.5 * fontSize;
  const places = [0];
  for (const [at, pixel] of pixels.entries()) {
    if (pixel - pixels[places[places.length - 1]] >= room) places.push(at);
  }
  return places;
}

/**
 * @param {Plotter} plotter
 * @param {Room} room
 * @returns {{ data: any, layout: any }}
 */
function styled(plotter, room) {
  const { data, layout, height } = plotter(room);
  const font = { family: FONT, size: room.fontSize, color: INK };
  const axis = { fixedrange: true, gridcolor: LINE, zeroline: false, ticklabelstandoff: 4 };
  const axes = ["xaxis", "yaxis", "yaxis2"].map((name) => [name, { ...axis, ...layout[name] }]);
  const usual = {
    // Room for a number and a title on each axis. Margins that Plotly worked out could not be shared with a caption.
    margin: { l: 5.5 * room.fontSize, r: 2.5 * room.fontSize, t: room.fontSize, b: 3.8 * room.fontSize },
    showlegend: false,
    hovermode: "closest",
    dragmode: false,
    hoverlabel: { bgcolor: "white", bordercolor: LINE, font },
  };
  const margin = { ...usual.margin, ...layout.margin };
  return {
    data,
    layout: { ...usual, ...layout, ...Object.fromEntries(axes), margin, font, width: room.width, height },
  };
}

/**
 * A key to several series, as lines above the chart. Plotly's own legend cuts long names off.
 * @param {string[]} names
 * @param {Room} room
 * @param {number} left The chart's left margin.
 */
export function legend(names, { width, fontSize }, left) {
  const common = { xref: "paper", yref: "paper", x: 0, y: 1, xanchor: "left", yanchor: "bottom", showarrow: false };
  const annotations = [];
  let height = fontSize;
  for (const [series, name] of names.length > 1 ? [...names.entries()].reverse() : []) {
    const line = wrap(name, { width: width - 4 * fontSize, fontSize });
    const text = `<span style="color:${COLOURS[series]}">${GLYPHS[series]}</span> ${line.text}`;
    annotations.push({ ...common, text, align: "left", xshift: fontSize - left, yshift: height });
    height += line.height + 2;
  }
  return { annotations, height };
}

/** @type {WeakMap<Element, (widest: number) => void>} */
const redrawers = new WeakMap();
const sizes = new ResizeObserver((entries) => {
  // The frame's own height follows the chart, so the element that is watched is one line of text beside it.
  for (const { target } of entries) {
    if (target.isConnected) redrawers.get(target)?.(Infinity);
    else sizes.unobserve(target);
  }
});

/** @param {number} widest */
function redrawAll(widest) {
  for (const gauge of document.querySelectorAll(".plot-gauge")) redrawers.get(gauge)?.(widest);
}
addEventListener("beforeprint", () => redrawAll(PAPER.width));
addEventListener("afterprint", () => redrawAll(Infinity));

/**
 * A chart that follows its width and the size of the text.
 * @param {string} name
 * @param {Plotter} plotter
 * @param {(point: number) => void} [onClick]
 */
export function plot(name, plotter, onClick) {
  const [gauge, frame] = [make("div", { className: "plot-gauge" }), make("div", { role: "img", ariaLabel: name })];
  let drawn = "";
  redrawers.set(gauge, async (widest) => {
    const room = { width: Math.min(widest, gauge.clientWidth), fontSize: gauge.clientHeight };
    const [wasDrawn, wanted] = [drawn, JSON.stringify(room)];
    if (!room.width || drawn === wanted) return;
    drawn = wanted;
    const { data, layout } = styled(plotter, room);
    const chart = await Plotly.react(frame, data, layout, { displayModeBar: false, showTips: false });
    if (onClick && !wasDrawn) chart.on("plotly_click", ({ points }) => onClick(points[0].pointIndex));
  });
  sizes.observe(gauge);
  return make("div", { className: "plot" }, gauge, frame);
}

/**
 * Save a figure that stands alone, with its title above it and its caption below.
 * @param {{ title: string, caption: string, plotter: Plotter }} figure
 * @param {"svg" | "png"} format
 */
export async function savePlot({ title, caption, plotter }, format) {
  const { data, layout } = styled(plotter, PAPER);
  const [gap, width] = [PAPER.fontSize, PAPER.width - 2 * PAPER.fontSize];
  const titleSize = 1.2 * PAPER.fontSize;
  const top = wrap(title, { width, fontSize: titleSize });
  const bottom = wrap(caption, { width, fontSize: PAPER.fontSize });
  const [above, below] = [top.height + 2 * gap, bottom.height + 2 * gap];
  const margin = { ...layout.margin, t: layout.margin.t + above, b: layout.margin.b + below };
  const height = layout.height + above + below;
  const text = { xref: "paper", yref: "paper", x: 0, xshift: gap - margin.l, xanchor: "left", align: "left" };
  const annotations = [
    { text: top.text, y: 1, yanchor: "top", yshift: margin.t - gap, font: { size: titleSize } },
    { text: bottom.text, y: 0, yanchor: "bottom", yshift: gap - margin.b, font: { color: MUTED } },
  ].map((own) => ({ ...text, ...own, showarrow: false }));
  const page = { ...layout, margin, annotations: [...(layout.annotations ?? []), ...annotations] };
  const size = { width: PAPER.width, height, scale: format === "png" ? PAPER_SCALE : 1 };
  saveFile(title, format, await Plotly.toImage({ data, layout: page }, { format, ...size }));
}
