"""The terms by which text is indexed and found.

Changing what a text's terms are changes the stored format: every chunk must then be indexed again.
"""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from operator import add

import Stemmer

UNSPACED = (
    "\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u1049\u1050-\u109f\u1780-\u17d3"  # Thai, Lao, Tibetan, Myanmar, Khmer
    "\u1100-\u11ff\uac00-\ud7a3"  # Hangul, whose words carry their particles
    "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3105-\u312f\u31f0-\u31ff"  # Kana and Bopomofo
    "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
)
"""Scripts in which spaces do not show where words end, as the inside of a character class."""

_MOST_TERM_CHARS = 64
_MOST_CACHED = 1 << 15

_RUN = re.compile(f"([{UNSPACED}]+)")
_LETTERS = r"[^\x00-/:-@\[-`{-\x7f]+"
_PIECE = re.compile(_LETTERS)
_COMPOUND = re.compile(rf"{_LETTERS}(?:(?:[-_./:@#'\\]+|\+|&){_LETTERS})*(\+\+|#)?")
_POSSESSIVE = re.compile(r"(?<=\w)'s\b")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{2})(?=[0-9]+$)")
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_AROUND_WORDS = "!\"$%&'()*,-./:;<=>?@[\\]^`{|}~"
"""Signs that add nothing at either end of a word."""
_STROKES = str.maketrans("đłøıё", "dloiе")

_STEMMERS = {
    "LATIN": Stemmer.Stemmer("english", 0),
    "CYRILLIC": Stemmer.Stemmer("russian", 0),
    "GREEK": Stemmer.Stemmer("greek", 0),
    "ARABIC": Stemmer.Stemmer("arabic", 0),
    "DEVANAGARI": Stemmer.Stemmer("hindi", 0),
}
_stemming = threading.Lock()  # A stemmer has state.


def count_terms(text: str) -> Counter[str]:
    words, runs = separate(text)
    counts = Counter(terms_of_words(words))
    if runs:
        counts.update("".join(runs))
        counts.update(chain.from_iterable(map(bigrams, runs)))
    return counts


def separate(text: str) -> tuple[list[str], list[str]]:
    """What stands between spaces, and apart from that, the runs of unspaced scripts."""
    if text.isascii():
        return text.split(), []
    parts = _RUN.split(_normalised(text))
    return " ".join(parts[::2]).split(), parts[1::2]


def bigrams(run: str) -> Iterator[str]:
    return map(add, run, run[1:])


def terms_of_words(words: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(map(_known.__getitem__, words))


def is_identifier(word: str) -> bool:
    """Whether it has parts or signs, as `userId`, `OPS-417` and `C++` do."""
    return any(sign in term for term in _known[word] for sign in "_+#")


def fold(text: str) -> str:
    """Text without what phrases may differ in: case, width, spacing and the apostrophe's shape."""
    text = text if text.isascii() else _normalised(text).replace("’", "'")
    return " ".join(text.casefold().split())


def _normalised(text: str) -> str:
    """NFKC is far quicker on normal text, as most Chinese sentences are but for these signs."""
    for wide, narrow in zip("，（）：；！？", ",():;!?", strict=True):
        text = text.replace(wide, narrow)
    return "。".join([unicodedata.normalize("NFKC", sentence) for sentence in text.split("。")])


class _KnownWords(dict[str, tuple[str, ...]]):
    def __missing__(self, word: str) -> tuple[str, ...]:
        if len(word) > _MOST_TERM_CHARS:
            return _analyse(word)
        if len(self) >= _MOST_CACHED:
            self.clear()
        bare = word.strip(_AROUND_WORDS)
        terms = self[word] = _analyse(word) if bare == word else self[bare]
        return terms


_known = _KnownWords()


def _analyse(word: str) -> tuple[str, ...]:
    """An identifier gives its parts and each pair of neighbours, so `io.py` is found in `src/io.py:42`."""
    if not word.isascii():
        word = "".join(map(_plain, word))
    elif word.isalpha() and word[1:].islower():
        return (_stem(word.lower()),)
    terms: list[str] = []
    for compound in _COMPOUND.finditer(_POSSESSIVE.sub("", word) if "'" in word else word):
        parts: list[str] = []
        for piece in _PIECE.findall(compound[0]):
            humps = _HUMP.split(piece) if len(piece) <= _MOST_TERM_CHARS else [piece]
            parts += [hump.casefold().lower() for hump in humps]
            if len(humps) > 1:
                terms.append(_stem(piece.casefold().lower()))
        terms += map(_stem, parts)
        terms += [_stem(bare) for part in parts if not part.isascii() and (bare := _unaccented(part)) != part]
        terms += [f"{left}_{right}"[:_MOST_TERM_CHARS] for left, right in pairwise(parts)]
        if compound[1]:
            terms.append((parts[-1] + compound[1])[:_MOST_TERM_CHARS])
    return tuple(terms)


def _plain(character: str) -> str:
    """Letters stay, a symbol such as an emoji becomes a word, and what is invisible goes."""
    kind = unicodedata.category(character)
    if character == "\u200b":
        return " "
    if kind == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    if character.isascii() or kind[0] in "LMN":
        return character
    if kind in ("So", "Cn"):  # Unassigned here may be an emoji in a later Unicode.
        return f" {character} "
    return {"’": "'", "‐": "-"}.get(character, " ")


def _unaccented(word: str) -> str:
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", word.translate(_STROKES)))
    return unicodedata.normalize("NFC", bare)


@lru_cache(maxsize=_MOST_CACHED // 4)
def _stem(word: str) -> str:
    word = word[:_MOST_TERM_CHARS]
    script = "LATIN" if word.isascii() else unicodedata.name(word[0], "").partition(" ")[0]
    if stemmer := _STEMMERS.get(script):
        with _stemming:
            return str(stemmer.stemWord(word))[:_MOST_TERM_CHARS] or word
    return word
