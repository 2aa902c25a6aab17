// Brings an element up to date in place, so that selection, focus and scroll position outlive the change.

const keyOf = (node) => node.id || node.dataset?.key;

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) return morphText(old, fresh.data);
  if ("keep" in fresh.dataset || old.matches("dialog[open]") || old.isEqualNode(fresh)) return;
  for (const { name } of [...old.attributes]) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morphChildren(old, [...fresh.childNodes]);
}

function morphText(node, text) {
  if (!text.startsWith(node.data)) node.data = text;
  else if (text.length > node.length) node.appendData(text.slice(node.length));
}

/** Make `fresh` the children of `parent` that follow its first `kept`. `update` does so for one pair. */
export function morphChildren(parent, fresh, kept = 0, update = morph) {
  const olds = [...parent.childNodes].slice(kept);
  const partners = pair(olds, fresh);
  const staying = new Set(partners);
  for (const old of olds) if (!staying.has(old)) old.remove();
  let place = parent.childNodes[kept] ?? null;
  fresh.forEach((node, index) => {
    const partner = partners[index];
    if (partner) update(partner, node);
    if (partner && partner === place) place = place.nextSibling;
    else parent.insertBefore(partner ?? node, place);
  });
}

/** For each fresh node, the old one that it stands for: the one with its key, else a spare one like it. */
function pair(olds, fresh) {
  const partners = new Array(fresh.length);
  const spare = [...olds];
  const sameKey = (old, node) => old && node && keyOf(old) && keyOf(old) === keyOf(node);
  // Keys may repeat, as blank lines do, so an unchanged end is paired from the back.
  let end = fresh.length;
  while (sameKey(spare.at(-1), fresh[end - 1])) partners[--end] = spare.pop();
  const byKey = Map.groupBy(spare, keyOf);
  for (let index = 0; index < end; index++) {
    if (keyOf(fresh[index])) partners[index] = byKey.get(keyOf(fresh[index]))?.shift();
  }
  const taken = new Set(partners);
  // A list's item is never turned into another: a finger may be on its way to it.
  const kind = (node) => (node.id || (node.nodeName === "LI" && keyOf(node)) ? node : node.nodeName);
  const byKind = Map.groupBy(spare.filter((old) => !taken.has(old)), kind);
  for (let index = 0; index < end; index++) partners[index] ??= byKind.get(kind(fresh[index]))?.shift();
  return partners;
}
