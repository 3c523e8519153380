import { make, note } from "#common/dom.js";
import { saveTable } from "#common/files.js";
import { savePlot } from "#common/plots.js";

/**
 * @typedef {object} Figure
 * @property {string} title Of its files, which are read without the page around them.
 * @property {string} caption How to read it.
 * @property {import("#common/plots.js").Plotter} plotter
 * @property {() => import("#common/files.js").Rows} numbers
 */

/** @param {Figure} figure */
export function downloads(figure) {
  /** @type {(text: string, onclick: () => void) => HTMLElement} */
  const button = (text, onclick) => make("button", { type: "button", onclick }, text);
  return make(
    "div",
    { className: "downloads", role: "group", ariaLabel: `Download: ${figure.title}` },
    "Download figure",
    button("SVG", () => savePlot(figure, "svg")),
    button("PNG", () => savePlot(figure, "png")),
    "numbers",
    button("CSV", () => saveTable(figure.title, figure.numbers())),
  );
}

/**
 * @param {Figure} figure
 * @param {import("#common/dom.js").Child[]} shown
 */
export const framed = (figure, ...shown) =>
  make("div", { className: "figure" }, note(figure.caption), ...shown, downloads(figure));
