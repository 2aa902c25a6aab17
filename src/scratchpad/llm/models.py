"""Which model to ask, where it is served, and how much it can read."""

import re
from typing import Literal, NamedTuple, Self

from scratchpad import settings
from scratchpad.errors import InvalidInputError, ScratchpadError

Effort = Literal["minimal", "low", "medium", "high"]

_SERVICES = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_PROVIDERS_OWN = re.compile(r"gpt-\d|o\d|claude-")
_TAKES_EFFORT = re.compile(r"gpt-[5-9]")

_HOSTED_WINDOW_TOKENS = 128_000
# Some local servers drop what passes their window without a word, so assume a small one.
_LOCAL_WINDOW_TOKENS = 4096
_MOST_REPLY_TOKENS = 4096


class ModelError(ScratchpadError):
    """The model could not be asked, or gave no answer."""

    code = "model"


class TooLongError(ModelError):
    """The prompt passed the model's window."""


class Answer(NamedTuple):
    text: str
    complete: bool
    """False if the model was stopped before it had finished."""


class Model(NamedTuple):
    provider: str
    name: str
    effort: Effort | None
    base_url: str
    is_local: bool
    """Another maker's model on a compatible server, which may need no key."""
    window_tokens: int

    @classmethod
    def named(cls, spec: str, effort: Effort | None = None) -> Self:
        """The model `provider:name`, as the environment sets it up. `effort` is kept only if it applies."""
        provider, _, name = spec.partition(":")
        if provider not in _SERVICES or not name:
            raise InvalidInputError(f"SCRATCHPAD_MODEL is {spec}. Set it to openai:NAME or anthropic:NAME.")
        base_url = settings.model_base_url(provider)
        is_local = base_url is not None and not _PROVIDERS_OWN.match(name)
        return cls(
            provider,
            name,
            effort if _TAKES_EFFORT.search(name) else None,
            base_url or _SERVICES[provider],
            is_local,
            settings.model_window_tokens() or (_LOCAL_WINDOW_TOKENS if is_local else _HOSTED_WINDOW_TOKENS),
        )

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"

    @property
    def reply_tokens(self) -> int:
        return min(self.window_tokens // 4, _MOST_REPLY_TOKENS)

    def variable(self, suffix: str) -> str:
        return f"{self.provider.upper()}_{suffix}"
