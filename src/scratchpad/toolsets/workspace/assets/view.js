// Drawing a workspace. Whatever an agent wrote goes in as text, never as markup.

const STATUSES = { active: "Active", idle: "Idle", complete: "Complete" };
const ICONS = {
  file: "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5",
  folder: "M2 3.5h4l1.5 2H14V13H2z",
  start: "M5 3l8 5-8 5z",
  progress: "M3 8h10M9 4l4 4-4 4",
  complete: "M3 8.5l3.5 3.5L13 4.5",
  write: "M3 13l.7-3L11 2.7 13.3 5 6 12.3z",
  read: "M1.5 8C5 2.7 11 2.7 14.5 8 11 13.3 5 13.3 1.5 8zM8 6.5a1.5 1.5 0 100 3 1.5 1.5 0 000-3",
  delete: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
};

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", name);
  svg.ariaHidden = "true";
  path.setAttribute("d", ICONS[name] ?? ICONS.progress);
  svg.append(path);
  return svg;
}

function item(iconName, text, ...notes) {
  const label = element("bdi", { title: text }, text);
  return element("li", {}, element("div", { className: "row" }, icon(iconName), label, ...notes));
}

const remark = (text) => element("li", { className: "row remark" }, text);

function size(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

function age(ms) {
  for (const [unit, length] of [["d", 86_400_000], ["h", 3_600_000], ["m", 60_000]]) {
    if (ms >= length) return `${Math.floor(ms / length)}${unit} ago`;
  }
  return "now";
}

// Folders come first. `depth` is how many segments the files' paths share.
function tree(files, depth = 0) {
  const folders = new Map();
  const leaves = [];
  for (const file of files) {
    const [name, ...below] = file.path.split("/").slice(depth);
    if (below.length) folders.set(name, [...(folders.get(name) ?? []), file]);
    else leaves.push(item("file", name, element("small", {}, size(file.bytes))));
  }
  const branches = [...folders].map(([name, inside]) => {
    const branch = item("folder", name);
    branch.append(element("ul", {}, ...tree(inside, depth + 1)));
    return branch;
  });
  return [...branches, ...leaves];
}

// What has not changed is left alone, so that a refresh costs no selection or tooltip.
function fill(id, ...children) {
  const target = byId(id);
  const next = target.cloneNode();
  next.append(...children);
  if (!next.isEqualNode(target)) target.replaceChildren(...next.childNodes);
}

function drawProgress({ status, progress: { current, total }, working_on, summary }) {
  const percent = status === "complete" ? 100 : total ? Math.round((100 * current) / total) : null;
  byId("bar").ariaValueNow = percent;
  byId("fill").style.width = `${percent ?? 100}%`;
  const doing = working_on ?? (current ? "Under way" : "Getting started");
  fill("doing", status === "complete" ? (summary ?? "Done") : doing);
  fill("count", total ? `${current} of ${total}` : current ? `Step ${current}` : "");
}

function drawFiles({ files, file_count }) {
  const items = tree(files);
  if (file_count > files.length) items.push(remark(`and ${file_count - files.length} more`));
  fill("files", ...(items.length ? items : [remark("No files yet")]));
  fill("file-count", file_count || "");
}

function drawActivity({ activity, now_ms }) {
  const items = activity.map(({ kind, text, author, at_ms }) => {
    const when = element("time", { title: new Date(at_ms).toLocaleString() }, age(now_ms - at_ms));
    return item(kind, text, author ? element("small", { title: author }, author) : "", when);
  });
  fill("activity", ...items);
}

function notify(text) {
  fill("notice", text);
  byId("notice").hidden = !text;
}

function draw(state) {
  byId("workspace").hidden = false;
  byId("workspace").dataset.status = state.status;
  byId("task").title = state.task;
  fill("task", state.task);
  fill("status", STATUSES[state.status]);
  drawProgress(state);
  drawFiles(state);
  drawActivity(state);
  notify(state.demo ? "Sample data. Nothing was stored." : "");
}
