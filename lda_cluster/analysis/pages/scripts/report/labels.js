// The names of topics. Those that a reader types stay in the browser, and leave the page as a table.

import { saveTable } from "#common/files.js";
import { link } from "#report/address.js";
import { data, kind, topics, topWords } from "#report/model.js";

const STORAGE_KEY = `ldacluster-labels-${data.model_key}`;
const NAMING_WORDS = 3;
const TABLE_WORDS = 10; // as in `topics --out`

/** @type {Record<number, { typed: string, replaced: string | null }>} */
let edits = {};
export let isStored = true;

/** @param {(storage: Storage) => void} action */
function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    isStored = false; // the browser forbids it, or it is full
  }
}

/** Another tab may have changed them. */
export function readLabels() {
  if (isStored) withStorage((storage) => (edits = JSON.parse(storage.getItem(STORAGE_KEY) ?? "{}")));
}

/**
 * A label that the run has gained since the reader typed theirs comes first.
 * @param {Topic} topic
 */
export const labelOf = ({ id, label }) => (edits[id]?.replaced === label ? edits[id].typed : (label ?? ""));

/**
 * @param {Topic} topic
 * @param {string} text
 */
export function setLabel(topic, text) {
  readLabels();
  edits[topic.id] = { typed: text.trim().replace(/\s+/g, " "), replaced: topic.label };
  withStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify(edits)));
}

export const editedTopics = () => topics.filter((topic) => labelOf(topic) !== (topic.label ?? ""));

/** @param {Topic} topic */
export const nameOf = (topic) => labelOf(topic) || topWords(topic, NAMING_WORDS) || "no words";

/** @param {Topic} topic */
export const fullName = (topic) => `${topic.id}: ${nameOf(topic)}`;

/**
 * The state that shows a topic. An earlier search or filter could hide it.
 * @param {Topic} topic
 */
export const showing = (topic) => ({ view: "topics", topic: String(topic.id), search: "", show: "" });

/** @param {Topic} topic */
export const topicLink = (topic) => link(showing(topic), fullName(topic));

/**
 * The table that `topics --out` writes and `topics --labels` reads.
 * @param {Topic[]} chosen
 */
export const topicTable = (chosen) => [
  [kind === "theme" ? "theme" : "id", "label", "share", "words"],
  ...chosen.map((topic) => [
    topic.id,
    labelOf(topic),
    Number(topic.share.toPrecision(6)),
    topWords(topic, TABLE_WORDS),
  ]),
];

export const saveLabels = () => saveTable("labels", topicTable(topics));
