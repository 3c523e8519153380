import { make } from "#common/dom.js";
import { fixed, percent } from "#common/format.js";
import { data, kind } from "#report/model.js";

const average = data.npmi == null ? "" : ` The average here is ${fixed(data.npmi, 2)}.`;

/** @type {{ name: string, meaning: string, text: (topic: Topic) => string }[]} */
export const MEASURES = [
  {
    name: "Share",
    meaning: `How much of all the words in the collection belongs to this ${kind}.`,
    text: ({ share }) => percent(share),
  },
  {
    name: "Coherence",
    meaning: `How often its top words occur in the same documents (NPMI): 0 is chance, and 1 is always.${average}`,
    text: ({ npmi }) => fixed(npmi, 2),
  },
  {
    name: "Exclusivity",
    meaning: `How far its top words are its own: near 1, no other ${kind} uses them.`,
    text: ({ exclusivity }) => fixed(exclusivity, 2),
  },
];

/** @param {Topic} topic */
export function measuresOf(topic) {
  const items = MEASURES.filter(({ text }) => text(topic) !== "–").map(({ name, meaning, text }) =>
    make("div", {}, make("dt", {}, name, " ", make("b", {}, text(topic))), make("dd", {}, meaning)),
  );
  return make("dl", { className: "measures" }, ...items);
}
