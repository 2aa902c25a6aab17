"""A query in plain words: its terms and phrases, and where a text has them."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from scratchpad.text.snippets import Span
from scratchpad.text.terms import (
    UNSPACED,
    bigrams,
    count_terms,
    fold,
    is_identifier,
    separate,
    terms_of_words,
)

# These say little about the subject, yet notes hold them rarely enough to make them look telling.
_ASKING = """
a about an and any are as at be been but by can could did do does for from had has have how i if in into is it
its many me much my of on or our should so than that the their them then there these they this those to us was
we were what when where which who whom whose why will with would you your
"""
_ASKING_TERMS = frozenset(terms_of_words(_ASKING.split()))
_ASKING_WEIGHT = 0.2
_CHARACTER_WEIGHT = 0.5

_IDENTIFIER_WEIGHT = 0.5
_PHRASE_WEIGHT = 5.0
"""More than its words can earn by being repeated, or by standing in a path."""
_MOST_PHRASES = 8

_QUOTED = re.compile('["“”„「」『』«»`]([^"“”„「」『』«»`]+)["“”„「」『』«»`]')
_WORD = re.compile(rf"[^\s!-/:-@\[-`{{-~«»\u2000-\u206f\u3000-\u303f\uff01-\uff0f\uff1a-\uff20{UNSPACED}]+")
_SENTENCE_SIGNS = " .,;:!?¿¡。、\"'“”„「」『』«»`"


class Phrase(NamedTuple):
    """Text that counts for more when it is found whole."""

    terms: frozenset[str]
    weight: float
    pattern: re.Pattern[str]
    """Finds it in folded text."""


class Question:
    def __init__(self, query: str) -> None:
        words, runs = separate(query)
        self.weights = {
            term: _ASKING_WEIGHT if term in _ASKING_TERMS else 1.0 for term in terms_of_words(words)
        }
        """How much each term matters, before its rarity is known."""
        self._unspaced = dict.fromkeys("".join(runs), _CHARACTER_WEIGHT)
        self._unspaced |= {term: 1.0 for run in runs for term in (bigrams(run) if run[1:] else run)}
        self.weights |= self._unspaced
        wholes = dict.fromkeys([query, *_QUOTED.findall(query)], _PHRASE_WEIGHT)
        wholes |= {word: _IDENTIFIER_WEIGHT for word in words if word not in wholes and is_identifier(word)}
        phrases = filter(None, (_phrase(text, weight) for text, weight in wholes.items()))
        self.phrases = list(phrases)[:_MOST_PHRASES]

    def counts(self, text: str) -> Counter[str]:
        """How often `text` holds each of the terms."""
        words, runs = separate(text)
        counts = Counter(filter(self.weights.__contains__, terms_of_words(words)))
        if runs:
            joined = " ".join(runs)
            counts.update({term: joined.count(term) for term in self._unspaced if term in joined})
        return counts

    def terms_in(self, text: str) -> set[str]:
        """The keys of `counts`, in a fraction of the time."""
        words, runs = separate(text)
        found = self.weights.keys() & terms_of_words(words)
        if joined := " ".join(runs):
            found.update(term for term in self._unspaced if term in joined)
        return found

    def phrases_in(self, text: str) -> list[Phrase]:
        folded = fold(text) if self.phrases else ""
        return [phrase for phrase in self.phrases if phrase.pattern.search(folded)]

    def places(self, line: str) -> list[tuple[Span, str]]:
        """Each place where the line holds a term, in order."""
        found = [
            (word.span(), term)
            for word in _WORD.finditer(line)
            for term in terms_of_words([word[0]])
            if term in self.weights
        ]
        for term in self._unspaced:
            for form in {term, unicodedata.normalize("NFD", term)}:
                found += [(match.span(), term) for match in re.finditer(form, line)] if form in line else []
        return sorted(found)


def _phrase(text: str, weight: float) -> Phrase | None:
    text = text.strip(_SENTENCE_SIGNS)
    terms, folded = frozenset(count_terms(text)), fold(text)
    if not terms or (len(terms) == 1 and folded.isalnum()):
        return None
    # The edges are checked after the text itself, which lets the engine search for a fixed string.
    before = rf"(?<![a-z0-9].{{{len(folded)}}})" if _is_spaced_letter(folded[0]) else ""
    after = "(?![a-z0-9])" if _is_spaced_letter(folded[-1]) else ""
    return Phrase(terms, weight, re.compile(re.escape(folded) + before + after))


def _is_spaced_letter(character: str) -> bool:
    return character.isalnum() and bool(_WORD.match(character))
