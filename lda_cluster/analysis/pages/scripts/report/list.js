// The list of topics, with its search, order and filter.

import { byId, fill, make, refill, separated } from "#common/dom.js";
import { downloads } from "#common/figure.js";
import { counted, fixed, listed, percent, quoted, whole } from "#common/format.js";
import { link } from "#report/address.js";
import { barPlotter } from "#report/bars.js";
import { badge } from "#report/flags.js";
import { editedTopics, fullName, isStored, labelOf, nameOf, topicTable } from "#report/labels.js";
import { data, kind, topics, topWords } from "#report/model.js";
import { completions } from "#report/search.js";

/**
 * @typedef {import("#report/address.js").State} State
 * @typedef {import("#report/search.js").Found} Found
 */

const PAGE_TOPICS = 100; // more would make typing slow
const LISTED_WORDS = 8;
const DRAWN_TOPICS = 40; // in a figure, which must fit a page
const ALPHABET = new Intl.Collator(undefined, { numeric: true });

/** @type {Record<string, (a: Topic, b: Topic) => number>} */
const ORDERS = {
  largest: (a, b) => b.share - a.share,
  smallest: (a, b) => a.share - b.share,
  id: (a, b) => a.id - b.id,
  name: (a, b) => ALPHABET.compare(nameOf(a), nameOf(b)),
  coherence: (a, b) => (b.npmi ?? -1) - (a.npmi ?? -1),
};

/** @type {Map<string, { text: string, test: (topic: Topic) => boolean }>} */
const FILTERS = new Map();
FILTERS.set("", { text: "All", test: () => true });
FILTERS.set("flagged", { text: "Flagged", test: ({ flags }) => flags.length > 0 });
FILTERS.set("unflagged", { text: "Not flagged", test: ({ flags }) => !flags.length });
for (const flag of new Set(topics.flatMap(({ flags }) => flags))) {
  FILTERS.set(flag, { text: `Flagged as ${flag}`, test: ({ flags }) => flags.includes(flag) });
}
for (const name of new Set(topics.flatMap(({ theme }) => theme ?? []))) {
  FILTERS.set(`theme:${name}`, { text: `Theme: ${name}`, test: ({ theme }) => theme === name });
}
fill(
  "show",
  ...[...FILTERS].map(([value, { text, test }]) =>
    make("option", { value }, `${text} (${whole(topics.filter(test).length)})`),
  ),
);

/**
 * @param {State} state
 * @param {Found | null} found
 */
export function listedTopics(state, found) {
  const chosen = [...(found?.topics.keys() ?? topics)].filter(FILTERS.get(state.show)?.test ?? Boolean);
  if (Object.hasOwn(ORDERS, state.sort)) return chosen.sort(ORDERS[state.sort]);
  return found ? chosen : chosen.sort(ORDERS.largest);
}

/**
 * @param {Topic} topic
 * @param {string} remark
 */
function itemOf(topic, remark) {
  const label = labelOf(topic);
  const notes = [...topic.flags.map(badge), remark && make("small", {}, remark)];
  const name = separated([label && make("b", {}, label), topWords(topic, LISTED_WORDS), ...notes].filter(Boolean), " ");
  const cells = [[String(topic.id)], name, [percent(topic.share)]].map((cell) => make("span", {}, ...cell, " "));
  return make("li", {}, link({ topic: String(topic.id) }, ...cells));
}

/**
 * @param {number} page From 0.
 * @param {number} count
 */
function pageLinks(page, count) {
  const [first, stop] = [page * PAGE_TOPICS, Math.min(count, (page + 1) * PAGE_TOPICS)];
  const parts = [
    `${whole(first + 1)} to ${whole(stop)} of ${whole(count)}`,
    page > 0 && link({ page: String(page) }, "Previous"),
    stop < count && link({ page: String(page + 2) }, "Next"),
  ];
  return count > PAGE_TOPICS ? separated(parts, " · ") : [];
}

/**
 * @param {Found} found
 * @param {State} state
 * @param {number} count
 */
function searchResult({ rows, lacking, topics: all }, state, count) {
  const words = listed(rows.map((row) => quoted(data.words.spellings[row])));
  const hidden = all.size > count ? ` The filter hides ${whole(all.size - count)} more.` : "";
  if (all.size)
    return [`${counted(count, kind)} found${rows.length && !lacking.length ? ` for ${words}` : ""}.${hidden}`];
  const missing = (lacking.length ? lacking : [state.search]).map(quoted).join(" or ");
  const start = lacking.at(-1);
  const others = rows.map((row) => data.words.spellings[row]);
  const offered = (start ? completions(start) : []).map((word) => link({ search: [...others, word].join(" ") }, word));
  return [
    `Nothing was found. The model has no word ${missing}: it may be too rare or too common in the collection.`,
    ...(offered.length ? [" Words that start so: ", ...separated(offered, ", ")] : []),
  ];
}

/** @param {Topic[]} chosen */
function listFigure(chosen) {
  const drawn = chosen.slice(0, DRAWN_TOPICS);
  const rows = drawn.map((topic) => ({ label: fullName(topic), bars: [{ value: topic.share, text: "" }] }));
  const part =
    drawn.length < topics.length ? ` These are ${drawn.length} of the model's ${counted(topics.length, kind)}.` : "";
  return downloads({
    title: document.title,
    caption: `A bar is the share of all words in the collection that belong to the ${kind}.${part}`,
    plotter: barPlotter(rows, { title: "Share of all words" }),
    numbers: () => topicTable(chosen),
  });
}

/**
 * @param {State} state
 * @param {Found | null} found
 * @param {Topic[]} chosen
 * @param {Topic | undefined} shown The topic that is on show beside the list.
 */
export function drawList(state, found, chosen, shown) {
  // Pages count from 1 in the address. Without one there, the list shows the topic that is on show.
  const wanted = Number.parseInt(state.page) - 1;
  const own = Math.floor(Math.max(0, shown ? chosen.indexOf(shown) : 0) / PAGE_TOPICS);
  const page = wanted >= 0 && wanted * PAGE_TOPICS < chosen.length ? wanted : own;
  const onPage = chosen.slice(page * PAGE_TOPICS, (page + 1) * PAGE_TOPICS);
  const edited = editedTopics();
  /** @param {Topic} topic */
  const remarkOf = (topic) => {
    const share = found?.topics.get(topic);
    if (state.sort === "coherence") return `coherence ${fixed(topic.npmi, 2)}`;
    return share ? `has ${percent(share, 0)} of the uses` : "";
  };
  const [list, ids, labels] = [byId("list"), onPage.map(({ id }) => id), edited.map(labelOf)];
  refill("list", [ids, labels, onPage.map(remarkOf)], () => {
    list.scrollTop = 0;
    return onPage.map((topic) => itemOf(topic, remarkOf(topic)));
  });
  for (const [at, topic] of onPage.entries())
    list.children[at].children[0].ariaCurrent = topic === shown ? "true" : null;
  byId("all-topics").setAttribute("href", `#topic=&page=${page ? page + 1 : ""}`);
  refill("pages", [page, chosen.length], () => pageLinks(page, chosen.length));
  refill("found", [state.search, state.show, chosen.length], () =>
    found ? searchResult(found, state, chosen.length) : [],
  );
  refill("list-downloads", [chosen.map(({ id }) => id), labels], () => [chosen.length > 0 && listFigure(chosen)]);
  byId("edits").hidden = !edited.length;
  const place = isStored ? "in this browser only" : "only until you close this page";
  fill("edits-note", `You have named ${counted(edited.length, kind)}. Your labels are kept ${place}.`);
}

/** Scroll the list, and not the page, to the topic that is on show. */
export function revealCurrent() {
  const list = byId("list");
  const item = list.querySelector("[aria-current]")?.parentElement;
  const above = item ? item.offsetTop - list.scrollTop : 0;
  if (item && (above < 0 || above + item.offsetHeight > list.clientHeight))
    list.scrollTop += above - list.clientHeight / 3;
}
