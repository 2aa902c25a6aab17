// Fetching HTML from the viewer, and the touches that only a browser can give it.

const language = document.documentElement.lang;
const relative = new Intl.RelativeTimeFormat(language, { numeric: "auto", style: "short" });
const [hour, day, full] = [
  { hour: "2-digit", minute: "2-digit", hourCycle: "h23" },
  { month: "short", day: "numeric" },
  { dateStyle: "medium", timeStyle: "medium" },
].map((options) => new Intl.DateTimeFormat(language, options));
const UNITS = Object.entries({ year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 });

function ago(date) {
  const seconds = (date - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  return unit ? relative.format(Math.trunc(seconds / size), unit) : relative.format(0, "second");
}

export function polish(root) {
  for (const time of root.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    const isToday = date.toDateString() === new Date().toDateString();
    time.textContent = time.matches(".ago") ? ago(date) : (isToday ? hour : day).format(date);
    time.title = full.format(date);
  }
  // Where several pads share a page, a relative link is relative to its own pad.
  for (const link of root.querySelectorAll("[data-base] a[href]")) {
    const base = new URL(link.closest("[data-base]").dataset.base, location);
    if (URL.canParse(link.getAttribute("href"), base)) link.href = new URL(link.getAttribute("href"), base);
  }
  return root;
}

export async function fetchPage(url, signal) {
  const response = await fetch(url, { signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return Object.assign(polish(page), { path: new URL(response.url).pathname, redirected: response.redirected });
}

/** A page, with the search results that it left for a second request. */
export async function fetchResults(url, signal) {
  const page = await fetchPage(url, signal);
  const pending = page.querySelector("#results[data-pending]");
  if (pending) {
    const scanned = await fetchPage(pending.dataset.pending, signal);
    pending.replaceWith(scanned.getElementById("results") ?? pending);
  }
  return page;
}

/** This page's address with other options. An empty value removes one. */
export function withOptions(options) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(options)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url;
}

export const setOptions = (options) => history.replaceState(null, "", withOptions(options));
