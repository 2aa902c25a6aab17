"""One request from someone who is signed in: what it asks for, and how its page is made."""

import zlib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

from scratchpad.core import focus, thoughts
from scratchpad.core.paths import AREA_SIGN, Address
from scratchpad.core.places import browsing
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.errors import InvalidInputError
from scratchpad.model import KIB, MIB, Change
from scratchpad.text.times import iso_time
from scratchpad.web.access import Session
from scratchpad.web.wording import Wording

_HUES = 8
_MOST_PAGE_SIZE = 200
_SPACE_ACTIONS = ("space", "activate", "deactivate", "progress", "complete")


def hue(author: str | None) -> str:
    """The class that gives an author the same colour everywhere."""
    return f"hue-{zlib.crc32(author.encode()) % _HUES}" if author else ""


def _marked(text: str, spans: Iterable[tuple[int, int]] | None) -> Markup:
    parts, done = [], 0
    for start, end in spans or ():
        if done <= start < end:
            parts += [text[done:start], Markup("<mark>{}</mark>").format(text[start:end])]
            done = end
    return Markup().join([*parts, text[done:]])


def _size(size_bytes: int) -> str:
    if size_bytes < KIB:
        return f"{size_bytes} B"
    return f"{size_bytes / KIB:.1f} KB" if size_bytes < MIB else f"{size_bytes / MIB:.1f} MB"


@cache
def assets_route() -> str:
    """It changes with the files, so a browser may keep them for good."""
    assets = sorted(files("scratchpad.web").joinpath("static").iterdir(), key=str)
    return f"/static/{zlib.crc32(b''.join(asset.read_bytes() for asset in assets if asset.is_file())):x}"


TEMPLATES = Environment(
    loader=PackageLoader("scratchpad.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals["assets"] = assets_route()
TEMPLATES.filters.update(hue=hue, marked=_marked, size=_size, iso=iso_time)


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    theme = request.cookies.get("scratchpad_theme")
    html = TEMPLATES.get_template(template).render(_=Wording(request), theme=theme, **values)
    return HTMLResponse(html, status)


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

    @property
    def path(self) -> str:
        """What the URL names, as the core takes it."""
        return f"@{self.request.path_params['place']}"

    @property
    def project(self) -> str:
        """The project that a list is narrowed to, if any."""
        return self.pads.in_project(name).caller.project if (name := self.text("project")) else ""

    def choice(self) -> browsing.Choice:
        page_size = min(self.number("size", 1) or browsing.Choice().page_size, _MOST_PAGE_SIZE)
        filters = self.text("status"), self.text("name").strip(), self.text("order")
        return browsing.Choice(self.project, *filters, self.number("page", 1) or 1, page_size)

    # Links.

    def address(self, path: str) -> Address:
        return self.pads.caller.prefix(path)

    def url(self, view: str, path: str, /, **query: object) -> str:
        return self.link(f"/{view}/{quote('/'.join(self.address(path)))}", **query)

    def link(self, route: str, /, **query: object) -> str:
        given = {name: value for name, value in query.items() if value not in (None, "")}
        return route + f"?{urlencode(given)}" * bool(given)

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
        thinking = self.pads.handle.read(browsing.projects_holding, thoughts.PATH)
        focus_project, focus_path = self.address(focus.PAD)
        has_focus = focus_project in self.pads.handle.read(browsing.projects_holding, focus_path)
        return render(
            self.request,
            template,
            status,
            visit=self,
            cursor=self._cursor,
            projects={name: usage for name, usage in projects.items() if not name.startswith(AREA_SIGN)},
            areas={name: usage for name, usage in projects.items() if name.startswith(AREA_SIGN)},
            focus_url=self.url("pads", focus.PAD) if has_focus else None,
            thoughts_url=self._thoughts_url(thinking),
            **values,
        )

    def _thoughts_url(self, projects: list[str]) -> str | None:
        if len(projects) > 1:
            return self.link("/pads", name=thoughts.PATH)
        return self.url("pads", f"@{projects[0]}/{thoughts.PATH}") if projects else None
