// The search. Python has listed the forms of each word, so the page knows nothing of any language.

import { labelOf } from "#report/labels.js";
import { data, topics } from "#report/model.js";

/**
 * @typedef {object} Found
 * @property {number[]} rows The model's words that were typed.
 * @property {string[]} lacking What was typed and is not one of them.
 * @property {Map<Topic, number | null>} topics The best first, each with its share of those words' uses. One that was
 *   found by its id or label has none.
 */

const { words } = data;
const LONGEST_PHRASE = 6; // words
const MOST_PIECES = 50; // each is looked up in a list of all forms
const SUGGESTIONS = 8;
const LETTERS = /[\p{L}\p{M}\p{N}]+/gu;

/** @param {string} text */
const plain = (text) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "");

/** @param {string[]} pieces */
function rowOf(...pieces) {
  const form = pieces.join("_").replaceAll("-", "_");
  const keys = [...new Set([form, form.toLowerCase(), plain(form)])];
  return keys.map((key) => words.form_rows[words.forms.indexOf(key)]).find((row) => row !== undefined);
}

/**
 * A word of the model may have marks in it, as `c++` has. Anything else is cut at its marks.
 * @param {string} query
 */
function piecesOf(query) {
  /** @param {string} part */
  const cut = (part) =>
    part
      .normalize("NFKC")
      .replace(/['’]s\b/, "")
      .match(LETTERS) ?? [];
  return query.split(/\s+/, MOST_PIECES).flatMap((part) => (rowOf(part) === undefined ? cut(part) : [part]));
}

/**
 * The longest phrase that the model has comes first.
 * @param {string} query
 */
function readQuery(query) {
  const pieces = piecesOf(query).slice(0, MOST_PIECES);
  const [rows, lacking, ignored] = [new Set(), new Set(), new Set()];
  while (pieces.length) {
    let length = Math.min(LONGEST_PHRASE, pieces.length);
    while (length > 1 && rowOf(...pieces.slice(0, length)) === undefined) length--;
    const phrase = pieces.splice(0, length);
    const [row, text] = [rowOf(...phrase), phrase.join(" ")];
    // `who` is a stop word, though the model may have `WHO`.
    const isStopWord = words.ignored.includes(text.toLowerCase()) && words.spellings[row ?? -1] !== text;
    if (isStopWord && (row === undefined || pieces.length || rows.size)) ignored.add(text);
    else if (row === undefined) lacking.add(text);
    else rows.add(row);
  }
  return { rows: [...rows], lacking: [...(lacking.size || rows.size ? lacking : ignored)] };
}

/**
 * @param {number[]} rows
 * @returns {[Topic, number][]}
 */
function usersOf(rows) {
  const shares = topics.map(() => 0);
  for (const row of rows) {
    for (let entry = words.offsets[row]; entry < words.offsets[row + 1]; entry++) {
      shares[words.topics[entry]] += words.shares[entry] / words.whole_share / rows.length;
    }
  }
  const least = words.smallest_match * Math.max(...shares);
  const users = topics.filter(({ index }) => shares[index] > least);
  return users.sort((a, b) => shares[b.index] - shares[a.index]).map((topic) => [topic, shares[topic.index]]);
}

/** @param {string} text */
const spaced = (text) => ` ${plain(text).match(LETTERS)?.join(" ") ?? text} `;

/**
 * @param {string} query
 * @returns {Found}
 */
export function search(query) {
  const { rows, lacking } = readQuery(query);
  const typed = spaced(query);
  const named = topics.filter((topic) => String(topic.id) === query || spaced(labelOf(topic)).includes(typed));
  const found = [...named.map((topic) => /** @type {const} */ ([topic, null])), ...usersOf(lacking.length ? [] : rows)];
  return { rows, lacking, topics: new Map(/** @type {[Topic, number | null][]} */ (found)) };
}

/**
 * The commonest words that start so.
 * @param {string} start
 */
export function completions(start) {
  const key = plain(start);
  const rows = new Set(words.form_rows.filter((_, at) => words.forms[at].startsWith(key)));
  const commonest = [...rows].sort((a, b) => words.tokens[b] - words.tokens[a]);
  return commonest.slice(0, SUGGESTIONS).map((row) => words.spellings[row]);
}
