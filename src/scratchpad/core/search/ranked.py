"""Pages of ranked results: the best pads with their best lines, or the best lines of one pad."""

from collections.abc import Iterator
from itertools import islice

from scratchpad.core.pads import lookup, scopes
from scratchpad.core.search.candidate import Candidate, Line
from scratchpad.core.search.pages import Request, Sheet, context
from scratchpad.core.search.ranking import rank
from scratchpad.core.session import Session
from scratchpad.model import Hit, Page, Snippet
from scratchpad.store.tables import PadRow
from scratchpad.text.question import Question

_NARROW_SCOPE_PADS = 500
_LINES_A_HIT = 3
_WORTH_SHOWING = 0.5
"""A hit's further lines must score this share of its best."""
_CHUNKS_AT_ONCE = 16


def search(session: Session, request: Request, question: Question) -> Page[Hit]:
    (skipped,) = request.position(1) or (0,)
    scope = scopes.resolve(session, request.path, all_projects=request.all_projects)
    rows = _rows_if_few(session, scope)
    candidates = rank(session, question, scope, rows)
    if rows and [row.path for row in rows.values()] == [scope.exact]:
        only = next(candidates, None)
        results = ((only, [line]) for line in _every_line(only)) if only else iter(())
        results = islice(results, skipped, None)
    else:
        results = ((each, _best_lines(each)) for each in islice(candidates, skipped, None))
    sheet = Sheet(request.budget)
    for count, (candidate, lines) in enumerate(results):
        hit = Hit(lookup.shown(session, candidate.row), candidate.row.version, lines, candidate.score)
        if count == request.limit or not _add(sheet, hit, candidate, request.context_lines):
            return sheet.page(request.seal(skipped + count))
    return sheet.page()


def _rows_if_few(session: Session, scope: scopes.Scope) -> dict[int, PadRow] | None:
    if not scope.prefix and sum(session.ledgers[name].pads for name in scope.projects) > _NARROW_SCOPE_PADS:
        return None
    rows = list(islice(scopes.rows(session, scope), _NARROW_SCOPE_PADS + 1))
    return {row.number: row for row in rows} if len(rows) <= _NARROW_SCOPE_PADS else None


def _best_lines(candidate: Candidate) -> list[Snippet]:
    """A pad that was found by its path alone shows its first line."""
    lines = candidate.lines(candidate.best_chunks()[:_LINES_A_HIT])[:_LINES_A_HIT]
    best = [line for line in lines if line.score >= _WORTH_SHOWING * lines[0].score]
    return list(_unseen(candidate, best, set())) or list(context(candidate.rope, 1, 1))


def _every_line(candidate: Candidate) -> Iterator[Snippet]:
    chunks = candidate.best_chunks()
    if not chunks:
        yield from context(candidate.rope, 1, 1)
    seen: set[int] = set()
    for start in range(0, len(chunks), _CHUNKS_AT_ONCE):
        # A very long line fills many chunks, and is shown once.
        batch = chunks[start : start + _CHUNKS_AT_ONCE]
        unread = [chunk for chunk in batch if not seen.issuperset(candidate.line_numbers(chunk))]
        yield from _unseen(candidate, candidate.lines(unread), seen)


def _unseen(candidate: Candidate, lines: list[Line], seen: set[int]) -> Iterator[Snippet]:
    for line in lines:
        if (number := candidate.rope.line_at(line.offset)) not in seen:
            seen.add(number)
            yield candidate.snippet(line)


def _add(sheet: Sheet, hit: Hit, candidate: Candidate, around: int) -> bool:
    """Add the hit with its context. A page's first hit gives up context, then lines, until it fits."""
    while True:
        lines = {
            line.line: line
            for match in hit.snippets
            for line in (context(candidate.rope, match.line - around, match.line + around) if around else ())
        }
        lines |= {match.line: match for match in hit.snippets}
        if sheet.add(hit._replace(snippets=list(lines.values()))):
            return True
        if sheet.hits:
            return False
        if around:
            around //= 2
        elif len(hit.snippets) > 1:
            hit = hit._replace(snippets=hit.snippets[:-1])
        else:
            return sheet.add_or_squeeze(hit)
