// Several topics side by side.

import { byId, fill, make, note, refill, table } from "#common/dom.js";
import { quoted } from "#common/format.js";
import { COLOURS, GLYPHS } from "#common/plots.js";
import { go, link } from "#report/address.js";
import { flagSentences } from "#report/flags.js";
import { editedTopics, fullName, topicLink } from "#report/labels.js";
import { MEASURES } from "#report/measures.js";
import { columns, kind, Kind, topics, topicWithId } from "#report/model.js";
import { sharesFigure } from "#report/shares.js";
import { rankedWords, wordsFigure } from "#report/words.js";

/** @typedef {import("#report/address.js").State} State */

const MOST_COMPARED = COLOURS.length;
const picker = /** @type {HTMLSelectElement} */ (byId("add-topic"));

/** @param {State} state */
export const comparedIds = (state) => [...new Set(state.compare.split(",").filter(Boolean))];

/**
 * @param {Topic[]} chosen
 * @param {State} state
 */
function wordCards(chosen, state) {
  const rows = chosen.flatMap((topic) => rankedWords(topic, state.relevance).map(({ row }) => row));
  const shared = rows.filter((row, at) => rows.indexOf(row) < at);
  return chosen.map((topic, at) => {
    const others = chosen.filter((other) => other !== topic).map(({ id }) => id);
    const remove = Object.assign(link({ compare: others.join() }, "Remove"), {
      ariaLabel: `Remove ${kind} ${topic.id}`,
      className: "screen-only",
    });
    const glyph = make("span", { className: "glyph", ariaHidden: "true" }, GLYPHS[at]);
    const heading = make("div", { className: "card-heading" }, make("h4", {}, glyph, topicLink(topic)), remove);
    const words = wordsFigure(topic, state.relevance, shared);
    return make(
      "div",
      { className: "card", style: `--series: ${COLOURS[at]}` },
      heading,
      words,
      ...flagSentences(topic),
    );
  });
}

/** @param {Topic[]} chosen */
function measuresTable(chosen) {
  const rows = chosen.map((topic) => [topicLink(topic), ...MEASURES.map(({ text }) => text(topic))]);
  const meanings = MEASURES.map(({ name, meaning }) => note(make("b", {}, `${name}. `), meaning));
  return [table("Measures", [Kind, ...MEASURES.map(({ name }) => name)], rows), ...meanings];
}

/** @param {State} state */
export function drawCompareView(state) {
  const ids = comparedIds(state);
  const known = ids.flatMap((id) => topicWithId(id) ?? []);
  const chosen = known.slice(-MOST_COMPARED);
  const names = chosen.map(fullName);
  const notices = [
    ...ids.filter((id) => !topicWithId(id)).map((id) => `This model has no ${kind} ${quoted(id)}.`),
    chosen.length < 2 && `Add ${chosen.length ? `another ${kind}` : `two or more ${kind}s`} to see them side by side.`,
    chosen.length === MOST_COMPARED && `There is room for ${MOST_COMPARED}, so another takes the place of the first.`,
  ];
  fill("compare-notice", notices.filter(Boolean).join(" "));
  refill("add-topic", editedTopics().map(fullName), () =>
    topics.map((topic) => make("option", { value: String(topic.id) }, fullName(topic))),
  );
  if (known.some(({ id }) => String(id) === picker.value)) {
    picker.value = String((topics.find((topic) => !known.includes(topic)) ?? topics[0]).id);
  }
  byId("add").onclick = () =>
    go({ compare: [...new Set([...chosen.map(({ id }) => String(id)), picker.value])].join() });
  byId("compared").hidden = !chosen.length;
  byId("compared-shares-card").hidden = !columns.length;
  if (chosen.length) {
    refill("compared-words", [names, state.relevance], () => wordCards(chosen, state));
    refill("compared-measures", names, () => measuresTable(chosen));
    if (columns.length)
      refill("compared-shares", [names, state.column, state.all], () => [sharesFigure(chosen, state)]);
  }
  return byId("compare-heading");
}
