"""The three tools' own contracts."""

import json

import pytest
from support.clients import in_memory

from scratchpad import Scratchpad, toolsets
from scratchpad.core.answers import Answers
from scratchpad.text.tokens import Budget

pytestmark = pytest.mark.anyio

LONG = "0123456789" * 801
FILE = {"agent_id": "scout", "path": "notes.md"}


@pytest.fixture
def area(pads):
    return pads.view(**pads.caller.in_area("scout")._asdict())


@pytest.fixture
def workflow(pads):
    space = pads.spaces.create("Login")
    first = pads.spaces.add_pad(space.path, "Plan", "Use passkeys.")
    pads.spaces.add_pad(space.path, "Risks / open", "Old phones.")
    pads.append(first.path, "Then drop passwords.")
    return {"workflow_id": space.id, "extraction_prompt": "List the risks."}


def test_pad_ask_is_listed_only_with_a_model(monkeypatch):
    def outward_tools():
        return {tool.name for tool in toolsets.select(["all"], read_only=True).tools if tool.open_world}

    assert outward_tools() == {"extract-workflow-info", "summarize_file"}
    monkeypatch.setenv("SCRATCHPAD_MODEL", "openai:any")
    assert outward_tools() == {"extract-workflow-info", "summarize_file", "pad_ask"}


async def test_pad_ask_sends_the_text_and_the_question(agent, provider, each_api):
    reply = await agent.call("pad_ask", path="auth/findings.md", question="When?")
    (request,) = provider.requests
    assert reply == f"auth/findings.md v1 by {request.body['model']}\nThe answer."
    assert "Tokens expire after an hour." in request.prompt and request.prompt.endswith("When?")
    assert provider.key in (request.headers.get("x-api-key") or request.headers["authorization"])


async def test_a_local_server_needs_only_chat_completions_and_no_key(agent, provider, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    await agent.call("pad_ask", path="auth")
    (request,) = provider.requests
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "qwen3:8b")
    assert "Summarise" in request.prompt


async def test_a_gateway_without_responses_is_asked_through_chat(agent, provider, workflow):
    provider.script = lambda request: request.says("Yes.") if "chat" in request.path else request.fails(404)
    assert (await agent.json("extract-workflow-info", **workflow))["extraction_result"] == "Yes."
    assert provider.requests[-1].body["reasoning_effort"] == "medium"


async def test_only_what_was_named_is_sent(agent, provider, pads, area):
    pads.write("auth/plan.md", "Rotate them.")
    pads.write("authors/list.md", "Private.")
    pads.write("blank.md", "")
    area.write("notes.md", "Private.")
    for path in ("", "/", "au", "missing/", "@default", "@default/", "@~scout/notes.md", "blank.md"):
        await agent.refusal("pad_ask", path=path)
    await agent.call("pad_read", path="auth/plan.md")
    await agent.call("pad_search", query="What should be rotated?")
    assert not provider.requests
    assert (await agent.call("pad_ask", path="auth")).startswith("auth 2 pads by ")
    assert "(cached)" in await agent.call("pad_ask", path="auth/")
    (request,) = provider.requests
    assert "Rotate them." in request.prompt and "an hour" in request.prompt
    assert "Private." not in request.prompt


async def test_extraction_reads_every_pad_oldest_change_first(agent, provider, workflow):
    assert await agent.json("extract-workflow-info", **workflow) == {
        "workflow_id": workflow["workflow_id"],
        "extraction_result": "The answer.",
        "model_used": "gpt-5-nano",
        "scratchpads_processed": 2,
        "message": "Read 2 scratchpads",
        "cached": False,
    }
    (request,) = provider.requests
    assert request.path == "/v1/responses"
    assert (request.body["reasoning"], request.body["store"]) == ({"effort": "medium"}, False)
    assert request.prompt.index("Risks / open") < request.prompt.index("Use passkeys.")


async def test_effort_counts_only_for_models_that_take_it(agent, provider, workflow):
    for model in ("gpt-5-nano", "gpt-4o"):
        for effort in ("low", "high"):
            await agent.call("extract-workflow-info", **workflow, model=model, reasoning_effort=effort)
    sent = [request.body.get("reasoning") for request in provider.requests]
    assert sent == [{"effort": "low"}, {"effort": "high"}, None]


async def test_extraction_makes_no_call_without_pads_or_a_prompt(agent, provider, pads, workflow):
    for change in ({"workflow_id": "nope"}, {"extraction_prompt": " "}, {"model": ""}):
        await agent.refusal("extract-workflow-info", **workflow | change)
    empty = workflow | {"workflow_id": pads.spaces.create("Empty").id}
    assert (await agent.json("extract-workflow-info", **empty))["scratchpads_processed"] == 0
    assert not provider.requests


async def test_a_summary_is_cached_for_its_version(agent, provider, area, monkeypatch):
    area.write("notes.md", LONG)
    expected = {"path": "notes.md", "current_version": 1, "summary": "The answer.", "estimated_tokens": 2003}
    assert await agent.json("summarize_file", **FILE) == expected | {"cached": False}
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert await agent.json("summarize_file", **FILE) == expected | {"cached": True}
    area.append("notes.md", "More.")
    assert "ANTHROPIC_API_KEY" in await agent.refusal("summarize_file", **FILE)
    assert [request.body["model"] for request in provider.requests] == ["claude-haiku-4-5"]
    assert "File not found" in await agent.refusal("summarize_file", **FILE | {"agent_id": "other"})


async def test_the_summary_threshold_counts_tokens_in_any_script(agent, area):
    area.write("notes.md", "x" * 8000)
    assert "read_file" in await agent.refusal("summarize_file", **FILE)
    area.write("notes.md", "漢" * 7900, overwrite=True)
    assert (await agent.json("summarize_file", **FILE))["estimated_tokens"] == 7900


async def test_a_seeded_summary_costs_no_call(agent, provider, area):
    assert Answers(area.handle).seed_summary(area.write("notes.md", LONG).pad, "From before.")
    assert (await agent.json("summarize_file", **FILE))["summary"] == "From before."
    assert not provider.requests


@pytest.mark.parametrize(
    "text", ["line\n" * 9000, "漢" * 20_000, '"\x01' * 9000], ids=["lines", "CJK", "signs"]
)
async def test_replies_stay_within_the_budget(agent, provider, area, text):
    area.write("notes.md", LONG)
    provider.script = lambda request: request.says(text)
    budget = Budget(24_000, 8000)
    assert budget.holds(await agent.call("pad_ask", path="auth"))
    reply = await agent.call("summarize_file", **FILE)
    assert budget.holds(reply)
    summary = json.loads(reply)
    assert summary["truncated"] and text.startswith(summary["summary"]) and len(summary["summary"]) > 4000


async def test_an_answer_that_no_store_could_hold_is_mended(agent, provider):
    provider.script = lambda request: request.says("a\0b\ud800")
    await agent.call("pad_ask", path="auth")
    assert (await agent.call("pad_ask", path="auth")).endswith("(cached)\nab?")


async def test_a_read_only_store_still_answers(pads, db_path, provider):
    pads.write("a.md", "Text.")
    with Scratchpad.open(db_path, project="default", read_only=True) as frozen:
        async with in_memory(frozen, read_only=True) as agent:
            for _ in range(2):
                assert await agent.call("pad_ask", path="a.md") == "a.md v1 by qwen3:8b\nThe answer."
