"""A toolset's prompts."""

from collections.abc import Sequence
from typing import Any

import mcp_types as types

from scratchpad.core.checks import quoted
from scratchpad.errors import NotFoundError
from scratchpad.server.requests import Context, Identify, protocol_errors
from scratchpad.toolsets.kit import Prompt


def handlers(prompts: Sequence[Prompt], identify: Identify) -> dict[str, Any]:
    """Arguments for the SDK's `Server`."""
    by_name = {prompt.name: prompt for prompt in prompts}

    async def list_prompts(context: Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_describe(prompt) for prompt in prompts])

    async def get_prompt(context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        with protocol_errors(context):
            await identify(context)
            if not (prompt := by_name.get(params.name)):
                raise NotFoundError(
                    f"There is no prompt {quoted(params.name)} here. Use one of: {', '.join(by_name)}."
                )
            content = types.TextContent(text=prompt.render(params.arguments or {}))
        return types.GetPromptResult(
            description=prompt.description, messages=[types.PromptMessage(role="user", content=content)]
        )

    return {"on_list_prompts": list_prompts, "on_get_prompt": get_prompt} if prompts else {}


def _describe(prompt: Prompt) -> types.Prompt:
    arguments = [
        types.PromptArgument(name=name, description=description, required=False)
        for name, description in prompt.arguments.items()
    ]
    return types.Prompt(name=prompt.name, description=prompt.description, arguments=arguments)
