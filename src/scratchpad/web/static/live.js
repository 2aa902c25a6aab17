// Keeps the page as the server would render it now.

import { morph } from "./morph.js";
import { fetchResults, withOptions } from "./pages.js";
import * as reader from "./reader.js";

const AGEING_MS = 30_000; // Times grow old, and claims lapse, without any change to the store.
const RETRY_MS = 2000;
const page = document.getElementById("page");
const editor = document.getElementById("editor");
let wanted = false;
let running = false;

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

export async function refresh() {
  wanted = true;
  if (running || !page) return;
  running = true;
  while (wanted && !document.hidden) {
    wanted = false;
    const started = performance.now();
    await update().catch(() => setTimeout(refresh, RETRY_MS));
    // Under a steady flow of writes, a page takes no more than half the server's time.
    await pause(Math.min(performance.now() - started, 1000));
  }
  running = false;
}

async function update() {
  const asked = location.search;
  const fresh = await fetchResults(withOptions({ since: editor?.elements.version?.value ?? reader.version() }));
  const freshPage = fresh.getElementById("page");
  if (asked !== location.search) return refresh();
  // Whatever has become of the pad or the session, a draft stays on the page.
  if (!freshPage || (editor && !fresh.getElementById("editor"))) return;
  if (fresh.redirected) history.replaceState(null, "", fresh.path + location.search + location.hash);
  document.title = fresh.title;
  const text = fresh.getElementById("document");
  const hadText = document.getElementById("document");
  if (text && !hadText) return location.reload();
  morph(page, freshPage);
  if (text) await reader.update(text);
}

export function start() {
  const badge = document.getElementById("connection");
  const name = badge.dataset.stream;
  new BroadcastChannel(name).onmessage = ({ data: { cursor } }) => {
    const state = cursor ? "live" : "offline";
    if (badge.className !== state) badge.textContent = badge.dataset[(badge.className = state)];
    if (cursor && cursor !== page.dataset.cursor) refresh();
  };
  badge.worker = new (window.SharedWorker ?? Worker)(new URL("stream.js", import.meta.url), { name });
  document.addEventListener("visibilitychange", () => wanted && refresh());
  document.addEventListener("close", refresh, true);
  setInterval(refresh, AGEING_MS);
  if (document.querySelector("[data-otherwise]")) refresh();
}
