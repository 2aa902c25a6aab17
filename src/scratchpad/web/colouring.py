"""Syntax colours for blocks of code."""

import time
from functools import lru_cache
from html import escape
from itertools import takewhile

import pygments
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_MOST_LINE_CHARS = 400
_FORMATTER: HtmlFormatter[str] = HtmlFormatter(nowrap=True)


@lru_cache(maxsize=256)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name({"jsonc": "json", "sol": "solidity"}.get(language, language), stripnl=False)
    except ClassNotFound:
        return None


def is_language(name: str) -> bool:
    return name in ("yml", "csv", "tsv", "log") or _lexer(name) is not None


def coloured(text: str, language: str, deadline: float) -> str:
    """Some lexers are slow on text that never closes a string or a comment. Such text goes plain."""
    if time.monotonic() > deadline or max(map(len, text.split("\n"))) > _MOST_LINE_CHARS:
        return escape(text)
    if not language or not (lexer := _lexer(language)):
        return escape(text)
    tokens = list(takewhile(lambda _: time.monotonic() < deadline, lexer.get_tokens(text)))
    return pygments.format(tokens, _FORMATTER) if time.monotonic() < deadline else escape(text)
