// A pad's text, in windows that load as they come near and unload when far away.
//
// A window knows its first line, and a block its line within the window, so neither is fetched again when
// lines come and go above it.

import { morphChildren } from "./morph.js";
import { fetchPage, setOptions } from "./pages.js";

const LINE_PX = 22;
const MOST_LOADED = 40;
const text = document.getElementById("document");
const loads = new WeakMap();
const near = new Set();
const observer = new IntersectionObserver(onApproach, { rootMargin: "1500px" });
let countsBack = new URLSearchParams(location.search).has("back");

// A long pad first comes with its opening windows alone.
const isPending = () => text?.hasAttribute("data-pending");
export const version = () => (isPending() ? "0" : text?.dataset.version);
const windows = () => [...text.children];
const isLoaded = (part) => "prints" in part.dataset;
const firstLine = (part) => Number(part.dataset.first);

function lineOf(element) {
  const block = element.closest("[data-at]");
  return firstLine(block.parentElement) + Number(block.dataset.at) + Number(element.dataset.line ?? 0);
}

function onApproach(entries) {
  for (const { target, isIntersecting } of entries) {
    near[isIntersecting ? "add" : "delete"](target);
    if (isIntersecting && target.isConnected) load(target);
  }
  const loaded = windows().filter(isLoaded);
  if (loaded.length <= MOST_LOADED) return;
  for (const part of loaded.filter((part) => !near.has(part) && !getSelection().containsNode(part, true))) {
    part.style.height = `${part.offsetHeight}px`;
    part.replaceChildren();
    delete part.dataset.prints;
    loads.delete(part);
  }
}

/** Resolves when the window shows the text that its key stands for. After a failure, the next call retries. */
function load(part) {
  const { key, prints = "" } = part.dataset;
  if (loads.get(part)?.key === key) return loads.get(part).done;
  const query = new URLSearchParams({ version: version(), index: windows().indexOf(part), have: prints });
  const attempt = { key };
  attempt.done = fetchPage(`${text.dataset.source}&${query}`)
    .then((page) => loads.get(part) === attempt && fill(part, page.getElementById("window")))
    .catch(() => loads.delete(part));
  loads.set(part, attempt);
  return attempt.done;
}

function fill(part, fresh) {
  morphChildren(part, [...fresh.childNodes], Number(fresh.dataset.kept));
  part.dataset.prints = fresh.dataset.prints;
  part.style.height = "";
  number(part);
}

function number(part) {
  for (const link of part.querySelectorAll(".number")) {
    const line = lineOf(link);
    link.ariaLabel = countsBack ? text.dataset.lines - line + 1 : line;
    link.href = `#L${line}`;
    link.tabIndex = -1;
  }
}

function loadWanted() {
  const all = windows();
  for (const part of all) {
    if (!isLoaded(part)) part.style.height ||= `${part.dataset.size * LINE_PX}px`;
    observer.observe(part);
  }
  // A pad of ordinary size is loaded whole, so that the browser's own Find works.
  const wanted = all.filter((part) => all.length <= MOST_LOADED / 2 || isLoaded(part) || near.has(part));
  return Promise.all(wanted.map(load));
}

/** Take over a later version, which lists only the windows after those that are unchanged. */
export async function update(fresh) {
  const [before, wasPending] = [windows(), isPending()];
  morphChildren(text, [...fresh.children], Number(fresh.dataset.kept), (part, { dataset }) => {
    Object.assign(part.dataset, dataset);
    number(part);
  });
  Object.assign(text.dataset, fresh.dataset);
  delete text.dataset.pending;
  for (const part of before.filter((part) => !part.isConnected)) {
    observer.unobserve(part);
    near.delete(part);
  }
  if (countsBack) windows().forEach(number);
  await loadWanted();
  if (wasPending) await showNamedLines();
}

/** The lines that the address names: `#L7`, `#L7-L9`, or a heading as `#its-words`. */
function namedLines() {
  const [, first, last] = location.hash.match(/^#L(\d+)(?:-L(\d+))?$/) ?? [];
  if (first) return [Number(first), Number(last ?? first)];
  const isNamed = (element) => `#${encodeURI(element.dataset.slug)}` === location.hash;
  const target = [...document.querySelectorAll("[data-slug]")].find(isNamed);
  return target ? Array(2).fill(target.hash ? Number(target.hash.slice(2)) : lineOf(target)) : [];
}

async function showNamedLines(scroll = true) {
  const [first, last] = namedLines();
  const index = windows().findLastIndex((part) => firstLine(part) <= first);
  if (index < 0 || isPending()) return;
  await Promise.all(windows().slice(Math.max(index - 1, 0), index + 2).map(load));
  for (const element of text.querySelectorAll(".named")) element.classList.remove("named");
  const placed = [...text.querySelectorAll("[data-at], [data-line]")];
  const target = placed.findLast((element) => lineOf(element) <= first);
  const following = placed.filter((element) => lineOf(element) > first && lineOf(element) <= last);
  for (const element of [target, ...following]) element?.classList.add("named");
  if (scroll) target?.scrollIntoView({ block: target.matches("h1, h2, h3, h4, h5, h6") ? "start" : "center" });
}

function topLine() {
  const isInView = (element) => element.getBoundingClientRect().bottom > 140;
  const block = [...(windows().find(isInView)?.children ?? [])].find(isInView);
  return block ? lineOf(block) : 1;
}

function markOutline() {
  const links = [...document.querySelectorAll("#outline a")];
  const line = topLine();
  const current = links.findLast((link) => Number(link.hash.slice(2)) <= line);
  for (const link of links) link.classList.toggle("current", link === current);
}

function onClick(event) {
  const link = event.target.closest("a");
  if (link?.id === "edit") link.search = windows().length > MOST_LOADED / 2 ? `line=${topLine()}` : "";
  if (link?.matches(".number")) {
    event.preventDefault();
    const ends = [lineOf(link), ...(event.shiftKey ? namedLines().slice(0, 1) : [])].sort((a, b) => a - b);
    history.replaceState(null, "", `#L${ends.join("-L")}`);
    showNamedLines(false);
  } else if (link?.href === location.href) showNamedLines();
  const toggle = event.target.closest("#count-back");
  if (toggle) {
    toggle.ariaPressed = countsBack = !countsBack;
    setOptions({ back: countsBack && "1" });
    windows().forEach(number);
  }
}

export function start() {
  for (const part of windows().filter(isLoaded)) {
    loads.set(part, { key: part.dataset.key });
    number(part);
  }
  document.getElementById("count-back")?.setAttribute("aria-pressed", countsBack);
  const wide = matchMedia("(min-width: 1200px)");
  (wide.onchange = () => document.getElementById("outline")?.toggleAttribute("open", wide.matches))();
  document.addEventListener("click", onClick);
  addEventListener("hashchange", () => showNamedLines());
  addEventListener("scroll", markOutline, { passive: true });
  loadWanted().then(() => showNamedLines());
}
