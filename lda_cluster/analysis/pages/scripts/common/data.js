import { byId } from "#common/dom.js";

/** @returns {Promise<any>} What Python wrote into the page. */
export function readData() {
  const text = atob(byId("data").textContent);
  // `Uint8Array.fromBase64` would do, but readers' browsers are often older than it.
  const packed = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Call this once the page is drawn. */
export function showPage() {
  byId("title").textContent = document.title;
  byId("no-script").remove();
  document.body.removeAttribute("aria-busy");
}
