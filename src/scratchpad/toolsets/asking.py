"""The three tools that send pad text to a model."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from scratchpad import Scratchpad, settings
from scratchpad.core import checks
from scratchpad.core.answers import SUMMARY_MODEL, Answers, Inquiry
from scratchpad.errors import InvalidInputError, NotFoundError
from scratchpad.llm import reader
from scratchpad.llm.flights import Flights
from scratchpad.llm.models import Answer, Effort, Model
from scratchpad.llm.parts import Document
from scratchpad.model import Pad
from scratchpad.text.tokens import Budget
from scratchpad.text.wording import counted
from scratchpad.toolsets.kit import Call, Effect, Tool, compact_json, tool

_SHORT_FILE_TOKENS = 2000
_PROGRESS_SECONDS = 1

_flights: Flights[tuple[Answer, bool]] = Flights()


def for_toolset(name: str) -> list[Tool]:
    if name != "core":
        return [{"workflows": extract_workflow_info, "files": summarize_file}[name]]
    return [pad_ask] if settings.model() else []


@tool(Effect.READS, open_world=True)
async def pad_ask(call: Call, path: str, question: str = "") -> str:
    """A model's answer about a pad or space; no question: a summary."""
    model = Model.named(settings.model() or "")
    pads = await call.run(lambda store: store.snapshot(lambda view: _pads_at(view, path)))
    path = call.pads.caller.show(*call.pads.caller.prefix(path))
    if not any(pad.chars for pad in pads):
        raise InvalidInputError(f"{path} is empty, so there is nothing to ask about. Write to it first.")
    answer, cached = await _ask(call, model, pads, question)
    subject = f"{pads[0].path} v{pads[0].version}" if len(pads) == 1 else f"{path} {len(pads)} pads"

    def render(text: str, complete: bool) -> str:
        ending = "" if complete else "\n[cut short: ask a narrower question]"
        return f"{subject} by {model.name}{' (cached)' * cached}\n{text}{ending}"

    return _within(call.budget(), answer, render)


@tool(Effect.READS, "extract-workflow-info", open_world=True)
async def extract_workflow_info(
    call: Call,
    workflow_id: str,
    extraction_prompt: str,
    model: str = "gpt-5-nano",
    reasoning_effort: Effort = "medium",
) -> str:
    """Have an OpenAI model read all of a workflow's scratchpads and answer extraction_prompt."""
    # Not at the top, where it would load that toolset into every server.
    from scratchpad.toolsets.workflows.records import workflow_named

    if not extraction_prompt.strip():
        raise InvalidInputError("extraction_prompt is empty. Say what to extract.")
    if not (name := checks.label(model.strip(), "model", call.pads.caller.limits.name_chars)):
        raise InvalidInputError("model is empty. Name an OpenAI model, or leave it out.")
    pads = await call.run(
        lambda store: store.snapshot(lambda view: view.spaces.pads(workflow_named(view, workflow_id)))
    )
    answer, cached, message = Answer("", complete=True), False, "The workflow has no scratchpads"
    if pads:
        chosen = Model.named(f"openai:{name}", reasoning_effort)
        answer, cached = await _ask(call, chosen, pads[::-1], extraction_prompt)
        message = f"Read {counted(len(pads), 'scratchpad')}"

    def render(text: str, complete: bool) -> str:
        reply = {
            "workflow_id": workflow_id,
            "extraction_result": text,
            "model_used": name,
            "scratchpads_processed": len(pads),
            "message": message,
            "cached": cached,
        }
        return _json(reply, complete)

    return _within(call.budget(), answer, render)


@tool(Effect.READS, open_world=True)
async def summarize_file(call: Call, agent_id: str, path: str) -> str:
    """Have Claude Haiku summarise a file of more than 2,000 tokens. Cached for each version."""
    # Not at the top, where it would load that toolset into every server.
    from scratchpad.toolsets.files.areas import file_not_found, in_area

    call = call._replace(pads=in_area(call, agent_id))
    try:
        pad = await call.run(lambda area: area.stat(path))
    except NotFoundError:
        raise file_not_found(call.pads, path) from None
    if pad.tokens <= _SHORT_FILE_TOKENS:
        raise InvalidInputError(
            f"{pad.path} has about {counted(pad.tokens, 'token')}, and only a file of more than "
            f"{_SHORT_FILE_TOKENS} is summarised. Use read_file."
        )
    answer, cached = await _ask(call, Model.named(SUMMARY_MODEL), [pad], "")

    def render(text: str, complete: bool) -> str:
        reply = {
            "path": pad.path,
            "current_version": pad.version,
            "summary": text,
            "cached": cached,
            "estimated_tokens": pad.tokens,
        }
        return _json(reply, complete)

    return _within(call.budget(), answer, render)


def _pads_at(view: Scratchpad, path: str) -> list[Pad]:
    """Never a bare prefix or a whole project: only what was named leaves the machine."""
    if not view.caller.prefix(path).path:
        raise InvalidInputError(f"{checks.quoted(path)} names no pad or space. Give one, such as auth.")
    with suppress(NotFoundError, InvalidInputError):
        return [view.stat(path)]
    return view.list(f"{path}/") or [view.stat(path.rstrip("/"))]


async def _ask(call: Call, model: Model, pads: list[Pad], question: str) -> tuple[Answer, bool]:
    """The answer, and whether it came from the cache."""
    checks.storable(question, "The question")
    inquiry = Inquiry(pads, str(model), question.strip(), model.effort)
    key = id(call.pads.handle.store), call.pads.caller.tenant, inquiry.key
    with _flights.join(key, lambda: _find_or_consult(call, model, inquiry)) as flight:
        seconds = count(_PROGRESS_SECONDS, _PROGRESS_SECONDS)
        while (await asyncio.wait([flight], timeout=_PROGRESS_SECONDS))[1]:
            await call.report_progress(next(seconds), None, f"Waiting for {model.name}")
        return flight.result()


async def _find_or_consult(call: Call, model: Model, inquiry: Inquiry) -> tuple[Answer, bool]:
    answers = Answers(call.pads.handle)
    if (text := await asyncio.to_thread(answers.find, inquiry)) is not None:
        return Answer(text, complete=True), True
    reader.check_size(model, inquiry.question, sum(pad.tokens for pad in inquiry.pads))

    def load(view: Scratchpad) -> list[Document]:
        return [
            Document(pad.title or pad.path, view.read(pad.path, version=pad.version).text)
            for pad in inquiry.pads
        ]

    answer = await reader.consult(model, await call.run(lambda store: store.snapshot(load)), inquiry.question)
    if answer.complete and call.budget().holds(answer.text):
        await asyncio.to_thread(answers.keep, inquiry, answer.text)
    return answer, False


def _json(reply: dict[str, object], complete: bool) -> str:
    return compact_json(reply if complete else reply | {"truncated": True})


def _within(budget: Budget, answer: Answer, render: Callable[[str, bool], str]) -> str:
    """The reply, with as much of the answer as fits once it is framed and escaped."""
    text, complete = answer
    while not budget.holds(reply := render(text, complete)) and text:
        text, complete = budget.fit(text[: len(text) * 19 // 20]), False
    return reply
