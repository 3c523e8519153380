// The list of topics beside one of them.

import { byId, fill, make, note, refill, separated } from "#common/dom.js";
import { quoted } from "#common/format.js";
import { go, link } from "#report/address.js";
import { comparedIds } from "#report/compare_view.js";
import { bestDocuments } from "#report/documents.js";
import { flagSentences } from "#report/flags.js";
import { fullName, labelOf, saveLabels, setLabel, topicLink } from "#report/labels.js";
import { drawList, listedTopics, revealCurrent } from "#report/list.js";
import { measuresOf } from "#report/measures.js";
import { columns, data, kind, Kind, topicWithId } from "#report/model.js";
import { search } from "#report/search.js";
import { sharesFigure } from "#report/shares.js";
import { wordsFigure } from "#report/words.js";

/** @typedef {import("#report/address.js").State} State */

const labelField = /** @type {HTMLInputElement} */ (byId("label"));
labelField.maxLength = data.longest_label;
/** @type {Topic} The one that the field names. */
let labelled;
labelField.oninput = () => {
  setLabel(labelled, labelField.value);
  go({ topic: String(labelled.id) }); // otherwise a new name could sort another topic into its place
};
byId("naming").hidden = kind === "theme"; // themes are named in their own file
byId("shares-card").hidden = !columns.length;
byId("documents").hidden = !data.best.length;
byId("save-labels").onclick = saveLabels;
byId("to-list").onclick = () =>
  /** @type {HTMLElement} */ (document.querySelector("#list [aria-current]") ?? byId("search")).focus();

/**
 * @param {Topic} topic
 * @param {State} state
 */
function relatives(topic, state) {
  const similar = topic.similar.flatMap((id) => topicWithId(id) ?? []);
  const compare = [...new Set([...comparedIds(state), String(topic.id)])].join();
  return [
    topic.theme !== undefined &&
      make(
        "p",
        {},
        "It is part of the theme ",
        link({ show: `theme:${topic.theme}`, topic: "", search: "" }, topic.theme),
        ".",
      ),
    topic.members && make("p", {}, `It joins these topics: ${topic.members.join("; ")}.`),
    similar.length > 0 && make("p", {}, `${Kind}s with similar words: `, ...separated(similar.map(topicLink), " · ")),
    make("p", { className: "screen-only" }, link({ view: "compare", compare }, `Compare this ${kind} with others`)),
  ];
}

/**
 * @param {Topic} topic
 * @param {State} state
 * @param {number[]} searched The rows of the words that were searched for.
 */
function drawTopic(topic, state, searched) {
  const name = fullName(topic);
  fill("topic-name", `${Kind} ${name}`);
  // While the reader types, the field may have spaces that the label has not.
  if (document.activeElement !== labelField || topic !== labelled) labelField.value = labelOf(topic);
  labelled = topic;
  refill("facts", [name, state.compare], () => [
    ...flagSentences(topic),
    measuresOf(topic),
    ...relatives(topic, state),
  ]);
  refill("words", [name, state.relevance, searched], () => [wordsFigure(topic, state.relevance, searched)]);
  if (columns.length) refill("shares", [name, state.column, state.all], () => [sharesFigure([topic], state)]);
  if (data.best.length) refill("documents", [topic.id], () => bestDocuments(topic));
}

/**
 * Why the chosen topic is not on show, or not in the list.
 * @param {State} state
 * @param {Topic | undefined} topic
 * @param {Topic[]} listed
 */
function noticeOf(state, topic, listed) {
  if (!listed.length) return [`Nothing was found. `, link({ search: "", show: "" }, `List all ${kind}s`)];
  if (!topic) return [`This model has no ${kind} ${quoted(state.topic)}. Choose one from the list.`];
  if (listed.includes(topic)) return [];
  return [
    `You chose this ${kind} earlier. It is not among those now listed, of which the first is `,
    link({ topic: String(listed[0].id) }, fullName(listed[0])),
    ".",
  ];
}

/**
 * @param {State} state
 * @returns {HTMLElement} Where a link to this state leads.
 */
export function drawTopicsView(state) {
  const query = state.search.trim();
  const found = query ? search(query) : null;
  const listed = listedTopics(state, found);
  // Where nothing is found, no topic may look like the answer. But one whose label is being typed must stay.
  const hasTopic = listed.length > 0 || document.activeElement === labelField;
  const topic = !hasTopic ? undefined : state.topic ? topicWithId(state.topic) : listed[0];
  const notice = noticeOf(state, topic, listed);
  fill("topic-notice", notice.length > 0 && note(...notice));
  drawList(state, found, listed, topic);
  byId("topic").hidden = !topic;
  // A narrow window has room for the list or for a topic, and the address says which.
  byId("topics-view").classList.toggle("has-choice", Boolean(state.topic) && hasTopic);
  if (topic) drawTopic(topic, state, found?.rows ?? []);
  revealCurrent();
  return byId(!state.topic || !listed.length ? "list-heading" : topic ? "topic-name" : "topic-notice");
}
