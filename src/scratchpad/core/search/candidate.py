"""A pad that may answer a question, and the lines in it that answer best."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from math import fsum
from typing import NamedTuple

from scratchpad.core.pads import lookup
from scratchpad.core.session import Session
from scratchpad.model import Snippet
from scratchpad.store.tables import PadRow
from scratchpad.text import snippets
from scratchpad.text.lines import split_lines, without_line_end
from scratchpad.text.question import Phrase, Question
from scratchpad.text.rope import Rope

_MARKED_SHARE = 0.1


class Weights(NamedTuple):
    """What each of a question's terms is worth in this store."""

    question: Question
    terms: dict[str, float]

    def of_terms(self, terms: Iterable[str]) -> float:
        return fsum([self.terms.get(term, 0) for term in terms])

    def of_phrases(self, phrases: Iterable[Phrase]) -> float:
        return fsum([phrase.weight * self.of_terms(phrase.terms) for phrase in phrases])


class Line(NamedTuple):
    """A line that holds some of the terms; or of a line longer than a chunk, one part."""

    score: float
    offset: int
    text: str
    """With its line end, if this part has it."""


class Candidate:
    def __init__(self, session: Session, row: PadRow, weights: Weights) -> None:
        self.row = row
        self.score = 0.0
        self.chunks: dict[int, float] = {}
        """The score of each chunk that holds a term."""
        self._session = session
        self._weights = weights
        self._lines: dict[int, list[Line]] = {}

    @cached_property
    def rope(self) -> Rope:
        return lookup.rope(self._session, self.row)

    @cached_property
    def _spans(self) -> dict[int, tuple[int, int]]:
        return self.rope.chunk_spans()

    def chunk_text(self, number: int) -> str:
        return self.rope.text(*self._spans[number])

    def line_numbers(self, chunk: int) -> range:
        """Of the lines that have a part in the chunk."""
        start, end = self._spans[chunk]
        return range(self.rope.line_at(start), self.rope.line_at(end - 1) + 1)

    def best_chunks(self) -> list[int]:
        return sorted(self.chunks, key=lambda number: (-round(self.chunks[number], 9), number))

    def best_line_score(self) -> float:
        return max((line.score for line in self.lines(self.best_chunks()[:1])), default=0)

    def lines(self, chunks: Iterable[int]) -> list[Line]:
        """The matching lines of these chunks, the best first."""
        found = []
        for number in chunks:
            if number not in self._lines:
                self._lines[number] = list(self._read(number))
            found += self._lines[number]
        return sorted(found, key=lambda line: (-line.score, line.offset))

    def snippet(self, line: Line) -> Snippet:
        text, worth = without_line_end(line.text), self._weights.terms
        places = self._weights.question.places(text)
        least = _MARKED_SHARE * max((worth.get(term, 0) for _, term in places), default=0)
        places = [(span, term) for span, term in places if worth.get(term, 0) >= least]
        return snippets.snippet(
            self.rope.line_at(line.offset),
            text,
            snippets.merged(span for span, _ in places),
            focus=self._richest(places, snippets.width_at(text, 0) * 3 // 4),
            starts_line=self.rope.text(line.offset - 1, line.offset) in ("", "\n"),
            ends_line=text != line.text or line.offset + len(text) == len(self.rope),
        )

    def _read(self, number: int) -> Iterator[Line]:
        question, offset = self._weights.question, self._spans[number][0]
        for text in split_lines(self.chunk_text(number)):
            if score := self._weights.of_terms(question.terms_in(text)):
                yield Line(score + self._weights.of_phrases(question.phrases_in(text)), offset, text)
            offset += len(text)

    def _richest(self, places: list[tuple[snippets.Span, str]], width: int) -> snippets.Span | None:
        """The shortest stretch, within `width`, whose different terms are worth most."""
        best, most, first, total = None, (0.0, 0), 0, 0.0
        inside: Counter[str] = Counter()
        for last, ((_, end), term) in enumerate(places):
            total += 0 if inside[term] else self._weights.terms.get(term, 0)
            inside[term] += 1
            (start, _), oldest = places[first]
            while first < last and (end - start > width or inside[oldest] > 1):
                inside[oldest] -= 1
                total -= 0 if inside[oldest] else self._weights.terms.get(oldest, 0)
                first += 1
                (start, _), oldest = places[first]
            if (worth := (round(total, 6), start - end)) > most:
                best, most = (start, end), worth
        return best
