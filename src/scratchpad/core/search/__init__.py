"""Search: the best pads for a question, or every line that holds a string or matches a regex."""

from typing import get_args

from scratchpad.core import checks
from scratchpad.core.handle import Handle
from scratchpad.core.search.pages import Request
from scratchpad.core.upkeep import indexing
from scratchpad.errors import InvalidInputError
from scratchpad.model import Hit, Limits, Page, SearchMode
from scratchpad.text.tokens import Budget

MOST_CONTEXT_LINES = 50


def search(
    handle: Handle,
    query: str,
    path: str,
    *,
    mode: SearchMode,
    context_lines: int,
    limit: int,
    all_projects: bool,
    budget: Budget | None,
    cursor: str | None,
) -> Page[Hit]:
    # Imported here, so that commands which do not search start sooner.
    from scratchpad.core.search import exact
    from scratchpad.text.matching import Literal, Regex

    request = Request(query, path, mode, context_lines, limit, all_projects, budget, cursor)
    _check(request, handle.caller.limits)
    if mode != "ranked":
        return handle.read(exact.search, request, Regex(query) if mode == "regex" else Literal(query))

    from scratchpad.core.search import ranked
    from scratchpad.text.question import Question

    question = Question(query)
    if not question.weights:  # Only signs, such as `->`, which no index holds.
        return handle.read(exact.search, request, Literal(query.strip()))
    indexing.before_search(handle)
    return handle.read(ranked.search, request, question)


def _check(request: Request, limits: Limits) -> None:
    query = request.query
    if request.mode not in get_args(SearchMode):
        raise InvalidInputError(
            f"There is no mode {checks.quoted(request.mode)}. Use ranked, literal or regex."
        )
    checks.query(query.strip() if request.mode == "ranked" else query, limits)
    checks.at_least(1, limit=request.limit)
    if not 0 <= request.context_lines <= MOST_CONTEXT_LINES:
        raise InvalidInputError(
            f"context_lines is {request.context_lines}; it must be from 0 to {MOST_CONTEXT_LINES}."
        )
