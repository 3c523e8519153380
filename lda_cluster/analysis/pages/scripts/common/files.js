import { make } from "#common/dom.js";

/** @typedef {(string | number | null | undefined)[][]} Rows The first is the heading. */

const FORMULA_START = /^[=+\-@\t\r]/;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$/;
// Without this mark, Excel does not take a file for UTF-8.
const BYTE_ORDER_MARK = "\ufeff";
const LONGEST_FILE_NAME = 60;

/**
 * A spreadsheet would run a formula. This is the rule of `inert` in spreadsheet.py, which `topics --labels` undoes.
 * @param {string} text
 */
const inert = (text) => (FORMULA_START.test(text) && !NUMBER.test(text) ? `'${text}` : text);

/**
 * Text is always quoted, since a spreadsheet may also start a new cell at a semicolon.
 * @param {Rows[number][number]} value
 */
const cell = (value) => (typeof value === "string" ? `"${inert(value).replaceAll('"', '""')}"` : (value ?? ""));

/**
 * @param {string} name
 * @param {string} suffix
 * @param {string} address
 */
export function saveFile(name, suffix, address) {
  const stem =
    name
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.join("-") ?? "figure";
  make("a", { download: `${[...stem].slice(0, LONGEST_FILE_NAME).join("")}.${suffix}`, href: address }).click();
}

/**
 * @param {string} name
 * @param {Rows} rows
 */
export function saveTable(name, rows) {
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  saveFile(name, "csv", URL.createObjectURL(new Blob([BYTE_ORDER_MARK, ...lines], { type: "text/csv" })));
}
