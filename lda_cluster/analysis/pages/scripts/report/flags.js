import { make } from "#common/dom.js";
import { link } from "#report/address.js";
import { topicLink } from "#report/labels.js";
import { kind, topicWithId } from "#report/model.js";

/** @type {Record<string, string>} */
const MEANINGS = {
  unused: "No word of the collection belongs to it.",
  tiny: "It holds so few words that it may be chance.",
  incoherent: "Its top words seldom occur in the same documents, so it may not be about one thing.",
  narrow: "Much of it comes from a single document.",
  generic: "Its words are common everywhere, so it says little about any document.",
  duplicate: `It has nearly the same words as ${kind} `,
};

/** @param {string} flag */
export const badge = (flag) => make("span", { className: "flag" }, flag);

/**
 * What each of a topic's flags means.
 * @param {Topic} topic
 */
export function flagSentences(topic) {
  const twin = topicWithId(topic.nearest);
  const both = twin && link({ view: "compare", compare: `${topic.id},${twin.id}` }, "Compare the two");
  const endOf = (/** @type {string} */ flag) => (flag === "duplicate" && twin ? [topicLink(twin), ". ", both] : []);
  return topic.flags.map((flag) => make("p", {}, badge(flag), " ", MEANINGS[flag], ...endOf(flag)));
}
