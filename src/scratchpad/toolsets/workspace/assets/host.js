// Talking to the host: JSON-RPC over postMessage, as MCP Apps (2026-01-26) lays down.

const STATE_KEY = "scratchpad/workspace";
// LibreChat allows a chat's widgets 60 calls a minute between them.
const BUSY_MS = 2000;
const QUIET_MS = 20_000;
const PATIENCE_MS = 30_000;

const awaited = new Map();
let lastId = 0;
let followed = null;
let canCallTools = false;
let failures = 0;
let timer;

const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

function request(method, params) {
  const id = ++lastId;
  return new Promise((resolve, reject) => {
    awaited.set(id, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result)));
    setTimeout(() => reject(new Error("The host did not answer.")), PATIENCE_MS);
    send({ id, method, params });
  }).finally(() => awaited.delete(id));
}

function stateIn(result) {
  const state = result._meta?.[STATE_KEY];
  if (!state) throw new Error(result.content?.[0]?.text ?? "The result holds no workspace.");
  return state;
}

function refreshAfter(ms) {
  clearTimeout(timer);
  if (followed && canCallTools && !document.hidden) timer = setTimeout(refresh, ms);
}

async function refresh() {
  try {
    const call = { name: "scratchpad_widget", arguments: { workspace_id: followed } };
    const state = stateIn(await request("tools/call", call));
    draw(state);
    failures = 0;
    refreshAfter(state.status === "active" ? BUSY_MS : QUIET_MS);
  } catch (error) {
    notify(`Not up to date; trying again. ${error.message}`);
    refreshAfter(Math.min(BUSY_MS * 2 ** failures++, QUIET_MS));
  }
}

function showResult(result) {
  try {
    const state = stateIn(result);
    draw(state);
    followed = state.workspace_id;
    refreshAfter(0); // In a chat that was reopened, the result is old.
  } catch (error) {
    notify(error.message);
  }
}

function followTheme(context) {
  if (context?.theme) document.documentElement.style.colorScheme = context.theme;
}

function reportHeight(report) {
  const page = document.documentElement;
  new ResizeObserver(() => report(Math.ceil(page.getBoundingClientRect().height))).observe(page);
}

const HANDLERS = new Map([
  ["ping", () => {}],
  ["ui/notifications/tool-result", showResult],
  ["ui/notifications/tool-cancelled", () => notify("The call was cancelled.")],
  ["ui/notifications/host-context-changed", followTheme],
  ["ui/resource-teardown", () => { followed = null; clearTimeout(timer); }],
]);

function receive({ source, data }) {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (!data.method) return awaited.get(data.id)?.(data);
  const handler = HANDLERS.get(data.method);
  handler?.(data.params);
  if (data.id === undefined) return;
  send({ id: data.id, ...(handler ? { result: {} } : { error: { code: -32601, message: "Method not found" } }) });
}

async function connect() {
  addEventListener("message", receive);
  document.addEventListener("visibilitychange", () => refreshAfter(0));
  const host = await request("ui/initialize", {
    protocolVersion: "2026-01-26",
    appInfo: { name: "scratchpad-workspace", version: "1" },
    appCapabilities: {},
  });
  canCallTools = Boolean(host.hostCapabilities?.serverTools);
  followTheme(host.hostContext);
  send({ method: "ui/notifications/initialized" });
  reportHeight((height) => send({ method: "ui/notifications/size-changed", params: { height } }));
}

const embedded = JSON.parse(byId("state").textContent);
if (embedded) {
  draw(embedded);
  reportHeight((height) => parent.postMessage({ type: "ui-size-change", payload: { height } }, "*"));
} else {
  connect().catch((error) => notify(error.message));
}
