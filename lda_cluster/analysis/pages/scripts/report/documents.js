import { make, note, separated } from "#common/dom.js";
import { saveTable } from "#common/files.js";
import { counted, percent } from "#common/format.js";
import { fullName } from "#report/labels.js";
import { data, kind } from "#report/model.js";

const UNIT = data.passages ? "passage" : "document";

/** @param {string} doi */
const doiLink = (doi) => {
  const href = `https://doi.org/${doi.split("/").map(encodeURIComponent).join("/")}`;
  return make("a", { href, target: "_blank", rel: "noreferrer" }, `doi:${doi}`);
};

/** @param {BestDocument} best */
function item({ id, passage, proportion, excerpt, title, doi, details }) {
  const source = make("span", { className: "source" }, passage ? `passage ${passage} of ${id}` : `document ${id}`);
  const facts = [...details.map(([column, cell]) => `${column}: ${cell}`), doi ? doiLink(doi) : null, source];
  const text = [title && make("h4", { dir: "auto" }, title), excerpt && make("p", { dir: "auto" }, excerpt)];
  return make(
    "li",
    {},
    make("b", {}, percent(proportion, 0)),
    make("div", {}, ...text, note(...separated(facts, " · "))),
  );
}

/**
 * @param {Topic} topic
 * @param {BestDocument[]} best
 */
function save(topic, best) {
  const columns = [...new Set(best.flatMap(({ details }) => details.map(([column]) => column)))];
  const rows = best.map(({ id, passage, proportion, title, doi, excerpt, details }) => {
    const cells = new Map(details);
    return [
      passage ? `${id}#${passage}` : id,
      proportion,
      title,
      doi,
      excerpt,
      ...columns.map((name) => cells.get(name)),
    ];
  });
  saveTable(`Best ${UNIT}s of ${kind} ${fullName(topic)}`, [
    ["id", "share", "title", "doi", "excerpt", ...columns],
    ...rows,
  ]);
}

/** @param {Topic} topic */
export function bestDocuments(topic) {
  const best = data.best[topic.index];
  const heading = make("h3", {}, `${data.passages ? "Passages" : "Documents"} that are most about it`);
  if (!best.length) return [heading, note(`No ${UNIT} has much of this ${kind}.`)];
  const sample = data.sampled ? ` They are the best in a random sample of ${counted(data.sampled, "document")}.` : "";
  const button = make("button", { type: "button", onclick: () => save(topic, best) }, "CSV");
  return [
    heading,
    note(`The percentage is how much of the ${UNIT} belongs to this ${kind}. Only its start is shown.${sample}`),
    make("ol", { className: "documents" }, ...best.map(item)),
    make("div", { className: "downloads" }, "Download the list", button),
  ];
}
