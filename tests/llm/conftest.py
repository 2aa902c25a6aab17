"""A loopback server that speaks the Responses, Chat Completions and Messages APIs."""

import asyncio
import json
from contextlib import suppress
from typing import NamedTuple

import pytest
from support.clients import in_memory

RESPONSES, CHAT, MESSAGES = "/v1/responses", "/v1/chat/completions", "/v1/messages"


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["input"] if self.path == RESPONSES else self.body["messages"][-1]["content"]

    def says(self, text, *, ending="done", prompt_tokens=1):
        """A model's reply that is `done`, `cut` or `refused`, in the API that this request used."""
        refused = ending == "refused"
        if self.path == RESPONSES:
            part = {"type": "refusal", "refusal": text} if refused else {"type": "output_text", "text": text}
            output = [{"type": "reasoning", "summary": []}, {"type": "message", "content": [part]}]
            return 200, {"status": "incomplete" if ending == "cut" else "completed", "output": output}, {}
        if self.path == CHAT:
            message = {"role": "assistant", "refusal" if refused else "content": text}
            choice = {"message": message, "finish_reason": "length" if ending == "cut" else "stop"}
            return 200, {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens}}, {}
        reason = {"done": "end_turn", "cut": "max_tokens", "refused": "refusal"}[ending]
        content = [{"type": "text", "text": text}]
        return 200, {"type": "message", "content": content, "stop_reason": reason}, {}

    def fails(self, status, message="It went wrong", headers=None):
        return status, {"error": {"message": message}}, headers or {"retry-after-ms": "1"}


class Provider:
    key = "sk-test-0123456789abcdef"

    def __init__(self):
        self.requests = []
        self.script = lambda request: request.says("The answer.")
        self.asked, self.hung_up, self.may_reply = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.may_reply.set()

    async def serve(self, reader, writer):
        try:
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                await self._exchange(reader, writer)
        finally:
            writer.close()

    async def _exchange(self, reader, writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
        body = json.loads(await reader.readexactly(int(headers["content-length"])))
        self.requests.append(request := Request(first.split()[1], headers, body))
        self.asked.set()
        gone, released = asyncio.create_task(reader.read()), asyncio.create_task(self.may_reply.wait())
        done, _ = await asyncio.wait([gone, released], return_when=asyncio.FIRST_COMPLETED)
        gone.cancel(), released.cancel()
        if released not in done:
            return self.hung_up.set()
        status, reply, extra = self.script(request)
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        fields = {"content-type": "application/json", "content-length": len(content), "connection": "close"}
        head = "".join(f"{name}: {value}\r\n" for name, value in (fields | extra).items())
        writer.write(f"HTTP/1.1 {status} Status\r\n{head}\r\n".encode() + content)
        return await writer.drain()


@pytest.fixture
async def provider(monkeypatch):
    """Both SDKs are pointed at it, and `pad_ask` at a local model."""
    provider = Provider()
    async with await asyncio.start_server(provider.serve, "127.0.0.1", 0) as provider.server:
        url = f"http://127.0.0.1:{provider.server.sockets[0].getsockname()[1]}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", provider.key)
        monkeypatch.setenv("ANTHROPIC_API_KEY", provider.key)
        monkeypatch.setenv("SCRATCHPAD_MODEL", "openai:qwen3:8b")
        yield provider


@pytest.fixture
async def agent(pads, provider):
    pads.write("auth/findings.md", "Tokens expire after an hour.\n")
    async with in_memory(pads, "core", "workflows", "files") as agent:
        yield agent


@pytest.fixture(params=["openai:gpt-5-nano", "openai:qwen3:8b", "anthropic:claude-haiku-4-5"])
def each_api(request, provider, monkeypatch):
    """Sets `pad_ask` to use Responses, Chat Completions and Messages in turn. Gives the provider's name."""
    monkeypatch.setenv("SCRATCHPAD_MODEL", request.param)
    return request.param.partition(":")[0]
