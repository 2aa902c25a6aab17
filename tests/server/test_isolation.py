"""Every tool and resource that the server lists is tried by strangers who hold a user's ids and cursors."""

import json
import re

from support.http_servers import as_user, http_server

from scratchpad import Scratchpad
from scratchpad.core.upkeep import indexing
from scratchpad.store.tables import OPERATIONS, TABLES

SECRET = "zanzibar"
PATH = "plans/a.md"
TEXT = f"# Plan\n- [ ] needle {SECRET}\n" + "filler line\n" * 3000
ALICE = as_user("alice") | {"X-Conversation-ID": "chat-1"}
# With no key for it, no model is ever called. A tool that asks for the key has found the text.
ALL_TOOLS = {"SCRATCHPAD_TOOLSETS": "all", "SCRATCHPAD_MODEL": "openai:none"}
FOUND_BUT_NO_MODEL = "needs a key"

_OPTIONAL_TARGETS = {"path", "query", "old_text", "lines", "author", "working_on", "all_projects"}
_IDS_AND_TIMES = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|cursor=\w+|\d{4}-\d\d-\d\d[T \d:.+Z]*|\d{10,}")


def fill(server):
    """Give Alice something of every kind, and return her values by the parameter that takes them."""

    def call(tool, /, **arguments):
        answer = server.call(ALICE, tool, **arguments)
        assert not answer.refused, answer.text
        return answer.text

    call("pad_write", path=PATH, content=TEXT)
    call("pad_claim", path="plans/task", author=SECRET)
    call("think", thought=SECRET)
    call("scratchpad_create")
    call("scratchpad_update_focus", task=SECRET)
    call("write_file", agent_id="scout", path=PATH, content=TEXT)
    call("append_log", agent_id="scout", path=PATH, entry=SECRET)
    workflow = json.loads(call("create-workflow", name="needle", description=SECRET))["workflow"]["id"]
    pad = json.loads(call("create-scratchpad", workflow_id=workflow, title="notes", content=TEXT))
    workspace = json.loads(call("scratchpad_start", task="needle"))["workspace_id"]
    call("scratchpad_update", working_on=SECRET)
    call("scratchpad_write_file", path=PATH, content=TEXT)
    paged = [
        call("pad_read", path=PATH),
        call("pad_changes"),
        call("get-scratchpad", id=pad["scratchpad"]["id"]),
    ]
    cursors = [re.findall(r'cursor(?:=|":")(\w+)', text)[-1] for text in paged]
    known = {"path": PATH, "agent_id": "scout", "query": "needle", "old_text": "needle", "action": "delete"}
    ids = {"workflow_id": workflow, "id": pad["scratchpad"]["id"], "workspace_id": workspace}
    return known | ids | {"conversation_id": "chat-1"}, cursors


def attempts(tool, known, cursors):
    """Arguments for any tool, from its schema."""
    properties, required = tool["inputSchema"]["properties"], tool["inputSchema"].get("required", [])

    def value(name):
        plain = {"string": "probe", "integer": 1, "boolean": True}[properties[name]["type"]]
        return known.get(name) or properties[name].get("enum", [plain])[0]

    least = {name: value(name) for name in required}
    aimed = least | {name: value(name) for name in properties if name in _OPTIONAL_TARGETS}
    with_ids = aimed | {name: value(name) for name in properties if name.endswith("_id")}
    paged = [with_ids | {"cursor": cursor} for cursor in cursors if "cursor" in properties]
    return [json.loads(text) for text in dict.fromkeys(map(json.dumps, [with_ids, aimed, least, *paged]))]


def requests_by_target(server, known, cursors):
    """The least destructive first, so that Alice's own run finds her data for as long as it can."""
    tools = server.request(ALICE, "tools/list").body["result"]["tools"]
    tools.sort(
        key=lambda tool: (
            not tool["annotations"]["readOnlyHint"],
            tool["annotations"]["destructiveHint"],
            bool(re.search("delete|manage|status", tool["name"])),
        )
    )
    uris = [item["uri"] for item in server.request(ALICE, "resources/list").body["result"]["resources"]]
    (template,) = server.request(ALICE, "resources/templates/list").body["result"]["resourceTemplates"]
    completion = {
        "ref": {"type": "ref/resource", "uri": template["uriTemplate"]},
        "argument": {"name": "path", "value": ""},
    }
    return {
        "list": [("resources/list", {})],
        "completion": [("completion/complete", completion)],
        **{uri: [("resources/read", {"uri": uri})] for uri in [*uris, f"pad:///{PATH}?cursor={cursors[0]}"]},
        **{
            tool["name"]: [
                ("tools/call", {"name": tool["name"], "arguments": arguments})
                for arguments in attempts(tool, known, cursors)
            ]
            for tool in tools
        },
    }


def run(server, targets, user_for):
    return {
        target: [
            server.request(ALICE | as_user(user_for(number)), method, **params).body
            for method, params in requests
        ]
        for number, (target, requests) in enumerate(targets.items())
    }


def rows_of(pads, tenant):
    view = pads.view(tenant=tenant)
    while view.handle.read(indexing.backlog):  # Or the server's own indexing would change rows meanwhile.
        view.maintain()
    tables = [table for table in TABLES if table is not OPERATIONS]  # Those counts are saved a moment late.
    return pads.handle.store.read(tenant, lambda tx: {table.name: tx.scan(table) for table in tables})


def reached(body):
    return "result" in body and (not body["result"].get("isError") or FOUND_BUT_NO_MODEL in str(body))


def test_a_user_can_neither_read_change_nor_detect_anothers_data(location):
    with http_server(location, **ALL_TOOLS) as server, Scratchpad.open(location, project="default") as pads:
        targets = requests_by_target(server, *fill(server))
        before = rows_of(pads, "alice")
        # A new stranger for each target, so that nothing of their own stands in for Alice's.
        beside_alice = run(server, targets, "stranger-{}".format)
        assert rows_of(pads, "alice") == before
        assert SECRET not in str(beside_alice)

        own = run(server, targets, lambda number: "alice")
        missed = {target: bodies for target, bodies in own.items() if not any(map(reached, bodies))}
        # Those two reach her data too, and refuse to overwrite it.
        assert missed.keys() == {"pad_write", "scratchpad_create"}, (
            "Teach `fill` or `attempts` to reach these."
        )

        for tenant in pads.handle.store.tenants():
            pads.handle.store.drop_tenant(tenant)
        alone = run(server, targets, "newcomer-{}".format)
    for target in targets:
        assert _IDS_AND_TIMES.sub("*", str(beside_alice[target])) == _IDS_AND_TIMES.sub(
            "*", str(alone[target])
        ), target
