"""One prompt and its answer, in each of the three APIs."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from scratchpad.llm.models import Answer, Model, ModelError, TooLongError

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic
    from openai import AsyncOpenAI

Ask = Callable[[str, str], Awaitable[Answer]]
"""Takes instructions and a prompt."""

_NO_SUCH_ROUTE = (404, 405, 501)


class OpenAIApi:
    def __init__(self, client: "AsyncOpenAI", model: Model) -> None:
        self._model = model
        # The SDK imports each resource when it is first touched.
        self._responses, self._chat = client.responses, client.chat.completions
        self._has_responses = not model.is_local

    async def ask(self, instructions: str, prompt: str) -> Answer:
        from openai import APIStatusError

        if self._has_responses:
            try:
                return await self._ask_responses(instructions, prompt)
            except APIStatusError as error:
                # A gateway may serve OpenAI's models through Chat Completions alone.
                if error.status_code not in _NO_SUCH_ROUTE or error.code == "model_not_found":
                    raise
                self._has_responses = False
        return await self._ask_chat(instructions, prompt)

    async def _ask_responses(self, instructions: str, prompt: str) -> Answer:
        from openai import omit

        model = self._model
        # No limit on the output, which reasoning would use up before the answer began.
        response = await self._responses.create(
            model=model.name,
            instructions=instructions,
            input=prompt,
            reasoning={"effort": model.effort} if model.effort else omit,
            store=False,
        )
        if response.status == "failed":
            raise ModelError(f"{model} failed while answering. Try again.")
        parts = [part for item in response.output if item.type == "message" for part in item.content]
        if any(part.type == "refusal" for part in parts):
            raise _declined(model)
        return Answer(response.output_text, response.status == "completed")

    async def _ask_chat(self, instructions: str, prompt: str) -> Answer:
        from openai import omit

        model = self._model
        completion = await self._chat.create(
            model=model.name,
            messages=[{"role": "system", "content": instructions}, {"role": "user", "content": prompt}],
            reasoning_effort=model.effort or omit,
            max_tokens=model.reply_tokens if model.is_local else omit,
        )
        usage, choice = completion.usage, completion.choices[0]
        if usage and (usage.prompt_tokens or 0) > model.window_tokens - model.reply_tokens:
            raise TooLongError  # The server may have dropped some of the prompt to make room.
        if choice.message.refusal:
            raise _declined(model)
        return Answer(choice.message.content or "", choice.finish_reason not in ("length", "content_filter"))


class AnthropicApi:
    def __init__(self, client: "AsyncAnthropic", model: Model) -> None:
        self._model = model
        self._messages = client.messages

    async def ask(self, instructions: str, prompt: str) -> Answer:
        message = await self._messages.create(
            model=self._model.name,
            max_tokens=self._model.reply_tokens,
            system=instructions,
            messages=[{"role": "user", "content": prompt}],
        )
        if message.stop_reason == "refusal":
            raise _declined(self._model)
        if message.stop_reason == "model_context_window_exceeded":
            raise TooLongError
        text = "".join(block.text for block in message.content if block.type == "text")
        return Answer(text, message.stop_reason in ("end_turn", "stop_sequence"))


def _declined(model: Model) -> ModelError:
    return ModelError(f"{model} declined to answer. Reword the question, or read the text yourself.")
