// Draws the view that the address names.

import { showPage } from "#common/data.js";
import { byId, fill, make } from "#common/dom.js";
import { counted, quoted } from "#common/format.js";
import { drawAboutView } from "#report/about_view.js";
import { currentState, followAddress, setControls } from "#report/address.js";
import { drawCompareView } from "#report/compare_view.js";
import { drawGroupsView } from "#report/groups_view.js";
import { readLabels } from "#report/labels.js";
import { drawMapView } from "#report/map_view.js";
import { columns, data, kind, topics } from "#report/model.js";
import { drawTopicsView } from "#report/topics_view.js";
import { drawTrainingView } from "#report/training_view.js";

/** @type {Map<string, (state: import("#report/address.js").State) => HTMLElement>} Each returns where its links lead. */
const VIEWS = new Map([
  ["topics", drawTopicsView],
  ["compare", drawCompareView],
  ["groups", drawGroupsView],
  ["map", drawMapView],
  ["training", drawTrainingView],
  ["about", drawAboutView],
]);

function summary() {
  const { documents, passages, tokens } = data;
  const source = documents == null ? "" : ` in ${counted(documents, "document")}`;
  const parts = passages ? `, read as ${counted(passages, "passage")}` : "";
  const size = tokens == null || !data.has_sizes ? "" : `, with ${counted(tokens, "counted word")}`;
  return `${counted(topics.length, kind)}${source}${parts}${size}.`;
}

/**
 * As after a link to another page, the reader starts at the top of what is new.
 * @param {HTMLElement} heading
 */
function lead(heading) {
  heading.focus({ preventScroll: true });
  const { top, bottom } = heading.getBoundingClientRect();
  if (top >= 0 && bottom <= innerHeight / 2) return;
  scrollTo(0, 0);
  if (heading.getBoundingClientRect().bottom > innerHeight / 2) heading.scrollIntoView();
}

/** @param {boolean} isNewPlace */
function draw(isNewPlace) {
  const state = currentState();
  const view = VIEWS.has(state.view) ? state.view : "topics";
  const lacksColumn = state.column && !columns.some(({ name }) => name === state.column);
  fill(
    "notice",
    !data.has_sizes &&
      "The sizes of these topics are unknown. They are shown as equal, so shares and counts of uses mean nothing. ",
    view !== state.view && `This page has no view ${quoted(state.view)}. `,
    lacksColumn && `This page has no column ${quoted(state.column)}.`,
  );
  for (const name of VIEWS.keys()) {
    byId(`${name}-view`).hidden = name !== view;
    byId(`${name}-tab`).ariaCurrent = name === view ? "page" : null;
  }
  const focusedPart = document.activeElement?.parentElement?.closest("[id]");
  const heading = /** @type {HTMLElement} */ (VIEWS.get(view)?.(state));
  setControls(state);
  if (isNewPlace) lead(heading);
  else if (document.activeElement === document.body && focusedPart instanceof HTMLElement) {
    // The link that had the focus was drawn again. The next Tab goes on from the part that held it.
    focusedPart.tabIndex = -1;
    focusedPart.focus({ preventScroll: true });
  }
}

if (!columns.length) {
  VIEWS.delete("groups");
  byId("groups-tab").remove();
}
const slider = /** @type {HTMLTemplateElement} */ (byId("relevance-control"));
for (const place of document.querySelectorAll(".relevance-control")) place.replaceWith(slider.content.cloneNode(true));
for (const select of document.getElementsByName("column")) {
  select.append(...columns.map(({ name }) => make("option", { value: name }, name)));
}
fill("summary", summary());
readLabels();
showPage();
followAddress(draw);
draw(Boolean(currentState().topic));
