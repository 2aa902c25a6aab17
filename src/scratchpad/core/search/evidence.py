"""Where a question's terms occur, from the index and from the chunks that it has not seen yet."""

from collections.abc import Iterator, Mapping
from math import log
from typing import NamedTuple

from scratchpad.core.pads import lookup
from scratchpad.core.session import TENANT, Session
from scratchpad.core.upkeep import indexing
from scratchpad.core.upkeep.indexing import PATH_CHUNK
from scratchpad.model import KIB
from scratchpad.store.contract import CHUNK_BITS
from scratchpad.store.tables import PadRow
from scratchpad.text.question import Question

POSTINGS_AT_ONCE = 16_000
CHUNK_BYTES = 4 * KIB

_READ_WHOLE_BYTES = 128 * KIB


class Evidence(NamedTuple):
    """One term's occurrences, and its weight as a sign of the right pad and of the right chunk."""

    term: str
    pad_weight: float
    chunk_weight: float
    in_chunks: dict[int, int]
    in_pads: dict[int, int]
    in_paths: set[int]


class Round(NamedTuple):
    evidence: list[Evidence]
    worth: dict[str, float]
    """The chunk weight of every term, also of those whose occurrences this round leaves out."""


def gather(session: Session, question: Question, rows: Mapping[int, PadRow] | None) -> Iterator[Round]:
    """The terms in rounds of bounded cost, the most telling first. `rows` is the scope, if it is narrow."""
    index, weights = session.tx.terms, question.weights
    frequencies = index.frequencies(weights.keys())
    if rows is not None and _is_quicker_to_read(rows, sum(frequencies.values())):
        fresh = _count(session, question, _all_chunks(session, rows))
        found = [
            _weigh(session, term, weights[term], fresh[term], frequencies.get(term, 0)) for term in fresh
        ]
        yield Round(found, {each.term: each.chunk_weight for each in found})
        return
    stale = set(indexing.backlog(session))
    unread = sorted(chunk for chunk in stale if rows is None or chunk >> CHUNK_BITS in rows)
    fresh = _count(session, question, unread)
    costs = {term: frequencies.get(term, 0) + len(fresh.get(term, ())) for term in weights}
    worth = {term: weights[term] * _chunk_rarity(session, cost) for term, cost in costs.items() if cost}
    for terms in _rounds(costs, weights):
        found = []
        for term in terms:
            counts: dict[int, int] = {}
            for count, chunks in index.postings(term) if term in frequencies else ():
                counts |= dict.fromkeys(chunks, count)
            for chunk in counts.keys() & stale:
                del counts[chunk]
            found.append(_weigh(session, term, weights[term], counts | fresh.get(term, {})))
        yield Round(found, worth | {each.term: each.chunk_weight for each in found})


def _rounds(costs: Mapping[str, int], weights: Mapping[str, float]) -> Iterator[list[str]]:
    terms: list[str] = []
    spent = 0
    for term in sorted(filter(costs.get, costs), key=lambda term: costs[term] / weights[term]):
        # One term alone ranks poorly, so a second that matters may cost more.
        most = POSTINGS_AT_ONCE * (1 + weights[term] if len(terms) == 1 else 1)
        if terms and spent + costs[term] > most:
            yield terms
            terms, spent = [], 0
        terms.append(term)
        spent += costs[term]
    yield terms


def _is_quicker_to_read(rows: Mapping[int, PadRow], postings: int) -> bool:
    size = sum(row.size_bytes for row in rows.values())
    return postings > POSTINGS_AT_ONCE / 4 and size <= _READ_WHOLE_BYTES


def _all_chunks(session: Session, rows: Mapping[int, PadRow]) -> list[int]:
    return sorted(
        pad << CHUNK_BITS | number
        for pad, row in rows.items()
        for number in (*lookup.rope(session, row).chunk_spans(), PATH_CHUNK)
    )


def _count(session: Session, question: Question, chunks: list[int]) -> dict[str, dict[int, int]]:
    found: dict[str, dict[int, int]] = {}
    for chunk, text in indexing.texts_of(session, chunks):
        for term, count in question.counts(text).items():
            found.setdefault(term, {})[chunk] = count
    return found


def _weigh(session: Session, term: str, weight: float, counts: dict[int, int], at_least: int = 0) -> Evidence:
    """`at_least` is how many chunks are known to hold the term, where `counts` covers only a few pads."""
    in_pads: dict[int, int] = {}
    in_paths = set()
    for chunk, count in counts.items():
        pad = chunk >> CHUNK_BITS
        if chunk & PATH_CHUNK == PATH_CHUNK:
            in_paths.add(pad)
            count = 0
        in_pads[pad] = in_pads.get(pad, 0) + count
    pad_rarity = _rarity(max(len(in_pads), at_least), session.ledgers[TENANT].pads)
    chunk_rarity = _chunk_rarity(session, max(len(counts), at_least))
    return Evidence(term, weight * pad_rarity, weight * chunk_rarity, counts, in_pads, in_paths)


def _chunk_rarity(session: Session, holders: int) -> float:
    ledger = session.ledgers[TENANT]
    return _rarity(holders, ledger.pads + ledger.text_bytes // CHUNK_BYTES)


def _rarity(holders: int, total: int) -> float:
    """BM25's inverse document frequency, in the form that is never negative."""
    return log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))
