// Forms are sent without leaving the page, so that a refusal or a lost connection never costs a draft.

import { refresh, tellOtherTabs, user } from "./live.js";
import { setOptions } from "./pages.js";

const TOAST_MS = 10_000;
const editor = document.getElementById("editor");
let hasDraft = false;

async function send(form, submitter) {
  const response = await fetch(form.getAttribute("action"), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({
      user,
      ...Object.fromEntries(new FormData(form, submitter)),
      ...(form === editor && { text: form.elements.text.value }),
    }),
  });
  const isJson = response.headers.get("Content-Type") === "application/json";
  return isJson ? response.json() : { error: await response.text() };
}

/** What is typed while a draft is on its way would be in neither the saved text nor the combined one. */
function setBusy(form, isBusy) {
  form.ariaBusy = isBusy || null;
  if (form === editor) form.elements.text.readOnly = isBusy;
}

async function onSubmit(event) {
  const form = event.target;
  if (form.matches("[data-filter]")) event.preventDefault();
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const toast = document.getElementById("toast");
  const problem = form.querySelector(".problem") ?? toast;
  setBusy(form, true);
  const answer = await send(form, event.submitter).catch(() => ({ error: document.body.dataset.unreachable }));
  const isLeaving = answer.reload || answer.location;
  if (isLeaving) leave(form, answer);
  // The form stays busy until the page has gone, unless a draft lets the person call that off.
  if (!isLeaving || hasDraft) setBusy(form, false);
  problem.textContent = answer.error ?? "";
  if (answer.error && problem === toast) setTimeout(() => toast.replaceChildren(), TOAST_MS);
  if (answer.conflict) showConflict(answer);
  refresh();
}

function leave(form, answer) {
  if (form === editor) hasDraft = false;
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  if (answer.location) return location.assign(answer.location);
  tellOtherTabs();
  location.reload();
}

function showConflict({ conflict, combined }) {
  const place = document.getElementById("conflict");
  place.innerHTML = conflict;
  place.focus();
  document.getElementById("part")?.remove(); // Neither choice leaves the rest of a long pad as it was.
  const button = place.querySelector("[data-combine]");
  button?.addEventListener("click", () => {
    for (const [name, value] of Object.entries(combined)) editor.elements[name].value = value;
    place.querySelector(".conflict").remove();
    place.querySelector(".notice").hidden = false;
    editor.elements.text.focus();
    refresh();
  });
  // What was combined lacks anything typed since, so the offer is made again at the next save.
  editor.elements.text.addEventListener("input", () => button?.remove(), { once: true });
}

function onInput({ target: { form } }) {
  if (editor && form === editor) hasDraft = true;
  if (!form?.matches("[data-filter]")) return;
  setOptions({ ...Object.fromEntries(new FormData(form)), page: "", cursor: "", before: "" });
  refresh();
}

function onClick({ target }) {
  const opener = target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
  if (target.matches("[data-close]")) target.closest("dialog").close();
}

export function start() {
  document.addEventListener("submit", onSubmit);
  document.addEventListener("input", onInput);
  document.addEventListener("click", onClick);
  addEventListener("beforeunload", (event) => hasDraft && event.preventDefault());
  editor?.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
    event.preventDefault();
    editor.requestSubmit();
  });
}
