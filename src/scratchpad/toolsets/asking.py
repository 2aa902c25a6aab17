"""What the tools that send pad text to a model share."""

import asyncio
from collections.abc import Callable
from itertools import count

from scratchpad import Scratchpad
from scratchpad.core import checks
from scratchpad.core.answers import Answers, Inquiry
from scratchpad.llm import reader
from scratchpad.llm.flights import Flights
from scratchpad.llm.models import Answer, Model
from scratchpad.llm.parts import Document
from scratchpad.model import Pad
from scratchpad.text.tokens import Budget
from scratchpad.toolsets.kit import Call, compact_json

_PROGRESS_SECONDS = 1

_flights: Flights[tuple[Answer, bool]] = Flights()


async def ask(call: Call, model: Model, pads: list[Pad], question: str) -> tuple[Answer, bool]:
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


def json_reply(reply: dict[str, object], complete: bool) -> str:
    return compact_json(reply if complete else reply | {"truncated": True})


def fitting_reply(budget: Budget, answer: Answer, render: Callable[[str, bool], str]) -> str:
    """The reply, with as much of the answer as fits once it is framed and escaped."""
    text, complete = answer
    while not budget.holds(reply := render(text, complete)) and text:
        text, complete = budget.fit(text[: len(text) * 19 // 20]), False
    return reply
