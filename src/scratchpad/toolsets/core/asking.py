"""`pad_ask`: a model's answer about a pad or a space."""

from contextlib import suppress

from scratchpad import Scratchpad, settings
from scratchpad.core import checks
from scratchpad.errors import InvalidInputError, NotFoundError
from scratchpad.llm.models import Model
from scratchpad.model import Pad
from scratchpad.toolsets.asking import ask, fitting_reply
from scratchpad.toolsets.kit import Call, Effect, tool


@tool(Effect.READS, open_world=True)
async def pad_ask(call: Call, path: str, question: str = "") -> str:
    """A model's answer about a pad or space; no question: a summary."""
    model = Model.named(settings.model() or "")
    pads = await call.run(lambda store: store.snapshot(lambda view: _pads_at(view, path)))
    path = call.pads.caller.show(*call.pads.caller.prefix(path))
    if not any(pad.chars for pad in pads):
        raise InvalidInputError(f"{path} is empty, so there is nothing to ask about. Write to it first.")
    answer, cached = await ask(call, model, pads, question)
    subject = f"{pads[0].path} v{pads[0].version}" if len(pads) == 1 else f"{path} {len(pads)} pads"

    def render(text: str, complete: bool) -> str:
        ending = "" if complete else "\n[cut short: ask a narrower question]"
        return f"{subject} by {model.name}{' (cached)' * cached}\n{text}{ending}"

    return fitting_reply(call.budget(), answer, render)


def _pads_at(view: Scratchpad, path: str) -> list[Pad]:
    """Never a bare prefix or a whole project: only what was named leaves the machine."""
    if not view.caller.prefix(path).path:
        raise InvalidInputError(f"{checks.quoted(path)} names no pad or space. Give one, such as auth.")
    with suppress(NotFoundError, InvalidInputError):
        return [view.stat(path)]
    return view.list(f"{path}/") or [view.stat(path.rstrip("/"))]
