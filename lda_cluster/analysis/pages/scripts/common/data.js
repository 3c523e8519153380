import { byId } from "#common/dom.js";

/** @returns {Promise<any>} What Python wrote into the page. */
export function readData() {
  // `Uint8Array.fromBase64` would do, but many readers' browsers are older than it.
  const text = atob(byId("data").textContent);
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Call this once the page is drawn. */
export function showPage() {
  byId("title").textContent = document.title;
  byId("no-script").remove();
  document.body.removeAttribute("aria-busy");
}
