// The page's state lives in its address, so that reloading, Back and links work.

import { make } from "#common/dom.js";

const START = {
  view: "topics",
  topic: "",
  search: "",
  sort: "",
  show: "",
  page: "",
  relevance: "1",
  column: "",
  value: "",
  order: "",
  compare: "",
  all: "",
};

/** @typedef {typeof START} State */

// Typing a word or dragging the slider is one step for Back.
const CONTINUOUS = ["search", "relevance"];
// A link that changes one of these leads to another place, as a link to another page does.
const PLACES = ["view", "topic", "value"];
// A change of the first part of the state leaves the second without meaning.
const OUTDATES = new Map([
  ["column", "value"],
  ["search", "page"],
  ["sort", "page"],
  ["show", "page"],
  ["topic", "page"],
]);
let lastChanged = "";
/** @type {(isNewPlace: boolean) => void} */
let redraw = () => {};

/** @param {string} hash */
const partsOf = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));

/** @returns {State} */
export const currentState = () => ({ ...START, ...partsOf(location.hash) });

/**
 * @param {Partial<State>} changes
 * @param {boolean} [isNewPlace]
 */
export function go(changes, isNewPlace = false) {
  const outdated = Object.keys(changes).flatMap((name) => OUTDATES.get(name) ?? []);
  const state = Object.entries({
    ...currentState(),
    ...Object.fromEntries(outdated.map((name) => [name, ""])),
    ...changes,
  });
  const own = state.filter(([name, value]) => value !== START[/** @type {keyof State} */ (name)]);
  const [hash, changed] = [new URLSearchParams(own).toString(), Object.keys(changes).join()];
  if (changed === lastChanged && CONTINUOUS.includes(changed)) history.replaceState(null, "", `#${hash}`);
  else if (hash !== location.hash.slice(1)) history.pushState(null, "", `#${hash}`);
  lastChanged = changed;
  redraw(isNewPlace);
}

/**
 * A click keeps the rest of the state. In a new tab, the link works alone.
 * @param {Partial<State>} changes
 * @param {import("#common/dom.js").Child[]} children
 */
export const link = (changes, ...children) => make("a", { href: `#${new URLSearchParams(changes)}` }, ...children);

/**
 * Follow the address, the page's links, and every control that is named after a part of the state.
 * @param {typeof redraw} draw
 */
export function followAddress(draw) {
  redraw = draw;
  addEventListener("popstate", () => {
    lastChanged = "";
    redraw(false);
  });
  for (const type of ["input", "change"]) {
    document.addEventListener(type, ({ target }) => {
      const { name, value } = /** @type {HTMLInputElement} */ (target);
      // A list of options reports a choice by "change", and the other controls report each stroke by "input".
      if (!(name in START) || target instanceof HTMLSelectElement !== (type === "change")) return;
      go({ [name]: value });
    });
  }
  document.addEventListener("click", (event) => {
    const anchor = /** @type {Element} */ (event.target).closest("a[href^='#']");
    if (!(anchor instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)
      return;
    event.preventDefault();
    const changes = partsOf(anchor.hash);
    lastChanged = "";
    go(
      changes,
      PLACES.some((name) => name in changes),
    );
  });
}

/** @param {State} state */
export function setControls(state) {
  for (const [name, value] of Object.entries(state).filter(([name]) => name in START)) {
    for (const control of /** @type {NodeListOf<HTMLInputElement>} */ (document.getElementsByName(name))) {
      if (control.value !== value) control.value = value;
      if (control instanceof HTMLSelectElement && control.selectedIndex < 0) control.selectedIndex = 0;
    }
  }
}
