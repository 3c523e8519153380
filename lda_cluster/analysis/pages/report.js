"use strict";

const { topics, vocabulary, facets, training } = data;
const LABELLED_CIRCLES = 120;
const LISTED_TOPICS = 1000;
const SHOWN_CATEGORIES = 12;
const SHARE_AXIS = { type: "linear", tickformat: ".2~%", rangemode: "tozero", nticks: 6 };
const FLAGS = {
  unused: "It holds no tokens.",
  tiny: "It holds very few tokens.",
  incoherent: "Too few of its top words are used together.",
  narrow: "Much of it comes from a single document.",
  generic: "Its words are much like those of the whole corpus.",
  duplicate: "Another topic is nearly the same.",
};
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

const topicOfId = new Map(topics.map((topic) => [topic.id, topic]));
const mapped = topics.filter((topic) => topic.place).sort((a, b) => b.share - a.share);
const spellings = vocabulary.spellings;
const narrow = matchMedia("(max-width: 860px)");
// `scores` has the topics that the search found, and `hits` its words. With no `key`, the best match comes first.
const state = { topic: null, key: "share", descending: true, scores: null, hits: new Set(), map: {} };

const topWords = (topic, count) => topic.words.slice(0, count).map((word) => vocabulary.spellings[word]).join(", ");
const nameOf = (topic, count) => topic.label || topWords(topic, count) || "(unused)";
const flagsOf = (topic) => topic.flags.map((flag) => make("span", { className: "flag", title: FLAGS[flag] }, flag));

function makeRow(topic) {
  const label = topic.label ? [make("b", {}, topic.label)] : [];
  const row = make(
    "tr",
    { tabIndex: 0, onclick: () => choose(topic), onkeydown: (event) => event.key === "Enter" && choose(topic) },
    make("td", { className: "number" }, String(topic.id)),
    make("td", { className: "name" }, ...flagsOf(topic), ...label, topWords(topic, 8)),
    make("td", { className: "number" }, percent(topic.share)),
    make("td", { className: "number wide" }, fixed(topic.npmi, 2)),
  );
  row.dataset.id = topic.id;
  return row;
}

function drawList() {
  const { key, descending, scores } = state;
  const value = (topic) => (key === "name" ? nameOf(topic, 3) : key ? (topic[key] ?? -2) : scores.get(topic));
  const compare = (a, b) => (key === "name" ? value(a).localeCompare(value(b)) : value(a) - value(b));
  const shown = scores ? [...scores.keys()] : [...topics];
  shown.sort((a, b) => (descending ? compare(b, a) : compare(a, b)));
  const listed = shown.slice(0, LISTED_TOPICS);
  byId("list").replaceChildren(...listed.map((topic) => topic.row));
  byId("list-frame").scrollTop = 0;
  byId("found").textContent = listed.length < topics.length ? `${whole(listed.length)} of ${whole(topics.length)}` : "";
  for (const heading of document.querySelectorAll("th[data-key]")) {
    heading.ariaSort = heading.dataset.key === key ? (descending ? "descending" : "ascending") : null;
  }
  return shown;
}

function sortBy(key) {
  state.descending = key === state.key ? !state.descending : key === "share" || key === "npmi";
  state.key = key;
  drawList();
}

const wordsWhere = (test) => new Set([...spellings.keys()].filter(test));

/** The words that are this one, in these capitals or else in any. A hyphen is as good as an underscore. */
function wordsSpelled(typed) {
  const same = (fold) => {
    const plain = (text) => fold(text).replaceAll("-", "_");
    return wordsWhere((word) => [spellings[word], vocabulary.terms[word]].some((one) => plain(one) === plain(typed)));
  };
  const exact = same((text) => text);
  return exact.size ? exact : same((text) => text.toLowerCase());
}

/** The words that are this one, or else those that start like it or that it may be an inflection of. */
function wordsLike(typed) {
  const [exact, part] = [wordsSpelled(typed), typed.toLowerCase()];
  if (exact.size) return exact;
  const isStem = (term) =>
    term.length > 3 && part.length <= term.length + 4 && part.startsWith(term.replace(/[ey]$/, ""));
  const startsLike = (spelling) => `_${spelling.toLowerCase()}`.includes(`_${part}`);
  return wordsWhere((word) => startsLike(spellings[word]) || isStem(vocabulary.terms[word]));
}

/** What was typed, cut at spaces and commas, but not inside a word such as `hepatitis_b`. */
function searchedParts() {
  const parts = [];
  for (const part of byId("search").value.split(/[\s,]+/).filter(Boolean)) {
    const joined = `${parts.at(-1)}_${part}`;
    if (parts.length && wordsSpelled(joined).size) parts[parts.length - 1] = joined;
    else parts.push(part);
  }
  return parts;
}

function search() {
  const parts = searchedParts();
  const wanted = parts.map(wordsLike);
  const isNamed = (topic, part) =>
    String(topic.id) === part || topic.label?.toLowerCase().includes(part.toLowerCase());
  const lacking = parts.filter((part, index) => !wanted[index].size && !topics.some((topic) => isNamed(topic, part)));
  byId("lacking").textContent = `No topic has ${lacking.map((part) => `“${part}”`).join(" or ")} among its top words.`;
  byId("lacking").hidden = !lacking.length;
  const score = (topic) =>
    wanted.reduce((product, words, index) => {
      const mass = topic.words.reduce((sum, word, at) => sum + words.has(word) * topic.probabilities[at], 0);
      return product * (isNamed(topic, parts[index]) ? 2 : mass);
    }, 1);
  state.hits = new Set(wanted.flatMap((words) => [...words]));
  state.scores = parts.length ? new Map(topics.map((one) => [one, score(one)]).filter(([, found]) => found)) : null;
  Object.assign(state, { key: parts.length ? null : "share", descending: true });
  const [best] = drawList();
  showTopic((parts.length && best) || state.topic);
}

/** Circles in pixels, nudged apart where they overlap, and kept inside the frame. */
function placeCircles(width, height) {
  const scale = Math.min(Math.sqrt(0.09 * width * height), 36 / Math.sqrt(mapped[0]?.share));
  const circles = mapped.map(({ place: [x, y], share }) => ({
    x: 0.46 * x * width,
    y: 0.46 * y * height,
    radius: Math.max(2.5, scale * Math.sqrt(share)),
  }));
  const within = (value, room) => Math.max(-room, Math.min(room, value));
  for (let round = 0; round < Math.min(60, 10000 / circles.length); round++) {
    for (const [index, a] of circles.entries()) {
      for (let other = 0; other < index; other++) {
        const b = circles[other];
        const dx = a.x - b.x || 0.01;
        const dy = a.y - b.y;
        const gap = a.radius + b.radius + 1;
        if (dx * dx + dy * dy >= gap * gap) continue;
        const push = (gap / Math.hypot(dx, dy) - 1) / 2;
        [a.x, a.y, b.x, b.y] = [a.x + push * dx, a.y + push * dy, b.x - push * dx, b.y - push * dy];
      }
      [a.x, a.y] = [within(a.x, width / 2 - a.radius - 3), within(a.y, height / 2 - a.radius - 3)];
    }
  }
  return { width, height, circles };
}

function drawMap() {
  const { clientWidth: width, clientHeight: height } = byId("map");
  if (width !== state.map.width || height !== state.map.height) state.map = placeCircles(width, height);
  const { circles } = state.map;
  const ink = colour("ink");
  const faded = (topic) => state.scores && !state.scores.has(topic);
  const fill = (topic) => (topic === state.topic ? "#f09a52" : faded(topic) ? "#edf0f3" : "#a9c8e6");
  const trace = {
    x: circles.map(({ x }) => x),
    y: circles.map(({ y }) => y),
    mode: mapped.length <= LABELLED_CIRCLES ? "markers+text" : "markers",
    text: mapped.map((topic) => String(topic.id)),
    textfont: { size: mapped.length > 30 ? 10 : 12, color: mapped.map((topic) => (faded(topic) ? "#aab3bd" : ink)) },
    hovertext: mapped.map((topic) => `${topic.id} · ${chartText(nameOf(topic, 5))}`),
    hoverinfo: "text",
    cliponaxis: false,
    marker: {
      size: circles.map(({ radius }, index) => Math.max(2 * radius, mapped[index] === state.topic ? 13 : 0)),
      color: mapped.map(fill),
      opacity: 0.85,
      line: { width: 1, color: mapped.map((topic) => (topic === state.topic ? colour("chosen") : "white")) },
    },
  };
  const axis = (length) => ({ visible: false, range: [-length / 2, length / 2] });
  return chart("map", [trace], { xaxis: axis(width), yaxis: axis(height), margin: { l: 0, r: 0, t: 0, b: 0 } });
}

function drawWords() {
  const { topic } = state;
  const weight = Number(byId("relevance").value);
  const entries = topic.words.map((word, index) => {
    const [inTopic, overall] = [topic.probabilities[index], vocabulary.probabilities[word]];
    const own = Math.min(overall, inTopic * topic.share);
    return { word, inTopic, overall, own, relevance: Math.log(inTopic) - (1 - weight) * Math.log(overall) };
  });
  const shown = entries.sort((a, b) => b.relevance - a.relevance).slice(0, data.shownWords);
  // A word that is common everywhere would otherwise shrink every dark bar to nothing.
  const longest = (name) => Math.max(...shown.map((entry) => entry[name]));
  const full = Math.min(longest("overall"), 1.5 * longest("own"));
  const bar = (value) => make("span", { style: `width: ${Math.min(100, (100 * value) / full)}%` });
  const item = ({ word, inTopic, overall, own }) => {
    const spelling = vocabulary.spellings[word];
    const onclick = () => {
      byId("search").value = spelling;
      search();
    };
    return make(
      "li",
      { title: `${spelling}: ${percent(inTopic)} of this topic, which has ${percent(own / overall, 0)} of its uses` },
      make("button", { className: state.hits.has(word) ? "hit" : "", onclick }, spelling),
      make("div", { className: "bars" }, bar(overall), bar(own)),
      make("span", { className: "note number" }, percent(inTopic)),
    );
  };
  byId("words").replaceChildren(...shown.map(item));
  byId("relevance-value").value = weight.toFixed(1);
}

function periodChart(points) {
  const years = !points[0].label.includes("-");
  const middle = (label) => (Number(label.split("–")[0]) + Number(label.split("–").at(-1))) / 2;
  const x = points.map(({ label }) => (years ? middle(label) : label));
  const most = Math.max(...points.map(({ size }) => size));
  const sizes = points.map(({ size }) => 4 + 6 * Math.sqrt(size / most));
  const marker = { color: colour("accent"), opacity: 1, size: sizes };
  const ticks = years && x.at(-1) - x[0] < 6 ? { dtick: 1 } : { nticks: 6 };
  return {
    trace: { x, y: points.map(({ share }) => share), mode: "lines+markers", marker, line: { width: 1.5 } },
    xaxis: { type: years ? "linear" : "date", tickformat: years ? "d" : "", showgrid: false, ...ticks },
    yaxis: SHARE_AXIS,
    mean: { xref: "paper", x0: 0, x1: 1, y0: state.topic.share, y1: state.topic.share },
  };
}

function categoryChart(points) {
  const y = [...points.keys()];
  const room = Math.floor(byId("facet-chart").clientWidth / 13);
  const ticktext = points.map(({ label }) => `${chartText(label, room)} `);
  const style = { marker: { color: colour("accent") }, width: 0.04 * y.length + 0.2 };
  return {
    trace: { type: "bar", orientation: "h", x: points.map(({ share }) => share), y, ...style },
    xaxis: { ...SHARE_AXIS, nticks: 4, tickangle: 0 },
    yaxis: { type: "linear", tickvals: y, ticktext, showgrid: false, range: [y.length - 0.5, -0.5] },
    mean: { yref: "paper", y0: 0, y1: 1, x0: state.topic.share, x1: state.topic.share },
  };
}

/** Which documents the chart does not count. */
function leftOut({ kind, labels, withoutValue, withRareValues }) {
  const total = data.sampled ? `${whole(data.sampled)} sampled` : whole(data.documents);
  const verb = (count) => (count === 1 ? "has" : "have");
  const value = kind === "date" ? "date" : "value";
  const sentences = [];
  if (withoutValue) sentences.push(`${whole(withoutValue)} of ${total} documents ${verb(withoutValue)} no ${value}.`);
  if (withRareValues) {
    sentences.push(`${whole(withRareValues)} ${verb(withRareValues)} none of the ${labels.length} commonest values.`);
  }
  return sentences.join(" ");
}

function drawFacet() {
  const facet = facets[byId("facet").selectedIndex];
  if (!facet) return;
  byId("left-out").textContent = leftOut(facet);
  const shares = facet.shares[state.topic.index];
  let points = facet.labels.map((label, index) => ({ label, share: shares[index], size: facet.documents[index] }));
  if (facet.kind !== "date") points = points.sort((a, b) => b.share - a.share).slice(0, SHOWN_CATEGORIES);
  const { trace, mean, ...axes } = (facet.kind === "date" ? periodChart : categoryChart)(points);
  const describe = ({ label, share, size }) => `${chartText(label)}<br>${percent(share)} in ${whole(size)} documents`;
  const shapes = [{ type: "line", line: { color: colour("chosen"), width: 1.5, dash: "dot" }, ...mean }];
  const hover = { hovertext: points.map(describe), hoverinfo: "text", cliponaxis: false };
  chart("facet-chart", [{ ...trace, ...hover }], { ...axes, shapes });
}

function drawDocuments() {
  const item = ([id, proportion, excerpt]) => {
    const cut = [...excerpt].length >= data.excerptLength ? `${excerpt.replace(/\.?\s+\S{0,20}$/, "")}…` : excerpt;
    const text = cut.trim().replace(/(?<![.?!:,\s])\s*\n\s*(?=\p{Lu})/u, ". "); // a title runs into its abstract
    const body = make("div", {}, make("p", {}, text), make("p", { className: "note" }, id));
    return make("li", {}, make("b", {}, percent(proportion, 0)), body);
  };
  byId("documents").replaceChildren(...state.topic.documents.map(item));
  byId("documents-card").hidden = !state.topic.documents.length;
}

function showTopic(topic) {
  state.topic?.row.classList.remove("chosen");
  topic.row.classList.add("chosen");
  state.topic = topic;
  byId("name").textContent = `Topic ${topic.id}: ${nameOf(topic, 4)}`;
  const facts = [`${percent(topic.share)} of the corpus`, `${whole(topic.tokens)} tokens`];
  facts.push(`coherence ${fixed(topic.npmi, 2)}`, `exclusivity ${fixed(topic.exclusivity, 2)}`);
  byId("facts").replaceChildren(...flagsOf(topic), facts.join(" · "));
  const link = (other) => make("button", { onclick: () => choose(other) }, `${other.id} ${nameOf(other, 2)}`);
  const similar = topic.similar.map((id) => link(topicOfId.get(id)));
  byId("similar").replaceChildren(...(similar.length ? ["Similar", ...similar] : []));
  drawWords();
  drawDocuments();
  drawFacet();
  return drawMap();
}

/** Show a topic that the reader picked, and keep it in the address, so that it can be pointed at. */
function choose(topic) {
  history.replaceState(null, "", `#topic=${topic.id}`);
  showTopic(topic);
  revealRow();
  if (narrow.matches) byId("detail").scrollIntoView();
}

function revealRow() {
  const [frame, row] = [byId("list-frame"), state.topic.row];
  const above = row.offsetTop - frame.scrollTop;
  if (row.isConnected && (above < row.offsetHeight || above + row.offsetHeight > frame.clientHeight)) {
    frame.scrollTop = row.offsetTop - frame.clientHeight / 2;
  }
}

function duration(seconds) {
  if (seconds >= 7200) return `${fixed(seconds / 3600, 1)} h`;
  if (seconds >= 120) return `${fixed(seconds / 60, 1)} min`;
  return seconds >= 1 ? `${fixed(seconds, 1)} s` : `${whole(1000 * seconds)} ms`;
}

function drawTraining() {
  // A warm-up and a sampler have different objectives, so each stage gets its own scale.
  const frames = training.stages.map(() => make("div", { className: "chart" }));
  const panels = training.stages.map(({ name }, index) => make("div", {}, make("h4", {}, name), frames[index]));
  byId("convergence").replaceChildren(...panels);
  for (const [index, { iteration, objective }] of training.stages.entries()) {
    const mode = iteration.length > 60 ? "lines" : "lines+markers";
    const trace = { x: iteration, y: objective, mode, line: { color: colour("accent") }, hoverinfo: "x+y" };
    const xaxis = { title: { text: "Iteration" }, ...(iteration.length < 9 ? { dtick: 1 } : {}) };
    chart(frames[index], [trace], { xaxis });
  }

  const phases = Object.entries(training.phases).sort((a, b) => a[1] - b[1]);
  const trace = {
    type: "bar",
    orientation: "h",
    x: phases.map(([, seconds]) => seconds),
    y: phases.map(([name]) => `${PHASES[name] ?? name.replaceAll("_", " ")} `),
    text: phases.map(([, seconds]) => duration(seconds)),
    textposition: "auto",
    hoverinfo: "none",
    marker: { color: colour("accent") },
  };
  chart("time", [trace], { xaxis: { title: { text: "Seconds" } }, yaxis: { showgrid: false }, bargap: 0.35 });

  const { model: written, result: returned } = training.bytes;
  const where = training.workers ? ` on ${whole(training.workers)} worker${training.workers > 1 ? "s" : ""}` : "";
  const megabytes = (bytes) => `${fixed(bytes / 1e6, 1)} MB`;
  const files = written ? ` Files: ${megabytes(written)} of models, ${megabytes(returned)} of results.` : "";
  const total = `${whole(training.iteration)} iterations in ${duration(training.seconds)}`;
  byId("time-note").textContent = `${total}${where}.${files}`;
  byId("settings").textContent = Object.entries(training.settings).map((entry) => entry.join(" ")).join(" · ");
}

function showView(view) {
  for (const name of ["topics", "training"]) {
    byId(`${name}-view`).hidden = name !== view;
    byId(`${name}-tab`).ariaPressed = name === view;
  }
  if (view === "topics") showTopic(state.topic);
  else if (!byId("time").data) drawTraining();
  dispatchEvent(new Event("resize")); // the window may have changed while these charts were hidden
}

function summary() {
  const totals = { topics: topics.length, documents: data.documents, tokens: data.tokens, words: data.words };
  const known = Object.entries(totals).filter(([, total]) => total != null);
  const parts = known.map(([name, total]) => `${whole(total)} ${name}`);
  if (data.npmi != null) parts.push(`coherence ${fixed(data.npmi, 3)}`);
  if (data.perplexity) parts.push(`held-out perplexity ${whole(data.perplexity)}`);
  return parts.join(" · ");
}

async function start() {
  topics.forEach((topic, index) => Object.assign(topic, { index, row: makeRow(topic) }));
  byId("summary").textContent = summary();
  const partial = topics.some((topic) => !topic.place && topic.words.length);
  const which = partial ? `The ${whole(mapped.length)} largest. ` : "";
  byId("map-note").textContent = `${which}Similar topics lie close; area is share.`;
  if (data.sampled) byId("sampled").textContent = `These and the shares come from a sample of ${whole(data.sampled)}.`;
  byId("facet").append(...facets.map((facet) => make("option", {}, facet.name)));
  byId("facet-card").hidden = !facets.length;

  byId("search").oninput = search;
  byId("relevance").oninput = drawWords;
  byId("facet").onchange = drawFacet;
  byId("back").onclick = () => byId("list-card").scrollIntoView();
  byId("topics-tab").onclick = () => showView("topics");
  byId("training-tab").onclick = () => showView("training");
  for (const heading of document.querySelectorAll("th[data-key]")) heading.onclick = () => sortBy(heading.dataset.key);

  const [largest] = drawList();
  const addressed = () => topicOfId.get(Number(/topic=(\d+)/.exec(location.hash)?.[1])) ?? largest;
  onresize = () => byId("topics-view").hidden || drawMap();
  onhashchange = () => choose(addressed());
  const map = await showTopic(addressed());
  map.on("plotly_click", ({ points }) => choose(mapped[points[0].pointIndex]));
  revealRow();
}

start();
