"""The words of a query that is matched by substring."""

import re
import unicodedata
from itertools import groupby

from scratchpad.text.terms import UNSPACED

_UNSPACED = re.compile(f"[{UNSPACED}]")
_HAN_RUN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003ffff]{3,}")
_KANA_OR_HANGUL = re.compile("[\u3041-\u30ff\uac00-\ud7a3]")
# The signs in `C++` and `C#` belong to the word. All other punctuation only parts words.
_SIGNED = re.compile(r"([a-z0-9]+(?:\+\+|#))(?![a-z0-9])")


def folded(text: str) -> str:
    """Text without what a match may differ in: case and width."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def segmented(query: str, chinese: bool | None) -> str:
    """The query with spaces between its Chinese words. None: unless it looks Japanese or Korean."""
    if chinese is None:
        chinese = not _KANA_OR_HANGUL.search(query)
    if not chinese or not _HAN_RUN.search(query):
        return query
    import rjieba  # Its dictionary is large, so it loads only for a run that can hold several words.

    return _HAN_RUN.sub(lambda run: f" {' '.join(rjieba.cut(run[0]))} ", query).strip()


def keywords(query: str) -> list[str]:
    """Folded words, runs of unspaced scripts and symbols. A query of nothing but signs stands for itself."""
    pieces = _SIGNED.split(query := folded(query))
    words = pieces[1::2]
    for piece in pieces[::2]:
        for kind, group in groupby(piece, _kind):
            if kind == "symbol":
                words += group
            elif kind and (word := "".join(group)).strip("-_"):
                words.append(word)
    return words or query.split()


def is_term(character: str) -> bool:
    """Whether the index lists every text that holds this character, whatever stands around it."""
    return _kind(character) in ("unspaced", "symbol")


def _kind(character: str) -> str | None:
    if _UNSPACED.match(character):
        return "unspaced"
    category = unicodedata.category(character)
    if category in ("So", "Cn"):
        return "symbol"
    is_letter = category[0] in "LMN" and not "\ufe00" <= character <= "\ufe0f"
    return "word" if is_letter or character in "-_" else None
