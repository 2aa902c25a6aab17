"""The pages that list things: spaces, pads, workspaces, logs, activity and search results."""

from starlette.responses import Response

from scratchpad.core import browsing
from scratchpad.core.workspaces import Workspaces
from scratchpad.errors import InvalidInputError, LimitError
from scratchpad.model import SearchMode
from scratchpad.web import documents
from scratchpad.web.visit import Visit

_CHANGES_A_PAGE = 60
_ENTRIES_A_PAGE = 100
_PADS_READ_TOGETHER = 10
_HITS_A_PAGE = 10
_OTHER_HITS = 5
_MOST_CLAIMS = 50
_MODES: dict[str, SearchMode] = {"literal": "literal", "regex": "regex"}


def home(visit: Visit) -> Response:
    read, choice = visit.pads.handle.read, visit.choice()
    spaces = read(browsing.list_spaces, choice)
    return visit.page(
        "home.html",
        spaces=spaces,
        changes=read(browsing.last_changes, spaces.items),
        usages=[usage for name, usage in visit.pads.projects().items() if choice.project in ("", name)],
        workspaces=Workspaces(visit.pads.handle).among(spaces.items),
        recent=read(browsing.timeline, choice.project, "", None, 10).changes,
    )


def space(visit: Visit) -> Response:
    found = visit.pads.spaces.get(visit.path)
    choice = visit.choice()._replace(project=found.project)
    if together := visit.text("view") == "read":
        choice = choice._replace(status="", order=choice.order or "oldest", page_size=_PADS_READ_TOGETHER)
    listing = visit.pads.handle.read(browsing.list_pads, choice, f"{found.name}/")
    workspaces = Workspaces(visit.pads.handle)
    return visit.page(
        "space.html",
        space=found,
        pads=listing,
        openings=[documents.opening(visit, pad) for pad in listing.items] if together else None,
        overview=workspaces.overview(found.id, most_files=1) if workspaces.among([found]) else None,
    )


def pads(visit: Visit) -> Response:
    return visit.page("pads.html", pads=visit.pads.handle.read(browsing.list_pads, visit.choice()))


def workspaces(visit: Visit) -> Response:
    choice = visit.choice()
    found = Workspaces(visit.pads.handle).list(
        offset=(choice.page - 1) * choice.page_size, limit=choice.page_size + 1
    )
    more = len(found) > choice.page_size
    return visit.page("workspaces.html", workspaces=found[: choice.page_size], page=choice.page, more=more)


def logs(visit: Visit) -> Response:
    return visit.page("logs.html", logs=visit.pads.handle.read(browsing.list_logs, visit.choice()))


def log(visit: Visit) -> Response:
    total = visit.pads.logs.read(visit.path, tail=1).total
    entries = visit.pads.handle.read(
        browsing.entries_before, visit.path, visit.number("before"), _ENTRIES_A_PAGE + 1
    )
    earlier = entries[1].id if len(entries) > _ENTRIES_A_PAGE else None
    return visit.page("log.html", entries=entries[-_ENTRIES_A_PAGE:], total=total, earlier=earlier)


def activity(visit: Visit) -> Response:
    project, author, before = visit.project, visit.text("author"), visit.number("before")
    return visit.page(
        "activity.html",
        timeline=visit.pads.handle.read(browsing.timeline, project, author, before, _CHANGES_A_PAGE),
        claims=visit.pads.claims.list(project and f"@{project}/", all_projects=True)[:_MOST_CLAIMS],
    )


def search(visit: Visit) -> Response:
    query, project, cursor = visit.text("q"), visit.project, visit.text("cursor")
    mode = _MODES.get(visit.text("mode"), "ranked")
    values = {"query": query, "mode": mode, "found": None, "problem": None}
    if not query.strip():
        return visit.page("search.html", **values)
    try:
        found = visit.pads.search(
            query, project and f"@{project}/", mode=mode, limit=_HITS_A_PAGE, all_projects=True, cursor=cursor
        )
    except (InvalidInputError, LimitError) as error:  # As a regex is while it is being typed.
        return visit.page("search.html", **{**values, "problem": str(error)})
    read, spaces, all_entries = visit.pads.handle.read, [], True
    entries: list[browsing.EntryHit] = []
    if mode != "regex" and not cursor:
        named = browsing.Choice(project, name=query.strip(), page_size=_OTHER_HITS)
        spaces = read(browsing.list_spaces, named).items
        entries, all_entries = read(browsing.search_logs, query.strip(), project, _HITS_A_PAGE)
    return visit.page(
        "search.html", **{**values, "found": found}, spaces=spaces, entries=entries, all_entries=all_entries
    )
