"""Putting pads in order: BM25 over whole pads, plus what their paths, best chunks and phrases add.

Each stage is dearer than the last and sees fewer pads. The order is the same however much is asked for.
"""

from collections.abc import Iterator, Mapping
from itertools import islice

from scratchpad.core.pads.scopes import Scope
from scratchpad.core.search.candidate import Candidate, Weights
from scratchpad.core.search.evidence import CHUNK_BYTES, Evidence, gather
from scratchpad.core.session import TENANT, Session
from scratchpad.core.upkeep import indexing
from scratchpad.core.upkeep.indexing import PATH_CHUNK
from scratchpad.store.contract import CHUNK_BITS
from scratchpad.store.tables import PADS, PadRow
from scratchpad.text.question import Question

_K1, _B = 1.2, 0.75
_PATH_SHARE = 2.5
_CHUNK_SHARE = 0.5
_LINE_SHARE = 0.5

_POOL_PADS = 200
_PHRASE_CHUNKS = 100
_PHRASE_CHUNKS_A_PAD = 20
_CLOSELY_READ_PADS = 12


def rank(
    session: Session, question: Question, scope: Scope, rows: Mapping[int, PadRow] | None
) -> Iterator[Candidate]:
    """Pads that hold only terms too common for the first round come after all that hold a rarer one."""
    ledger = session.ledgers[TENANT]
    mean_bytes = max(ledger.text_bytes, 1) / max(ledger.pads, 1)
    seen: set[int] = set()
    for evidence, worth in gather(session, question, rows):
        weights = Weights(question, worth)
        pads = [pad for pad in _by_rough_score(evidence, rows) if pad not in seen]
        seen.update(pads)
        in_scope = _rows(session, pads, scope) if rows is None else (rows[pad] for pad in pads)
        while pool := [Candidate(session, row, weights) for row in islice(in_scope, _POOL_PADS)]:
            _score_pads(pool, evidence, mean_bytes)
            _score_chunks(pool, evidence, mean_bytes)
            _score_phrases(pool, evidence, weights)
            for candidate in _sort(pool)[:_CLOSELY_READ_PADS]:
                candidate.score += _LINE_SHARE * candidate.best_line_score()
            yield from _sort(pool)
        if rows is not None and len(seen) == len(rows):
            return


def _saturated(count: float, length: float = 1) -> float:
    return count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * length))


def _by_rough_score(evidence: list[Evidence], rows: Mapping[int, PadRow] | None) -> list[int]:
    """Lengths are not known yet, so repeats count for little: a long pad has many."""
    scores: dict[int, float] = {}
    for each in evidence:
        weight, in_pads = each.pad_weight, each.in_pads
        if rows is not None:
            in_pads = {pad: in_pads[pad] for pad in in_pads.keys() & rows.keys()}
        for pad, count in in_pads.items():
            scores[pad] = scores.get(pad, 0) + weight * count / (count + 0.3)
        for pad in each.in_paths & in_pads.keys():
            scores[pad] += weight * _PATH_SHARE
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)


def _rows(session: Session, pads: list[int], scope: Scope) -> Iterator[PadRow]:
    for start in range(0, len(pads), _POOL_PADS):
        batch = pads[start : start + _POOL_PADS]
        rows = {row.number: row for row in session.tx.get_many(PADS, (), batch)}
        yield from (
            row for row in map(rows.get, batch) if row and row.live and scope.holds(row.project, row.path)
        )


def _score_pads(pool: list[Candidate], evidence: list[Evidence], mean_bytes: float) -> None:
    for candidate in pool:
        pad, length = candidate.row.number, candidate.row.size_bytes / mean_bytes
        for each in evidence:
            if (count := each.in_pads.get(pad)) is not None:
                in_path = pad in each.in_paths
                candidate.score += each.pad_weight * (_saturated(count, length) + _PATH_SHARE * in_path)


def _score_chunks(pool: list[Candidate], evidence: list[Evidence], mean_bytes: float) -> None:
    """Terms that stand together are better evidence than the same terms spread over a long pad."""
    scores = {candidate.row.number: candidate.chunks for candidate in pool}
    lengths = {
        candidate.row.number: min(candidate.row.size_bytes, CHUNK_BYTES) / min(mean_bytes, CHUNK_BYTES)
        for candidate in pool
    }
    for each in evidence:
        for chunk in [chunk for chunk in each.in_chunks if chunk >> CHUNK_BITS in scores]:
            if (number := chunk & PATH_CHUNK) != PATH_CHUNK:
                pad = chunk >> CHUNK_BITS
                score = each.chunk_weight * _saturated(each.in_chunks[chunk], lengths[pad])
                scores[pad][number] = scores[pad].get(number, 0) + score
    for candidate in pool:
        candidate.score += _CHUNK_SHARE * max(candidate.chunks.values(), default=0)


def _score_phrases(pool: list[Candidate], evidence: list[Evidence], weights: Weights) -> None:
    """The index knows no positions, so phrases are looked for in the chunks that hold all their terms."""
    question = weights.question
    likely: set[int] = set()
    for phrase in question.phrases:
        holders = sorted((each.in_chunks for each in evidence if each.term in phrase.terms), key=len)
        if holders and phrase.terms <= weights.terms.keys():
            likely |= set(holders[0]).intersection(*holders[1:])
    reads_left = _PHRASE_CHUNKS
    for candidate in _sort(pool) if likely else ():
        base = candidate.row.number << CHUNK_BITS
        numbers = [number for number in candidate.best_chunks() if base | number in likely]
        numbers = numbers[: min(reads_left, max(_PHRASE_CHUNKS_A_PAD, _PHRASE_CHUNKS // len(pool)))]
        reads_left -= len(numbers)
        found = set(question.phrases_in(indexing.label(candidate.row)) if base | PATH_CHUNK in likely else ())
        for number in numbers:
            phrases = question.phrases_in(candidate.chunk_text(number))
            candidate.chunks[number] += weights.of_phrases(phrases)
            found.update(phrases)
        candidate.score += weights.of_phrases(found)


def _sort(pool: list[Candidate]) -> list[Candidate]:
    pool.sort(key=lambda candidate: (-round(candidate.score, 9), -candidate.row.seq))
    return pool
