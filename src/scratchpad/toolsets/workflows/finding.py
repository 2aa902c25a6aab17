"""The tools that search."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from scratchpad import Scratchpad
from scratchpad.core import checks, cursors
from scratchpad.core.pads.finding import Found
from scratchpad.errors import InvalidInputError
from scratchpad.model import Hit, Space
from scratchpad.text.tokens import Budget
from scratchpad.toolsets.kit import Call, Effect, tool
from scratchpad.toolsets.workflows.content import Controls
from scratchpad.toolsets.workflows.fitting import continuation, fitting_text, listing, position, share
from scratchpad.toolsets.workflows.records import (
    ContentChars,
    Json,
    Natural,
    Positive,
    pad_json,
    pad_named,
    workflow_json,
    workflow_named,
)
from scratchpad.toolsets.workflows.snippets import WIDTH, Context, excerpt, window

ContextLines = Annotated[int, Field(ge=0, le=50)]
UpToTwenty = Annotated[int, Field(ge=1, le=20)]

_RESULT_CHARS, _RESULT_PREVIEW_CHARS = 500, 250
_PAGE_MATCHES = 100
_MATCH_TEXT_CHARS = 500
_CONTEXT_WORDS, _CONTEXT_WORD_CHARS = 20, 40


@tool(Effect.READS, "search-workflows")
def search_workflows(
    call: Call,
    query: str,
    project_scope: str | None = None,
    page: Positive = 1,
    limit: UpToTwenty = 5,
    useJieba: bool | None = None,  # noqa: N803
    cursor: str | None = None,
) -> str:
    """Find workflows that hold all the words, scored 5 in the name, 3 in the description or a title and 1 in
    content. useJieba splits Chinese into words (default: detect).
    """
    checks.at_least(1, page=page)
    budget, purpose = call.budget(), repr(("workflows", query, project_scope, useJieba))
    start, spaces = position(purpose, cursor, (page - 1) * limit), call.pads.spaces
    hits = spaces.search(query, project=spaces.project_for(project_scope), segment_chinese=useJieba)
    results = (
        {
            "workflow": workflow_json(space, share(budget, 4)),
            "score": score,
            "matching_scratchpads": matching,
            "rank": -score,
        }
        for space, score, matching in hits[start : start + limit]
    )

    def fields(count: int) -> Json:
        has_more = start + count < len(hits)
        return {
            "pagination": {"page": page, "per_page": limit, "total_results": len(hits), "has_more": has_more},
            "query": fitting_text(query, share(budget, 3)),
            "search_method": "like",
            **continuation(purpose, has_more, start + count),
            "message": f"{len(hits)} workflows",
        }

    return listing("results", results, budget, fields)


@tool(Effect.READS, "search-scratchpads", lengthy=True)
def search_scratchpads(
    call: Call,
    query: str,
    workflow_id: str | None = None,
    limit: UpToTwenty = 10,
    offset: Natural = 0,
    useJieba: bool | None = None,  # noqa: N803
    context_lines: ContextLines | None = None,
    context_lines_before: ContextLines | None = None,
    context_lines_after: ContextLines | None = None,
    max_context_matches: UpToTwenty = 5,
    merge_context: bool = True,
    show_line_numbers: bool = False,
    include_content: bool = True,
    preview_mode: bool = False,
    max_content_chars: ContentChars | None = None,
    cursor: str | None = None,
) -> str:
    """Find the scratchpads that best answer some words or a question, in one workflow or in all."""
    from scratchpad.text.keywords import keywords, segmented

    checks.query(query, call.pads.caller.limits)
    budget, purpose = call.budget(), repr(("scratchpads", query, workflow_id, useJieba))
    start, room, words = position(purpose, cursor, offset), share(budget, 4), segmented(query, useJieba)
    most_chars = max_content_chars or (_RESULT_PREVIEW_CHARS if preview_mode else _RESULT_CHARS)
    controls = Controls(include_content, preview_mode, most_chars)
    sides = context_lines, context_lines_before, context_lines_after
    context = Context.asked(*sides, max_context_matches, merge_context, show_line_numbers)

    def result(pads: Scratchpad, hit: Hit) -> Json:
        pad, space = pad_named(pads, hit.path if "/" in hit.path else f"./{hit.path}")
        opening = pads.parts.slice(pad.path, most_chars=controls.chars_to_read(room)).text
        workflow = workflow_json(space, share(room, 4))
        best = max(hit.snippets, key=lambda snippet: len(snippet.matches), default=None)
        around = context and _around_words(pads, hit, keywords(words), context, room)
        return {
            "scratchpad": pad_json(pad, space) | controls.apply(opening, pad.chars, room),
            "workflow": {name: workflow[name] for name in ("id", "name", "description")},
            "rank": -round(hit.score or 0, 3),
            "snippet": around or (best.text if best else ""),
            "line_number": best and best.line,
        }

    def read(pads: Scratchpad) -> str:
        space = workflow_named(pads, workflow_id) if workflow_id else None
        hits = _best_hits(pads, words, space, start + limit + 1)[start:]
        return listing(
            "results",
            (result(pads, hit) for hit in hits[:limit]),
            budget,
            lambda count: {
                "count": count,
                "query": fitting_text(query, share(budget, 3)),
                "search_method": "fts5",
                **continuation(purpose, count < len(hits), start + count),
                "message": f"{count} scratchpads",
            },
        )

    return call.pads.snapshot(read)


def _best_hits(pads: Scratchpad, words: str, space: Space | None, count: int) -> list[Hit]:
    if not space:
        return pads.search(words, limit=count, all_projects=True).items
    if space.name:
        return pads.search(words, f"{space.path}/", limit=count).items
    # The pads without a slash have no prefix of their own, so they are picked out of their project's.
    in_project = pads.search(words, space.path, limit=max(pads.projects()[space.project].pads, 1)).items
    return [hit for hit in in_project if not pads.caller.address(hit.path).space][:count]


def _around_words(pads: Scratchpad, hit: Hit, words: list[str], context: Context, room: Budget) -> str:
    """Context for the lines that ranked best, and then for others that hold one of the words."""
    any_word = "|".join(re.escape(word[:_CONTEXT_WORD_CHARS]) for word in words[:_CONTEXT_WORDS])
    matches = pads.parts.find(hit.path, f"(?i){any_word}", regex=True).matches
    columns = {match.line: match.start for match in reversed(matches)}
    ranked = dict.fromkeys([*(snippet.line for snippet in hit.snippets), *sorted(columns)])
    chosen = sorted(list(ranked)[: context.most_matches])
    parts: list[str] = []
    shown = 0
    for first, line, last in context.ranges(chosen):
        if parts and first != shown + 1:
            parts.append("...")
        place = (first, line, last), columns.get(line, 0)
        parts.append(context.render(pads, hit.path, hit.version, *place, share(room, len(chosen))))
        shown = last
    return "\n".join(parts)


@tool(Effect.READS, "search-scratchpad-content")
def search_scratchpad_content(
    call: Call,
    id: str,
    query: str | None = None,
    queryRegex: str | None = None,  # noqa: N803
    context_lines: ContextLines | None = None,
    context_lines_before: ContextLines | None = None,
    context_lines_after: ContextLines | None = None,
    max_context_matches: UpToTwenty = 5,
    merge_context: bool = True,
    show_line_numbers: bool = False,
    include_content: bool = True,
    preview_mode: bool = False,
    max_content_chars: ContentChars | None = None,
    cursor: str | None = None,
) -> str:
    """Grep one scratchpad for a case-sensitive query, or for queryRegex (RE2; (?i) ignores case)."""
    if not checks.at_most_one({"query": query, "queryRegex": queryRegex}):
        raise InvalidInputError("Say what to look for: give query or queryRegex.")
    budget, is_regex, wanted = call.budget(), query is None, query or queryRegex or ""
    sides = context_lines, context_lines_before, context_lines_after
    context = Context.asked(*sides, max_context_matches, merge_context, show_line_numbers)
    if not include_content or preview_mode:
        context = None

    def read(pads: Scratchpad) -> str:
        pad, space = pad_named(pads, id)
        purpose = repr((pad.id, query, queryRegex))
        version, start = cursors.unseal(purpose, cursor, 2) if cursor else (pad.version, 0)
        found = pads.parts.find(
            pad.path, wanted, regex=is_regex, version=version, offset=start, limit=_PAGE_MATCHES
        )
        snippets = _snippets(pads, pad.path, found, context, max_content_chars, share(budget, 2))
        matches = (
            {
                "line_number": line,
                "char_position": first,
                "match_text": text[first:stop][:_MATCH_TEXT_CHARS],
                "snippet": next(snippets) if include_content else "",
            }
            for line, first, stop, text in found.matches
        )
        total = f"{found.total}" if found.is_complete else f"Time ran out after {found.total}"
        return listing(
            "matches",
            matches,
            budget,
            lambda count: {
                "scratchpad": pad_json(pad, space) | {"version": version},
                "total_matches": found.total,
                "search_method": "regex" if is_regex else "string",
                **continuation(purpose, start + count < found.total, version, start + count),
                "message": f"{total} matches",
            },
        )

    return call.pads.snapshot(read)


def _snippets(
    pads: Scratchpad, path: str, found: Found, context: Context | None, most_chars: int | None, room: Budget
) -> Iterator[str]:
    """One for each match. It is empty if the snippet before it shows that match too."""
    lines = sorted({match.line for match in found.matches})
    ranges = {each[1]: each for each in context.ranges(lines)} if context else {}
    if most_chars:
        room = Budget(min(room.chars, most_chars), room.tokens)
    shown_until = (0, 0)
    for line, start, end, text in found.matches:
        if (line, end) <= shown_until:
            yield ""
        elif context and line in ranges:
            yield context.render(pads, path, found.version, ranges[line], start, room)
            shown_until = line, len(text)
        else:
            first, stop = window(text, start, end - start, min(room.chars, WIDTH))
            yield excerpt(text, first, stop)
            shown_until = line, stop


TOOLS = [search_workflows, search_scratchpads, search_scratchpad_content]
