"""Reaching a provider through its SDK, and putting its failures into words that hold no key."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

from scratchpad import settings
from scratchpad.llm.apis import AnthropicApi, Ask, OpenAIApi
from scratchpad.llm.models import Answer, Model, ModelError, TooLongError

# Below warnings, these log whole requests, URLs and the headers of replies.
_TALKATIVE_LOGGERS = ("openai", "anthropic", "httpx2", "httpcore2")
_TOO_LONG = re.compile(
    r"context[ _](length|window|size|limit)|(prompt|input) is too long|maximum (context|model length)", re.I
)
_CONNECT_SECONDS = 5
_LONGEST_PAUSE_SECONDS = 10
_QUOTED_CHARS = 300


@asynccontextmanager
async def connect(model: Model) -> AsyncIterator[Ask]:
    """The SDK retries twice. How long all of it may take is for the caller to limit."""
    connection = await asyncio.to_thread(_Connection, model)
    async with connection.client:
        yield connection.ask


class _Connection:
    """Making the first takes seconds, for the SDK's import."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._key = settings.model_key(model.provider)
        if not self._key and not model.is_local:
            raise ModelError(
                f"{model} needs a key. Set {model.variable('API_KEY')} in the server's environment."
            )
        try:
            self._sdk = sdk = import_module(model.provider)
        except ImportError:
            raise ModelError(
                f"The {model.provider} package is not installed. Install Scratchpad with its llm extra: "
                "in its checkout, run `./scripts/install all`, or give '.[llm]' to pip or uv as before."
            ) from None
        for name in _TALKATIVE_LOGGERS:
            logging.getLogger(name).setLevel(logging.WARNING)
        is_openai = model.provider == "openai"
        self.client = (sdk.AsyncOpenAI if is_openai else sdk.AsyncAnthropic)(
            api_key=self._key or "none",
            base_url=_checked_url(model),
            timeout=sdk.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=sdk.DefaultAsyncHttpxClient(event_hooks={"response": [_decline_long_pause]}),
        )
        self._api = OpenAIApi(self.client, model) if is_openai else AnthropicApi(self.client, model)

    async def ask(self, instructions: str, prompt: str) -> Answer:
        model, url = self._model, self._model.variable("BASE_URL")
        try:
            text, complete = await self._api.ask(instructions, prompt)
            # JSON can carry the two things that no store holds.
            text = text.encode(errors="replace").decode().replace("\0", "").strip()
        except self._sdk.APIStatusError as error:
            raise self._refusal(error.status_code, error.body) from None
        except self._sdk.APIConnectionError:
            raise ModelError(f"{model} could not be reached. Check the network and {url}.") from None
        except (self._sdk.APIError, AttributeError, LookupError, TypeError, ValueError):
            # The SDKs pass on a body of any shape unchecked.
            raise ModelError(f"What came back for {model} is not a model's reply. Check {url}.") from None
        if not text:
            raise ModelError(f"{model} gave an empty reply. Try again, or reword the question.")
        return Answer(text, complete)

    def _refusal(self, status: int, body: object) -> ModelError:
        model = self._model
        if status in (401, 403):  # Their text may quote a part of the key.
            return ModelError(f"{model} refused the key (HTTP {status}). Check {model.variable('API_KEY')}.")
        if status == 413 or (status != 429 and _TOO_LONG.search(str(body))):
            return TooLongError()
        if status == 429:
            advice = "Wait and try again, or check the account's limits."
        elif status >= 500:
            advice = "Try again later."
        else:
            advice = f"Check the model's name and {model.variable('BASE_URL')}."
        said = _message_in(body).replace(self._key, "[key]") if self._key else _message_in(body)
        return ModelError(f"{model} failed with HTTP {status}: {said[:_QUOTED_CHARS]!r}. {advice}")


def _message_in(body: object) -> str:
    while isinstance(body, dict):
        body = body.get("error") or body.get("message") or body.get("detail")
    return body if isinstance(body, str) else ""


def _checked_url(model: Model) -> str:
    import httpx2

    try:
        url = httpx2.URL(model.base_url)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host:
        # Not shown, since it may hold a password.
        raise ModelError(f"{model.variable('BASE_URL')} is not a URL. Start it with http:// or https://.")
    return model.base_url


async def _decline_long_pause(response: Any) -> None:
    """The SDKs would sleep through the call's whole time, and a rate limit would read as a timeout."""
    pause = response.headers.get("retry-after", "")
    if pause.isdecimal() and float(pause) > _LONGEST_PAUSE_SECONDS:
        response.headers["x-should-retry"] = "false"
