"""The templates, the filters that they use, and where their assets are served."""

import zlib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

from scratchpad.model import KIB, MIB
from scratchpad.text.times import iso_time
from scratchpad.web.wording import Wording

_HUES = 8


def hue(author: str | None) -> str:
    """The class that gives an author the same colour everywhere."""
    return f"hue-{zlib.crc32(author.encode()) % _HUES}" if author else ""


def _marked(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    parts, done = [], 0
    for start, end in spans:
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


_TEMPLATES = Environment(
    loader=PackageLoader("scratchpad.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals["assets"] = assets_route()
_TEMPLATES.filters.update(hue=hue, marked=_marked, size=_size, iso=iso_time)


def fill(request: Request, template: str, /, **values: Any) -> str:
    """HTML in the request's language and theme."""
    theme = request.cookies.get("scratchpad_theme")
    return _TEMPLATES.get_template(template).render(_=Wording(request), theme=theme, **values)


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(fill(request, template, **values), status)
