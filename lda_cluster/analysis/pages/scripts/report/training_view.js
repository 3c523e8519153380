// Whether training settled, where its time went, and how to repeat it.

import { byId, make, note, refill } from "#common/dom.js";
import { downloads } from "#common/figure.js";
import { counted, duration } from "#common/format.js";
import { COLOURS, plot } from "#common/plots.js";
import { barChart } from "#report/bars.js";
import { data } from "#report/model.js";

const { training } = data;
const MARKED_ITERATIONS = 60; // more are drawn as a line alone
const LEAST_RANGE = 0.2; // of a chart, as a share of the fit; magnified further, any tiny gain would look steep
/** @type {Record<string, string>} */
const STAGES = {
  "warm-up": "A quick first pass that finds rough topics. Its fit may jump about.",
  loosening: "Lets words move freely between topics, for a set time.",
  search: "Splits and merges topics to find their number.",
  average: "Averages a few last samples, to remove noise. Its fit need not rise.",
};
const MAIN_STAGE = "A main stage. It refines the topics until the fit has nearly stopped rising.";
/** @type {Record<string, string>} */
const PHASES = {
  compute: "Fitting documents",
  update: "Updating the model",
  prepare: "Preparing tables",
  collect: "Collecting counts",
  priors: "Updating the priors",
  open: "Opening documents",
  read: "Workers reading files",
  write: "Workers writing files",
  master_write: "The master writing files",
  master_read: "The master reading files",
  wait: "Waiting and relaying",
};

/** @param {Training["stages"][number]} stage */
function stageCard({ name, iteration, objective }) {
  /** @type {import("#common/plots.js").Plotter} */
  const plotter = ({ width, fontSize }) => {
    const mode = iteration.length > MARKED_ITERATIONS ? "lines" : "lines+markers";
    const span = iteration[iteration.length - 1] - iteration[0];
    const room = Math.max(2, Math.floor(width / (7 * fontSize)));
    const [lowest, highest] = [Math.min(...objective), Math.max(...objective)];
    const reach = 0.55 * Math.max(highest - lowest, LEAST_RANGE * Math.abs(highest));
    const range = [(lowest + highest) / 2 - reach, (lowest + highest) / 2 + reach];
    const layout = {
      xaxis: { title: { text: "Iteration" }, tickangle: 0, ...(span <= room ? { dtick: 1 } : { nticks: room }) },
      yaxis: { title: { text: "Fit" }, range, nticks: 5, exponentformat: "SI" },
      margin: { l: 7.5 * fontSize },
    };
    return {
      data: [{ x: iteration, y: objective, mode, line: { color: COLOURS[0] }, hoverinfo: "x+y" }],
      layout,
      height: 16 * fontSize,
    };
  };
  const [title, caption] = [`Fit in the ${name} stage`, STAGES[name] ?? MAIN_STAGE];
  const numbers = () => [["iteration", "objective"], ...iteration.map((number, at) => [number, objective[at]])];
  return make(
    "div",
    { className: "figure" },
    make("h4", {}, title),
    note(caption),
    plot(title, plotter),
    downloads({ title, caption, plotter, numbers }),
  );
}

function timeChart() {
  const phases = Object.entries(training.phases).sort((a, b) => b[1] - a[1]);
  const rows = phases.map(([name, value]) => ({
    label: PHASES[name] ?? name.replaceAll("_", " "),
    bars: [{ value, text: duration(value) }],
  }));
  const workers = training.workers ? ` on ${counted(training.workers, "worker")}` : "";
  return [
    note(`Training took ${counted(training.iteration, "iteration")} and ${duration(training.seconds)}${workers}.`),
    barChart(rows),
  ];
}

export function drawTrainingView() {
  const verdict =
    training.settled === null ? "" : training.settled ? "Training settled. " : "Training did not settle. ";
  byId("verdict").classList.toggle("notice", training.settled === false);
  byId("record").hidden = !training.stages.length;
  byId("settings").hidden = !data.config;
  refill("verdict", [], () => [make("b", {}, verdict), training.reason]);
  refill("stages", [], () => training.stages.map(stageCard));
  refill("time", [], timeChart);
  refill("config", [], () => [data.config]);
  refill("release", [], () => [data.release]);
  return byId("training-heading");
}
