// Users' text enters the document only as text nodes and attributes, never as markup.

/** @typedef {Node | string | false | null | undefined} Child The last three are left out. */

/** @param {Child[]} children */
const present = (children) => children.filter((child) => child !== false && child != null);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "style">> & { style?: string }} properties
 * @param {Child[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties).append(...present(children));
  return element;
}

/** @param {Child[]} children */
export const note = (...children) => make("p", { className: "note" }, ...children);

/**
 * @param {string} id
 * @param {Child[]} children
 */
export const fill = (id, ...children) => byId(id).replaceChildren(...present(children));

/** @type {Map<string, string>} */
const filledFrom = new Map();

/**
 * Fill an element only when what it shows has changed, which keeps its focus and saves drawing its charts again.
 * @param {string} id
 * @param {unknown[]} inputs
 * @param {() => Child[]} build
 */
export function refill(id, inputs, build) {
  const key = JSON.stringify(inputs);
  if (filledFrom.get(id) !== key) fill(id, ...build());
  filledFrom.set(id, key);
}

/**
 * @param {Child[]} items
 * @param {string} separator
 */
export const separated = (items, separator) => present(items).flatMap((item, at) => (at ? [separator, item] : [item]));

/**
 * A table that scrolls sideways where it does not fit. Each row's first cell is its heading.
 * @param {string} name
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(name, headings, rows) {
  const head = make("tr", {}, ...headings.map((heading) => make("th", { scope: "col" }, heading)));
  const body = rows.map(([first, ...cells]) =>
    make("tr", {}, make("th", { scope: "row" }, first), ...cells.map((cell) => make("td", {}, cell))),
  );
  const frame = { className: "scroll", tabIndex: 0, role: "group", ariaLabel: name };
  return make("div", frame, make("table", {}, make("thead", {}, head), make("tbody", {}, ...body)));
}
