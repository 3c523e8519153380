// Charts of topics' shares in the groups or periods of a column.

import { make, table } from "#common/dom.js";
import { framed } from "#common/figure.js";
import { counted, fixed, listed, percent, quoted, whole } from "#common/format.js";
import { plot } from "#common/plots.js";
import { link } from "#report/address.js";
import { barChart, barPlotter } from "#report/bars.js";
import { fullName, nameOf } from "#report/labels.js";
import { columns, data, kind } from "#report/model.js";
import { periodPlotter } from "#report/periods.js";

/** @typedef {import("#report/address.js").State} State */

const SHOWN_VALUES = 12;
const MOST_ROWS = 200; // more are slow to draw, and the table of numbers has them all
export const SHARE_AXIS = { title: "Share of the average document" };
const EQUAL_WEIGHTS = "Long and short documents count the same here, unlike in the share of all words.";
export const INTERVALS =
  "A thin line is a 95% confidence interval: the range in which the true share probably lies. It is rough for fewer " +
  "than about ten documents.";

/** @param {State} state */
export const columnOf = (state) => columns.find(({ name }) => name === state.column) ?? columns[0];

/** @param {Topic} topic */
export const averageShare = (topic) => data.average_shares?.[topic.index] ?? 0;

/**
 * @param {Column} column
 * @param {Topic} topic
 * @param {number} at The place of a value.
 * @returns {import("#report/bars.js").Bar}
 */
export function shareBar(column, { index }, at) {
  const [value, low, high] = [column.shares[index][at], column.lows[index][at], column.highs[index][at]];
  const digits = (high ?? value) < 0.01 ? 2 : 1;
  const bounds = low == null || high == null ? [] : [low, high].map((bound) => fixed(100 * bound, digits));
  const interval = bounds.length ? ` (${bounds.join("–")})` : "";
  return { value, low, high, isHollow: !interval, text: percent(value, digits) + interval };
}

/**
 * @param {Column} column
 * @param {Topic[]} topics
 * @param {number[]} places
 * @returns {import("#common/files.js").Rows}
 */
export const shareTable = (column, topics, places = [...column.values.keys()]) => [
  [kind, "label", column.name, "estimate", "low", "high", "n"],
  ...topics.flatMap((topic) =>
    places.map((at) => {
      const [{ value, low, high }, { label, documents }] = [shareBar(column, topic, at), column.values[at]];
      return [topic.id, nameOf(topic), label, value, low, high, documents];
    }),
  ),
];

/**
 * Which documents the column's shares do not count.
 * @param {Column} column
 */
export function leftOut({ is_date, values, without_value, rare_values, with_rare_values }) {
  const have = (/** @type {number} */ count) => `${counted(count, "document")} ${count === 1 ? "has" : "have"}`;
  const commonest = `Only the ${values.length} commonest of ${whole(values.length + rare_values)} values are in this page`;
  const sentences = [
    data.sampled && `The shares come from a random sample of ${counted(data.sampled, "document")}.`,
    without_value && `${have(without_value)} no ${is_date ? "date" : "value"}.`,
    rare_values && `${commonest}, and ${have(with_rare_values)} none of them.`,
    data.without_words && `${have(data.without_words)} no word of the model.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {Topic} topic */
export const isConfused = ({ index }) => Boolean(data.confused?.[index]);

/** @param {Topic[]} topics */
function confusion(topics) {
  const ids = topics.filter(isConfused).map(({ id }) => `${kind} ${id}`);
  return ids.length ? `The words of ${listed(ids)} are so like those of others that these shares say little.` : "";
}

/**
 * @param {Column} column
 * @param {number} at
 */
export const valueLink = (column, at) =>
  link({ view: "groups", column: column.name, value: column.values[at].label, all: "" }, column.values[at].label);

/**
 * The first of a chart's rows, or as many as can be drawn, and a link to the other choice.
 * @template Item
 * @param {Item[]} ranked
 * @param {number} usual
 * @param {State} state
 */
export function firstOf(ranked, usual, state) {
  const most = ranked.length > MOST_ROWS ? `the first ${MOST_ROWS}` : `all ${ranked.length}`;
  const toggle = link({ all: state.all ? "" : "yes" }, state.all ? "Show fewer" : `Show ${most}`);
  const more = ranked.length > usual && make("p", { className: "more" }, toggle);
  return { shown: ranked.slice(0, state.all ? MOST_ROWS : usual), more };
}

/**
 * @param {Column} column
 * @param {Topic[]} topics
 * @param {State} state
 */
function categoryChart(column, topics, state) {
  const highest = (/** @type {number} */ at) => Math.max(...topics.map(({ index }) => column.shares[index][at]));
  const ranked = [...column.values.keys()].sort((a, b) => highest(b) - highest(a));
  const { shown, more } = firstOf(ranked, SHOWN_VALUES, state);
  const reference = topics.length > 1 ? undefined : averageShare(topics[0]);
  const rows = shown.map((at) => ({
    label: column.values[at].label,
    shown: valueLink(column, at),
    note: counted(column.values[at].documents, "document"),
    bars: topics.map((topic) => ({ ...shareBar(column, topic, at), reference })),
  }));
  const undrawn = ranked.length - shown.length;
  const sentences = [
    `A bar is the share of the average document with that ${quoted(column.name)}. ${EQUAL_WEIGHTS}`,
    reference !== undefined && `The orange mark is the share in all documents, ${percent(reference)}.`,
    INTERVALS,
    rows.some(({ bars }) => bars[0].isHollow) && "A hollow bar rests on one document, and has no interval.",
    undrawn &&
      `These are the ${shown.length} values with the highest shares; ${whole(undrawn)} with lower ones ${undrawn === 1 ? "is" : "are"} not drawn.`,
  ];
  const series = topics.map(fullName);
  return { sentences, plotter: barPlotter(rows, SHARE_AXIS, series), shown: [barChart(rows, series), more] };
}

/**
 * @param {Column} column
 * @param {Topic[]} topics
 */
function periodChart(column, topics) {
  const bars = topics.map((topic) => column.values.map((_, at) => shareBar(column, topic, at)));
  const reference = topics.length > 1 ? undefined : averageShare(topics[0]);
  const plotter = periodPlotter(column, bars, topics.map(fullName), reference);
  const sentences = [
    `A point is the share of the period's average document. ${EQUAL_WEIGHTS}`,
    "The grey bars count the documents behind each point.",
    reference !== undefined && `The dotted line is the share in all documents, ${percent(reference)}.`,
    INTERVALS,
    bars[0].some(({ isHollow }) => isHollow) && "A hollow point rests on one document, so the line passes it by.",
  ];
  const numbers = make("details", {}, make("summary", {}, "Show the numbers"));
  const addTable = () => {
    const rows = column.values.map(({ documents }, at) => [
      valueLink(column, at),
      whole(documents),
      ...bars.map((own) => own[at].text),
    ]);
    numbers.append(table("The chart's numbers", [column.name, "Documents", ...topics.map(fullName)], rows));
  };
  numbers.addEventListener("toggle", addTable, { once: true });
  return {
    sentences,
    plotter,
    shown: [plot(`Shares over ${column.name}. The table below has the numbers.`, plotter), numbers],
  };
}

/**
 * @param {Topic[]} topics
 * @param {State} state
 */
export function sharesFigure(topics, state) {
  const column = columnOf(state);
  const { sentences, plotter, shown } = column.is_date
    ? periodChart(column, topics)
    : categoryChart(column, topics, state);
  const subject =
    topics.length > 1 ? `${kind}s ${listed(topics.map(({ id }) => String(id)))}` : `${kind} ${fullName(topics[0])}`;
  const caption = [...sentences, leftOut(column), confusion(topics)].filter(Boolean).join(" ");
  const title = `Share of ${subject}, by ${column.name}`;
  return framed({ title, caption, plotter, numbers: () => shareTable(column, topics) }, ...shown);
}
