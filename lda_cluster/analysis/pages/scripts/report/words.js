import { make } from "#common/dom.js";
import { downloads } from "#common/figure.js";
import { percent } from "#common/format.js";
import { link } from "#report/address.js";
import { barChart, barPlotter } from "#report/bars.js";
import { fullName } from "#report/labels.js";
import { data, kind } from "#report/model.js";

/**
 * @param {Topic} topic
 * @param {string} relevance From 0 to 1, as the address has it.
 */
export function rankedWords({ words }, relevance) {
  const last = words.rankings.length - 1;
  const step = Math.round(Number(relevance) * last);
  return (words.rankings[step] ?? words.rankings[last]).map((at) => ({
    row: words.rows[at],
    spelling: data.words.spellings[words.rows[at]],
    tokens: words.tokens[at],
    allTokens: words.all_tokens[at],
    probability: words.probabilities[at],
  }));
}

/**
 * @param {Topic} topic
 * @param {string} relevance
 * @param {number[]} marked The rows of the words to point out.
 * @returns {import("#report/bars.js").Row[]}
 */
const wordRows = (topic, relevance, marked) =>
  rankedWords(topic, relevance).map(({ row, spelling, tokens, allTokens, probability }) => ({
    label: spelling,
    shown: link(
      { view: "topics", topic: "", search: spelling },
      marked.includes(row) ? make("mark", {}, spelling) : spelling,
    ),
    bars: [{ value: tokens, total: allTokens, text: percent(probability) }],
  }));

/**
 * @param {Topic} topic
 * @param {string} relevance
 * @param {number[]} marked
 */
export function wordsFigure(topic, relevance, marked) {
  const rows = wordRows(topic, relevance, marked);
  const ranking = relevance === "1" ? "" : ` The words are ranked at a relevance of ${relevance}.`;
  const figure = {
    title: `Words of ${kind} ${fullName(topic)}`,
    caption: `A dark bar is a word's uses in this ${kind}, and the pale bar its uses in the whole collection.${ranking}`,
    plotter: barPlotter(rows, { title: "Uses", tickformat: ",~r" }),
    numbers: () => [
      [kind, "word", "probability", `uses_in_${kind}`, "uses_in_all"],
      ...rankedWords(topic, relevance).map((word) => [
        topic.id,
        word.spelling,
        word.probability,
        word.tokens,
        word.allTokens,
      ]),
    ],
  };
  return make("div", { className: "figure words" }, barChart(rows), downloads(figure));
}
