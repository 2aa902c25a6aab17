"""The pages that list things: spaces, pads, workspaces, logs, and activity."""

from starlette.responses import Response

from scratchpad.core.places import browsing
from scratchpad.core.workspaces import Workspaces
from scratchpad.web import documents
from scratchpad.web.visit import Visit

_CHANGES_A_PAGE = 60
_ENTRIES_A_PAGE = 100
_PADS_READ_TOGETHER = 10
_MOST_CLAIMS = 50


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
