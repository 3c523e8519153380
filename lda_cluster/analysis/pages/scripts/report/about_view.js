import { byId, make, note, refill } from "#common/dom.js";
import { whole } from "#common/format.js";
import { data } from "#report/model.js";

/** @param {string[]} sentences */
const items = (sentences) => sentences.map((sentence) => make("li", {}, sentence));

export function drawAboutView() {
  const { perplexity } = data;
  refill("methods", [], () => [
    make("p", { id: "paragraph" }, data.paragraph),
    note(
      "A token is one use of a word. A stop word, such as “the”, is one that was left out for saying little. To lemmatise is to count “taxes” as “tax”.",
    ),
    perplexity != null &&
      note(
        `On documents that training did not see, the model's perplexity is ${whole(perplexity)}: it is as unsure of each word as if it ` +
          "had to choose among that many. Lower is better, among models of the same collection.",
      ),
  ]);
  refill("citations", [], () => items(data.citations));
  refill("contents", [], () => items(data.contents));
  return byId("about-heading");
}
