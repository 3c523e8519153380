// From a group of documents, such as a journal or a decade, to its topics.

import { byId, fill, make, note, refill } from "#common/dom.js";
import { framed } from "#common/figure.js";
import { saveTable } from "#common/files.js";
import { counted, percent, quoted, whole } from "#common/format.js";
import { link } from "#report/address.js";
import { barChart, barPlotter } from "#report/bars.js";
import { editedTopics, fullName, topicLink } from "#report/labels.js";
import { kind, Kind, topics } from "#report/model.js";
import {
  averageShare,
  columnOf,
  firstOf,
  INTERVALS,
  isConfused,
  leftOut,
  SHARE_AXIS,
  shareBar,
  shareTable,
  valueLink,
} from "#report/shares.js";

/** @typedef {import("#report/address.js").State} State */

const SHOWN_TOPICS = 20;
const LEADING_TOPICS = 3; // beside each value
const confused = topics.filter(isConfused).length;
const UNRANKED = confused
  ? ` Left out: ${counted(confused, kind)} whose words are so like those of others that the shares say little.`
  : "";
/** @type {Record<string, string>} */
const RANKINGS = {
  "": "that are furthest above their share in all documents",
  largest: "with the largest shares",
  below: "that are furthest below their share in all documents",
};

/**
 * @param {Column} column
 * @param {number} at
 * @param {string} order
 */
function ranked(column, at, order) {
  const scores = topics.map(
    (topic) => column.shares[topic.index][at] - (order === "largest" ? 0 : averageShare(topic)),
  );
  const direction = order === "below" ? -1 : 1;
  return topics.filter((topic) => !isConfused(topic)).sort((a, b) => direction * (scores[b.index] - scores[a.index]));
}

/**
 * A group with the topics whose whole interval lies above their share in all documents.
 * @param {Column} column
 * @param {number} at
 */
function groupSummary(column, at) {
  const { documents } = column.values[at];
  const clear = ranked(column, at, "").filter((topic) => (column.lows[topic.index][at] ?? 0) > averageShare(topic));
  const leaders = clear.slice(0, LEADING_TOPICS).map((topic) => {
    const shares = `${percent(column.shares[topic.index][at])} against ${percent(averageShare(topic))}`;
    return make("p", {}, topicLink(topic), " ", make("small", {}, shares));
  });
  const none = note(documents > 1 ? `No ${kind} clearly stands out.` : "One document is too few to tell.");
  const heading = make("h3", {}, valueLink(column, at), " ", make("small", {}, counted(documents, "document")));
  return make("div", { className: "group" }, heading, ...(leaders.length ? leaders : [none]));
}

/** @param {Column} column */
function overview(column) {
  const places = [...column.values.keys()];
  if (!column.is_date) places.sort((a, b) => column.values[b].documents - column.values[a].documents);
  const onclick = () => saveTable(`Shares by ${column.name}`, shareTable(column, topics));
  return [
    note(
      `Under each group are the ${kind}s that stand out most clearly: their share of its average document, against `,
      `their share in all documents. Among many ${kind}s, a few stand out by chance. Choose a group to see them all. `,
      leftOut(column),
      UNRANKED,
    ),
    make("div", { className: "columns" }, ...places.map((at) => groupSummary(column, at))),
    make("div", { className: "downloads" }, "Download all shares", make("button", { type: "button", onclick }, "CSV")),
  ];
}

/**
 * @param {Column} column
 * @param {number} at
 * @param {State} state
 */
function ranking(column, at, state) {
  const order = Object.hasOwn(RANKINGS, state.order) ? state.order : "";
  const [all, { label, documents }] = [ranked(column, at, order), column.values[at]];
  const { shown, more } = firstOf(all, SHOWN_TOPICS, state);
  const rows = shown.map((topic) => ({
    label: fullName(topic),
    shown: topicLink(topic),
    bars: [{ ...shareBar(column, topic, at), reference: averageShare(topic) }],
  }));
  const sentences = [
    `A bar is the ${kind}'s share of the group's average document, and the orange mark its share in all documents.`,
    rows[0]?.bars[0].isHollow
      ? "The bars are hollow because they rest on one document, and have no interval."
      : INTERVALS,
    shown.length < all.length &&
      `These are the ${shown.length} ${kind}s ${RANKINGS[order]}; ${whole(all.length - shown.length)} more are not drawn.`,
    leftOut(column),
    UNRANKED,
  ];
  const figure = {
    title: `${Kind}s where ${column.name} is ${label} (${counted(documents, "document")})`,
    caption: sentences.filter(Boolean).join(" "),
    plotter: barPlotter(rows, SHARE_AXIS),
    numbers: () => shareTable(column, all, [at]),
  };
  return [
    make("h3", {}, figure.title),
    framed(figure, barChart(rows), more),
    make("p", { className: "more" }, link({ value: "" }, "See all groups")),
  ];
}

/** @param {State} state */
export function drawGroupsView(state) {
  const column = columnOf(state);
  const at = column.values.findIndex(({ label }) => label === state.value);
  refill("value", [column.name], () => [
    make("option", { value: "" }, "All groups"),
    ...column.values.map(({ label }) => make("option", { value: label }, label)),
  ]);
  fill(
    "groups-notice",
    at < 0 && state.value && `The column ${quoted(column.name)} has no group ${quoted(state.value)} in this page.`,
  );
  byId("order-control").hidden = at < 0;
  const inputs = [column.name, at, state.order, state.all, editedTopics().map(fullName)];
  refill("groups", inputs, () => (at < 0 ? overview(column) : ranking(column, at, state)));
  return byId("groups-heading");
}
