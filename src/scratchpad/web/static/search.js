// Search as you type: in place on the search page, and under the box on any other.

import { refresh } from "./live.js";
import { fetchResults, setOptions } from "./pages.js";

const TYPING_MS = 90;

export function start(box) {
  const panel = document.getElementById("suggestions");
  const onSearchPage = location.pathname === "/search";
  let timer, request;

  async function search() {
    if (onSearchPage) {
      setOptions({ q: box.value, cursor: "" });
      return refresh();
    }
    request?.abort();
    if (!box.value.trim()) return (panel.hidden = true);
    request = new AbortController();
    const url = `/search?${new URLSearchParams({ q: box.value })}`;
    const results = (await fetchResults(url, request.signal).catch(() => null))?.getElementById("results");
    if (!results) return;
    panel.replaceChildren(...results.childNodes);
    panel.hidden = !box.form.contains(document.activeElement);
    panel.scrollTop = 0;
  }

  function step(by) {
    const stops = [box, ...document.querySelectorAll(onSearchPage ? "#results a" : "#suggestions a")];
    const at = stops.indexOf(document.activeElement);
    stops[at + by]?.focus();
  }

  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_MS);
  });
  box.addEventListener("focus", () => panel.hidden && box.value && search());
  box.form.addEventListener("submit", (event) => onSearchPage && event.preventDefault());
  for (const type of ["click", "focusin"]) {
    document.addEventListener(type, ({ target }) => box.form.contains(target) || (panel.hidden = true));
  }
  panel.addEventListener("click", ({ target }) => target.closest("a") && (panel.hidden = true));
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    if (key === "/" && !target.matches("input, textarea, select")) {
      event.preventDefault();
      box.focus();
      box.select();
    } else if (["ArrowDown", "ArrowUp"].includes(key) && target.closest(".finder, #results")) {
      event.preventDefault();
      step(key === "ArrowDown" ? 1 : -1);
    } else if (key === "Escape" && target.closest(".finder")) {
      target.blur();
      panel.hidden = true;
    }
  });
}
