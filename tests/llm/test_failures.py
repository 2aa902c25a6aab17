"""What a provider can do wrong, through each API. None of it is cached, and none shows the key."""

import asyncio
import sys

import pytest
from support.clients import raw_stdio

pytestmark = pytest.mark.anyio

ASK = {"path": "auth/findings.md", "question": "When do tokens expire?"}


async def assert_nothing_was_cached(agent, provider):
    provider.script = lambda request: request.says("Now it works.")
    assert (await agent.call("pad_ask", **ASK)).endswith("\nNow it works.")


@pytest.mark.parametrize(
    ("status", "attempts", "advice"),
    [(401, 1, "_API_KEY"), (400, 1, "model's name"), (429, 3, "Wait"), (500, 3, "later"), (529, 3, "later")],
)
async def test_an_http_error_says_what_to_do(agent, provider, each_api, status, attempts, advice):
    provider.script = lambda request: request.fails(status, f"No, {provider.key}")
    message = await agent.refusal("pad_ask", **ASK)
    assert f"HTTP {status}" in message and advice in message
    assert provider.key[:8] not in message
    assert len(provider.requests) == attempts
    await assert_nothing_was_cached(agent, provider)


async def test_a_passing_failure_is_retried(agent, provider, each_api):
    provider.script = lambda request: request.says("Yes.") if provider.requests[1:] else request.fails(503)
    assert (await agent.call("pad_ask", **ASK)).endswith("\nYes.")


async def test_a_long_rate_limit_is_reported_rather_than_slept_through(agent, provider, each_api):
    provider.script = lambda request: request.fails(429, headers={"retry-after": "90"})
    assert "HTTP 429" in await agent.refusal("pad_ask", **ASK)
    assert len(provider.requests) == 1


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (lambda request: request.says(" \n"), "empty reply"),
        (lambda request: request.says("", ending="cut"), "empty reply"),
        (lambda request: request.says("I cannot.", ending="refused"), "declined"),
        (lambda request: (200, b"<html>", {"content-type": "text/html"}), "not a model's reply"),
        (lambda request: (200, b'{"cho', {}), "not a model's reply"),
        (lambda request: (200, {}, {}), "not a model's reply"),
    ],
)
async def test_a_reply_without_an_answer_is_an_error(agent, provider, each_api, script, expected):
    provider.script = script
    assert expected in await agent.refusal("pad_ask", **ASK)
    await assert_nothing_was_cached(agent, provider)


async def test_a_reply_cut_short_is_marked(agent, provider, each_api):
    provider.script = lambda request: request.says("After an", ending="cut")
    assert (await agent.call("pad_ask", **ASK)).endswith("\nAfter an\n[cut short: ask a narrower question]")
    await assert_nothing_was_cached(agent, provider)


async def test_a_timeout_stops_the_request(agent, provider, each_api, monkeypatch):
    await agent.call("pad_ask", path="auth")  # So that the SDK's import does not use up the second.
    monkeypatch.setenv("SCRATCHPAD_MODEL_TIMEOUT", "1")
    provider.may_reply.clear()
    assert "SCRATCHPAD_MODEL_TIMEOUT" in await agent.refusal("pad_ask", **ASK)
    await provider.hung_up.wait()
    provider.may_reply.set()
    monkeypatch.delenv("SCRATCHPAD_MODEL_TIMEOUT")
    await assert_nothing_was_cached(agent, provider)


async def test_a_server_that_is_down_is_named(agent, provider):
    provider.server.close()
    assert "OPENAI_BASE_URL" in await agent.refusal("pad_ask", **ASK)


@pytest.mark.parametrize("model", ["openai:gpt-5-nano", "anthropic:claude-haiku-4-5"])
async def test_a_missing_key_is_named_and_nothing_is_sent(agent, provider, monkeypatch, model):
    variable = f"{model.partition(':')[0].upper()}_API_KEY"
    monkeypatch.setenv("SCRATCHPAD_MODEL", model)
    monkeypatch.delenv(variable)
    assert variable in await agent.refusal("pad_ask", **ASK)
    assert not provider.requests


async def test_a_missing_sdk_names_the_extra(agent, each_api, monkeypatch):
    monkeypatch.setitem(sys.modules, each_api, None)
    assert "llm extra" in await agent.refusal("pad_ask", **ASK)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SCRATCHPAD_MODEL", "gpt-5-nano"),
        ("SCRATCHPAD_MODEL", "openai:"),
        ("SCRATCHPAD_MODEL_WINDOW", "8k"),
        ("SCRATCHPAD_MODEL_TIMEOUT", "0"),
        ("OPENAI_API_KEY", "secret\nsecret"),
        ("OPENAI_API_KEY", "“secret”"),
        ("OPENAI_BASE_URL", "secret"),
    ],
)
async def test_a_bad_setting_is_named(agent, provider, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    message = await agent.refusal("pad_ask", **ASK)
    assert name in message and "secret" not in message
    assert not provider.requests


@pytest.mark.parametrize("model", ["openai:gpt-5-nano", "anthropic:claude-haiku-4-5"])
async def test_debug_logs_hold_neither_key_nor_text(pads, db_path, provider, tmp_path, model):
    pads.write("auth/findings.md", "The vault opens with marzipan.")
    echo = {"retry-after-ms": "1", "x-request-id": provider.key, "request-id": provider.key}
    provider.script = lambda request: (
        request.says("Marzipan.")
        if provider.requests[3:]
        else request.fails(500, f"{provider.key} {request.prompt}", echo)
    )
    env = {"SCRATCHPAD_MODEL": model, "SCRATCHPAD_PROJECT": "default"}
    env |= dict.fromkeys(["SCRATCHPAD_LOG_LEVEL", "OPENAI_LOG", "ANTHROPIC_LOG"], "debug")

    def ask_twice():
        with (tmp_path / "log").open("wb") as log, raw_stdio(db_path, env=env, stderr=log) as client:
            return [client.call("pad_ask", **ASK).get("isError", False) for _ in range(2)]

    assert await asyncio.to_thread(ask_twice) == [True, False]
    log = (tmp_path / "log").read_text()
    assert "DEBUG" in log
    assert provider.key not in log and "marzipan" not in log.lower()
