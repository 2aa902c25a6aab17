"""The search page. It asks the index at once, and leaves a scan of every pad for a second request."""

import re
from functools import partial

from starlette.responses import Response

from scratchpad.core.places import browsing
from scratchpad.errors import InvalidInputError, LimitError
from scratchpad.model import Hit, Page, SearchMode
from scratchpad.text.question import Question
from scratchpad.web.visit import Visit

_HITS_A_PAGE = 10
_SPACES_SHOWN = 5


def search(visit: Visit) -> Response:
    query, mode, project = visit.text("q"), visit.text("mode"), visit.project
    page = partial(visit.page, "search.html", query=query, found=None, problem=None, pending=None)
    if not query.strip():
        return page()
    try:
        found = _pads(visit, query, mode, project)
    except (InvalidInputError, LimitError) as error:  # As a regex is while it is being typed.
        return page(problem=str(error))
    if found is None:
        return page(pending=visit.here(mode=mode or "any-case", scan=1))
    if mode == "regex" or visit.text("cursor"):
        return page(found=found, spaces=[], entries=[], all_entries=True)
    return page(found=found, **_spaces_and_logs(visit, query.strip(), project))


def _pads(visit: Visit, query: str, mode: str, project: str) -> Page[Hit] | None:
    """None if only a scan can tell, and the request is not for one."""
    scope, cursor = project and f"@{project}/", visit.text("cursor")

    def find(query: str, mode: SearchMode) -> Page[Hit]:
        return visit.pads.search(
            query, scope, mode=mode, limit=_HITS_A_PAGE, all_projects=True, cursor=cursor
        )

    if not mode:
        # The index knows whole words only: no signs, and no word that is half typed.
        found = find(query, "ranked") if Question(query).weights else None
        return found if found and (found.items or cursor) else None
    if not visit.text("scan"):
        return None
    if mode == "any-case":
        return find(f"(?i){re.escape(query.strip())}", "regex")
    return find(query, "regex" if mode == "regex" else "literal")


def _spaces_and_logs(visit: Visit, text: str, project: str) -> dict[str, object]:
    read = visit.pads.handle.read
    spaces = read(browsing.list_spaces, browsing.Choice(project, name=text, page_size=_SPACES_SHOWN))
    entries, all_entries = read(browsing.search_logs, text, project, _HITS_A_PAGE)
    return {"spaces": spaces.items, "entries": entries, "all_entries": all_entries}
