// Topics as circles, with similar ones close together.

import { byId, refill } from "#common/dom.js";
import { framed } from "#common/figure.js";
import { percent, whole } from "#common/format.js";
import { COLOURS, LINE_HEIGHT, PALE, plot, plotText, textWidth } from "#common/plots.js";
import { go } from "#report/address.js";
import { editedTopics, fullName, labelOf, showing } from "#report/labels.js";
import { kind, topics, topWords } from "#report/model.js";

/** @typedef {{ x: number, y: number, radius: number }} Circle In pixels from the middle. */

const COVERED_SHARE = 0.14; // of the map, by all circles together
const LARGEST_RADIUS = 0.09; // as a share of the map's height
const SMALLEST_RADIUS = 2; // pixels
const GAP = 2; // pixels between circles
const ROUNDS = 20; // of pushing circles apart, after which few still touch
const MOST_LABELS = 150;
const MOST_LINES = 3;
const mapped = topics.filter(({ place }) => place).sort((a, b) => b.share - a.share);

/**
 * @param {number} width
 * @param {number} height
 * @returns {Circle[]}
 */
function placeCircles(width, height) {
  const scale = Math.min(
    Math.sqrt((COVERED_SHARE * width * height) / Math.PI),
    (LARGEST_RADIUS * height) / Math.sqrt(mapped[0].share),
  );
  const circles = mapped.map(({ place, share }) => ({
    x: 0.42 * width * (place?.[0] ?? 0),
    y: 0.44 * height * (place?.[1] ?? 0),
    radius: Math.max(SMALLEST_RADIUS, scale * Math.sqrt(share)),
  }));
  /** @type {(value: number, room: number) => number} */
  const within = (value, room) => Math.max(-room, Math.min(room, value));
  const widest = 2 * circles[0].radius + GAP;
  for (let round = 0; round < ROUNDS; round++) {
    // In order from left to right, a circle can touch only the few before it.
    const across = circles.toSorted((a, b) => a.x - b.x);
    for (const [index, circle] of across.entries()) {
      for (let other = index - 1; other >= 0 && circle.x - across[other].x < widest; other--)
        pushApart(circle, across[other]);
      circle.x = within(circle.x, width / 2 - circle.radius - GAP);
      circle.y = within(circle.y, height / 2 - circle.radius - GAP);
    }
  }
  return circles;
}

/**
 * @param {Circle} a
 * @param {Circle} b
 */
function pushApart(a, b) {
  const dx = a.x - b.x || 0.01;
  const dy = a.y - b.y;
  const gap = a.radius + b.radius + GAP;
  if (dx * dx + dy * dy >= gap * gap) return;
  const push = (gap / Math.hypot(dx, dy) - 1) / 2;
  [a.x, a.y, b.x, b.y] = [a.x + push * dx, a.y + push * dy, b.x - push * dx, b.y - push * dy];
}

/**
 * The ways to label a circle, the fullest first. Only a large one has room for several lines.
 * @param {Topic} topic
 * @param {number} lines
 */
function labelsOf(topic, lines) {
  const [first, ...others] = labelOf(topic)
    ? [labelOf(topic)]
    : topWords(topic, Math.min(lines, MOST_LINES)).split(", ");
  return [[`${topic.id} ${first}`, ...others], [`${topic.id} ${first}`], [String(topic.id)]];
}

/**
 * Each of the largest topics gets the fullest label that covers no other.
 * @param {Circle[]} circles
 * @param {import("#common/plots.js").Room} room
 */
function placeLabels(circles, { width, fontSize }) {
  /** @type {{ x: number, y: number, across: number, down: number, lines: string[] }[]} From the middle to each edge. */
  const placed = [];
  const line = LINE_HEIGHT * fontSize;
  for (const [at, topic] of mapped.slice(0, MOST_LABELS).entries()) {
    const { x, y, radius } = circles[at];
    const labels = labelsOf(topic, Math.max(1, Math.floor((1.6 * radius) / line))).map((lines) => {
      const across = Math.max(...lines.map((text) => textWidth(text, fontSize))) / 2 + 3;
      return { x, y, across, down: (lines.length * line) / 2, lines };
    });
    const free = labels.find(
      ({ across, down }) =>
        Math.abs(x) + across < width / 2 &&
        placed.every(
          (other) => Math.abs(other.x - x) > other.across + across || Math.abs(other.y - y) > other.down + down,
        ),
    );
    if (free) placed.push(free);
  }
  return placed;
}

/** @type {import("#common/plots.js").Plotter} */
function mapPlotter(room) {
  const [width, height] = [room.width, Math.min(1.3 * room.width, Math.max(0.55 * room.width, 36 * room.fontSize))];
  const circles = placeCircles(width, height);
  const labels = placeLabels(circles, room);
  /** @param {{ x: number, y: number }[]} points */
  const places = (points) => ({ x: points.map(({ x }) => x), y: points.map(({ y }) => y) });
  const marker = {
    size: circles.map(({ radius }) => 2 * radius),
    color: PALE,
    opacity: 1,
    line: { width: 0.5, color: COLOURS[0] },
  };
  const hovertext = mapped.map((topic) => plotText(`${fullName(topic)} (${percent(topic.share)})`));
  const data = [
    { ...places(circles), mode: "markers", marker, hovertext, hoverinfo: "text" },
    {
      ...places(labels),
      mode: "text",
      text: labels.map(({ lines }) => lines.map(plotText).join("<br>")),
      hoverinfo: "skip",
    },
  ];
  const axis = (/** @type {number} */ length) => ({ visible: false, range: [-length / 2, length / 2] });
  return { data, layout: { xaxis: axis(width), yaxis: axis(height), margin: { l: 0, r: 0, t: 0, b: 0 } }, height };
}

export function drawMapView() {
  const part = topics.some(({ place, words }) => !place && words.rows.length)
    ? ` Only the ${whole(mapped.length)} largest are drawn.`
    : "";
  const figure = {
    title: `Map of the ${kind}s`,
    caption:
      `Each circle is a ${kind}, and its area is its share of the collection. Circles that lie close together have ` +
      `similar words. Long distances and directions mean nothing.${part}`,
    plotter: mapPlotter,
    numbers: () => [
      [kind, "label", "share", "x", "y"],
      ...mapped.map((topic) => [topic.id, labelOf(topic), topic.share, ...(topic.place ?? [])]),
    ],
  };
  const open = (/** @type {number} */ at) => go(showing(mapped[at]), true);
  refill("map", editedTopics().map(fullName), () => [
    mapped.length > 0 &&
      framed(figure, plot(`${figure.title}. Each ${kind}'s own page names those that are similar.`, mapPlotter, open)),
  ]);
  return byId("map-heading");
}
