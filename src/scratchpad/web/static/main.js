import * as follow from "./follow.js";
import * as forms from "./forms.js";
import * as live from "./live.js";
import { polish } from "./pages.js";
import * as reader from "./reader.js";
import * as search from "./search.js";

const YEAR_SECONDS = 365 * 86_400;
const root = document.documentElement;

function remember(name, value) {
  document.cookie = `scratchpad_${name}=${value}; path=/; max-age=${value ? YEAR_SECONDS : 0}; samesite=lax`;
}

document.querySelector("[data-language]")?.addEventListener("click", ({ currentTarget }) => {
  remember("language", currentTarget.dataset.language);
  location.reload();
});

// Switching to what the system has means following the system again.
document.querySelector("[data-switch-theme]")?.addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  remember("theme", (root.dataset.theme = other === system ? "" : other));
});

polish(document);
forms.start();
for (const [id, feature] of Object.entries({ document: reader, follow, query: search, page: live })) {
  const element = document.getElementById(id);
  if (element) feature.start(element);
}
