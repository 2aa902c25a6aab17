"""One request from someone who is signed in: what it asks for, and how its page is made."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from scratchpad.core import focus, thoughts
from scratchpad.core.pads import sources
from scratchpad.core.paths import AREA_SIGN, Address
from scratchpad.core.places import browsing
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import InvalidInputError
from scratchpad.model import Change
from scratchpad.web.access import Session
from scratchpad.web.templating import render
from scratchpad.web.wording import Wording

_MOST_PAGE_SIZE = 200
_SPACE_ACTIONS = ("space", "activate", "deactivate", "progress", "complete")


class Visit:
    def __init__(self, request: Request, session: Session, pads: Scratchpad, form: dict[str, str]) -> None:
        self.request = request
        self.session = session
        self.pads = pads
        self.may_write = not pads.caller.read_only
        self.wording = Wording(request)
        self._values = {**request.query_params, **form}
        # Taken before anything is read, so that a page never claims to be newer than it is.
        self._cursor = pads.feed.cursor_now()

    # What was asked for.

    def text(self, name: str) -> str:
        return self._values.get(name, "")

    def number(self, name: str, least: int = 0) -> int | None:
        if not (text := self.text(name)):
            return None
        if not (text.isascii() and text.isdecimal() and len(text) <= 15 and int(text) >= least):
            raise InvalidInputError(f"{name} is {text[:40]!r}. Give a whole number, from {least} up.")
        return int(text)

    def required_number(self, name: str) -> int:
        if (number := self.number(name)) is None:
            raise InvalidInputError(f"{name} is missing. Reload the page and try again.")
        return number

    def typed_path(self, name: str, project: str) -> str:
        """A pad's path as a person typed it: in `project`, unless it names another."""
        return "@" + "/".join(self.pads.in_project(project).caller.address(self.text(name).strip()))

    @property
    def route(self) -> str:
        """The URL's first segment, such as `history`."""
        return str(self.request.scope["path"]).split("/")[1]

    @property
    def path(self) -> str:
        """What the URL names, as the core takes it."""
        return f"@{self.request.path_params['place']}"

    def moved_to(self) -> str | None:
        """Where the pad that the URL names is now, if it has moved."""
        return self.pads.handle.read(sources.moved_to, self.path)

    @property
    def project(self) -> str:
        """The project that a list is narrowed to, if any."""
        return self.pads.in_project(name).caller.project if (name := self.text("project")) else ""

    @property
    def is_filtered(self) -> bool:
        """Whether a list is narrowed by name or status."""
        return bool(self.text("name") or self.text("status"))

    def choice(self) -> browsing.Choice:
        page_size = min(self.number("size", 1) or browsing.Choice().page_size, _MOST_PAGE_SIZE)
        filters = self.text("status"), self.text("name").strip(), self.text("order")
        return browsing.Choice(self.project, *filters, self.number("page", 1) or 1, page_size)

    # Links.

    def address(self, path: str) -> Address:
        return self.pads.caller.prefix(path)

    def url(self, route: str, path: str, /, **query: object) -> str:
        return self.link(f"/{route}/{quote('/'.join(self.address(path)))}", **query)

    def link(self, url: str, /, **query: object) -> str:
        given = {name: value for name, value in query.items() if value not in (None, "")}
        return url + f"?{urlencode(given)}" * bool(given)

    def here(self, **changes: object) -> str:
        """This page with other options."""
        return self.link(
            quote(self.request.scope["path"]), **{**self.request.query_params, "since": None, **changes}
        )

    def url_of(self, change: Change) -> str:
        if change.action in _SPACE_ACTIONS:
            return self.url("spaces", change.path)
        if change.action in ("purge", "purged"):
            return "/pads"
        if change.action == "delete_log":
            return "/logs?status=deleted"
        return self.url("logs" if change.action.endswith("log") else "pads", change.path)

    # The answer.

    def page(self, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
        projects = {
            name: usage for name, usage in self.pads.projects().items() if usage.total_bytes or usage.pads
        }
        return render(
            self.request,
            template,
            status,
            visit=self,
            cursor=self._cursor,
            projects={name: usage for name, usage in projects.items() if not name.startswith(AREA_SIGN)},
            areas={name: usage for name, usage in projects.items() if name.startswith(AREA_SIGN)},
            focus_url=self.url("pads", focus.PAD) if focus.Focus.in_pad(self.pads).exists() else None,
            thoughts_url=self._thoughts_url(),
            **values,
        )

    def _thoughts_url(self) -> str | None:
        projects = self.pads.handle.read(browsing.projects_holding, thoughts.PATH)
        if len(projects) > 1:
            return self.link("/pads", name=thoughts.PATH)
        return self.url("pads", f"@{projects[0]}/{thoughts.PATH}") if projects else None


Handler = Callable[[Visit], Response]


def follows_moves(page: Handler) -> Handler:
    """For a pad's page: its old address leads to the same page at the new one."""

    @wraps(page)
    def handler(visit: Visit) -> Response:
        if path := visit.moved_to():
            return RedirectResponse(visit.url(visit.route, path, **visit.request.query_params), 303)
        return page(visit)

    return handler
