// The page of a sweep: a recommended number of topics, and the scores behind it.

import { readData, showPage } from "#common/data.js";
import { byId, fill, make, note, table } from "#common/dom.js";
import { framed } from "#common/figure.js";
import { counted, fixed, listed, percent, whole } from "#common/format.js";
import { COLOURS, PALE, plot, spacedOut } from "#common/plots.js";

/** @typedef {{ key: keyof SweepScores, name: string, meaning: string, text: (value: number) => string }} Measure */

/** @type {SweepData} */
const { rows, trials, recommended, reason, weak, seed_choices: choices } = await readData();

/** @type {Measure[]} */
const MEASURES = [
  {
    key: "linked",
    name: "Linked",
    meaning: "How well a topic's top words go together in documents, up to 1. Higher is better, and this counts first.",
    text: (value) => fixed(value, 2),
  },
  {
    key: "perplexity",
    name: "Perplexity",
    meaning: "How surprised the model is by documents that it has not seen. Lower is better. The best seed counts.",
    text: (value) => fixed(value, 1),
  },
  {
    key: "flagged",
    name: "Flagged",
    meaning: "The share of topics that look like junk or like another topic. Lower is better.",
    text: (value) => percent(value, 0),
  },
  {
    key: "npmi",
    name: "Coherence",
    meaning: "How often top words occur in the same documents (NPMI), where 0 is chance. It does not enter the choice.",
    text: (value) => fixed(value, 3),
  },
  {
    key: "stability",
    name: "Stability",
    meaning: "How alike the topics of different seeds are, from 0 to 1. It does not enter the choice.",
    text: (value) => fixed(value, 2),
  },
  {
    key: "diversity",
    name: "Diversity",
    meaning: "The share of all topics' top words that are different words. It does not enter the choice.",
    text: (value) => fixed(value, 2),
  },
];
const measures = MEASURES.filter(({ key }) => rows.some((row) => row[key] != null));

/**
 * The lowest and highest score of the seeds.
 * @param {SweepScores} row
 * @param {keyof SweepScores} key
 */
function spreadOf(row, key) {
  const scores = trials.filter(({ topics }) => topics === row.topics).flatMap((trial) => trial[key] ?? []);
  return scores.length > 1 ? [Math.min(...scores), Math.max(...scores)] : [];
}

/**
 * @param {Measure} measure
 * @returns {import("#common/plots.js").Plotter}
 */
function plotterOf({ key, name }) {
  /** @param {SweepScores[]} records */
  const points = (records) => ({
    x: records.map(({ topics }) => topics),
    y: records.map((one) => one[key]),
    hoverinfo: "x+y",
  });
  const spreads = rows.map((row) => spreadOf(row, key));
  const x = rows.map(({ topics }) => topics);
  const band = {
    x: [...x, ...x.toReversed()],
    y: [...spreads.map(([low]) => low), ...spreads.toReversed().map(([, high]) => high)],
  };
  const data = [
    { ...band, mode: "none", fill: "toself", fillcolor: `${PALE}99`, hoverinfo: "skip" },
    { ...points(rows), mode: "lines", line: { color: COLOURS[0] } },
    { ...points(key === "stability" ? rows : trials), mode: "markers", marker: { color: COLOURS[0], size: 6 } },
    {
      ...points(rows.filter(({ topics }) => topics === recommended)),
      mode: "markers",
      marker: { color: COLOURS[1], size: 14, symbol: "circle-open", line: { width: 2 } },
    },
  ];
  return ({ width, fontSize }) => {
    const scale = (0.8 * (width - 8 * fontSize)) / Math.log(x[x.length - 1] / x[0]);
    const tickvals = spacedOut(
      x.map((topics) => scale * Math.log(topics)),
      x.map(whole),
      fontSize,
    ).map((at) => x[at]);
    const xaxis = { type: "log", tickvals, ticktext: tickvals.map(whole), tickangle: 0, title: { text: "Topics" } };
    const yaxis = {
      title: { text: name },
      nticks: 6,
      rangemode: key === "perplexity" ? "normal" : "tozero",
      ...(key === "flagged" && { tickformat: ".0%" }),
    };
    return { data, layout: { xaxis, yaxis }, height: 19 * fontSize };
  };
}

/** @param {Measure} measure */
function card(measure) {
  const { key, name, meaning } = measure;
  const scored = key === "stability" ? rows.map((row) => ({ ...row, seed: null })) : trials;
  const figure = {
    title: `${name} by the number of topics`,
    caption: meaning,
    plotter: plotterOf(measure),
    numbers: () => [["topics", "seed", key], ...scored.map((one) => [one.topics, one.seed, one[key]])],
  };
  const chart = plot(`${figure.title}. The table above has the numbers.`, figure.plotter);
  return make("section", { className: "card", id: key }, make("h3", {}, name), framed(figure, chart));
}

function scoreTable() {
  /** @type {(row: SweepScores, measure: Measure) => Node | string} */
  const cell = (row, { key, text }) => {
    const [value, spread] = [row[key], spreadOf(row, key).map(text).join(" to ")];
    return value == null
      ? "–"
      : make("span", { className: "score" }, make("span", {}, text(value)), make("small", {}, spread));
  };
  const lines = rows.map((row) => [
    whole(row.topics) + (row.topics === recommended ? " (recommended)" : ""),
    whole(row.used),
    ...measures.map((measure) => cell(row, measure)),
    row.best_run,
  ]);
  const scores = table("Scores", ["Topics", "Used", ...measures.map(({ name }) => name), "Best run"], lines);
  scores.querySelectorAll("tbody tr")[rows.findIndex(({ topics }) => topics === recommended)].className = "chosen";
  return scores;
}

fill("recommended", `Recommended: ${counted(recommended, "topic")}${weak ? " (a weak choice)" : ""}`);
fill("reason", reason);
byId("reason").classList.toggle("notice", weak);
const alone =
  new Set(choices).size > 1
    ? `they would choose ${listed(choices.map(whole))}`
    : `each would choose ${whole(choices[0])}`;
fill(
  "seeds",
  choices.length > 1 &&
    note(
      `Each number was trained ${choices.length} times, from different random starts, or seeds. Judged alone, ${alone}.`,
    ),
);
fill("scores", scoreTable(), ...measures.map(({ name, meaning }) => note(make("b", {}, `${name}. `), meaning)));
fill("charts", ...measures.map(card));
showPage();
