"""The tool that has a model summarise a file."""

from scratchpad.core.answers import SUMMARY_MODEL
from scratchpad.errors import InvalidInputError, NotFoundError
from scratchpad.llm.models import Model
from scratchpad.text.wording import counted
from scratchpad.toolsets.asking import ask, fitting_reply, json_reply
from scratchpad.toolsets.files.areas import file_not_found, in_area
from scratchpad.toolsets.kit import Call, Effect, tool

_SHORT_FILE_TOKENS = 2000


@tool(Effect.READS, open_world=True)
async def summarize_file(call: Call, agent_id: str, path: str) -> str:
    """Have Claude Haiku summarise a file of more than 2,000 tokens. Cached for each version."""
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
    answer, cached = await ask(call, Model.named(SUMMARY_MODEL), [pad], "")

    def render(text: str, complete: bool) -> str:
        reply = {
            "path": pad.path,
            "current_version": pad.version,
            "summary": text,
            "cached": cached,
            "estimated_tokens": pad.tokens,
        }
        return json_reply(reply, complete)

    return fitting_reply(call.budget(), answer, render)
