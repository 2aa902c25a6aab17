// Keeps the page as the server would render it now.

import { morph } from "./morph.js";
import { fetchResults, withOptions } from "./pages.js";
import * as reader from "./reader.js";

const AGEING_MS = 30_000; // Times grow old, and claims lapse, without any change to the store.
const RETRY_MS = 2000;
const page = document.getElementById("page");
const editor = document.getElementById("editor");
const badge = document.getElementById("connection");
const tabs = badge && new BroadcastChannel(badge.dataset.stream);
let wanted = false;
let running = false;

export const user = page?.dataset.user;
export const tellOtherTabs = () => tabs?.postMessage({ cursor: null });

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

export async function refresh() {
  wanted = true;
  if (running || !page) return;
  running = true;
  // A form that is being sent may take away what this address names.
  while (wanted && !document.hidden && !document.querySelector("form[aria-busy]")) {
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
  const isSameUser = freshPage?.dataset.user === user;
  // Whatever has become of the pad or the session, a draft stays on the page.
  if (editor && !(isSameUser && fresh.getElementById("editor"))) return;
  if (!isSameUser) return (freshPage || fresh.querySelector("[action='/sign-in']")) && location.reload();
  if (fresh.redirected) history.replaceState(null, "", fresh.path + location.search + location.hash);
  document.title = fresh.title;
  const text = fresh.getElementById("document");
  if (text && text.dataset.of !== document.getElementById("document")?.dataset.of) return location.reload();
  morph(page, freshPage);
  if (text) await reader.update(text);
}

export function start() {
  tabs.onmessage = ({ data: { cursor } }) => {
    const state = cursor ? "live" : "offline";
    const hasChanged = badge.className !== state;
    if (hasChanged) badge.textContent = badge.dataset[(badge.className = state)];
    // A user's stream also ends when the session does.
    if (cursor ? cursor !== page.dataset.cursor : hasChanged && page.querySelector(".account")) refresh();
  };
  badge.worker = new (window.SharedWorker ?? Worker)(new URL("stream.js", import.meta.url), { name: tabs.name });
  document.addEventListener("visibilitychange", () => wanted && refresh());
  document.addEventListener("close", refresh, true);
  setInterval(refresh, AGEING_MS);
  if (document.querySelector("[data-pending]")) refresh();
}
