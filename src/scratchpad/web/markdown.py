"""Markdown as HTML in which the writer chose no tag, no attribute and nothing to load.

Tags are written here from the parser's events, so raw HTML is only ever text. A sanitiser checks the result.
"""

import re
import time
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from html import escape
from itertools import dropwhile, islice, takewhile
from typing import Any

import nh3
import pyromark

from scratchpad.text.lines import BOM
from scratchpad.text.outline import front_matter_end
from scratchpad.text.passage import SEPARATOR
from scratchpad.web.colouring import coloured

MOST_EVENTS = 30_000
"""A few wide table rows can make this many. Such text is shown as it was written."""
_MOST_DEPTH = 40
_COLOURING_SECONDS = 1

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_GFM
)
_BLOCK_MARKER = SEPARATOR.splitlines(keepends=True)[-1]
_INLINE = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del"}
_BARE_URL = re.compile(r"(https?://[!#-'*-;=?-Z_a-z~]*[\w/#=])", re.ASCII)
_FOOTNOTE = re.compile(r"\[(\^[\w-]{1,50})\]")
_FOOTNOTE_DEFINITION = re.compile(rf"^{_FOOTNOTE.pattern}:", re.MULTILINE)
_CLEANER = nh3.Cleaner(
    tags={
        *_INLINE.values(),
        *("a", "blockquote", "br", "code", "div", "hr", "li", "ol", "p", "pre", "span", "sup", "time", "ul"),
        *("h1", "h2", "h3", "h4", "h5", "h6", "table", "tbody", "td", "th", "thead", "tr"),
    },
    attributes={
        "*": {"class", "data-line", "data-slug", "tabindex"},
        "a": {"href", "title"},
        "ol": {"start"},
        "span": {"role", "aria-label", "title"},
        "time": {"datetime"},
    },
    url_schemes={"http", "https", "mailto"},
)

Event = tuple[str, str, Any, int]
"""Its kind, the name of the tag that it starts or ends, its value, and its line."""


def events(
    text: str, opening: str, is_first: bool, links: Mapping[str, str] | None = None
) -> Iterator[Event]:
    """Lines are counted from 0 at `text`, which follows `opening`. `links` are defined elsewhere."""
    # The parser sees a footnote only if it has a definition, so those of other windows get stand-ins.
    notes = {note for note in _FOOTNOTE.findall(text) if note.casefold() in links} if links else ()
    stand_ins = "".join(f"[{note}]: -\n\n" for note in notes) + "***\n" * bool(notes)
    source = stand_ins + opening + (_with_fenced_front_matter(text) if is_first else text)
    newlines = [match.start() for match in re.finditer(b"\n", source.encode())]
    skipped, first_byte = (stand_ins + opening).count("\n"), len(stand_ins.encode())

    def resolve(link: Any) -> tuple[str, str] | None:
        target = links.get(link["reference"].casefold()) if links else None
        return (target, "") if target else None

    parsed: Iterator[tuple[Any, Any]] = pyromark.events_with_range(
        source, options=_OPTIONS, merge_text=True, broken_link_callback=resolve if links else None
    )
    value: Any
    for event, span in dropwhile(lambda each: each[1]["start"] < first_byte, parsed):
        kind, value = (event, None) if isinstance(event, str) else event.popitem()
        name = ""
        if kind in ("Start", "End"):
            name, value = (value, None) if isinstance(value, str) else value.popitem()
        yield kind, name, value, bisect_left(newlines, span["start"]) - skipped


def _with_fenced_front_matter(text: str) -> str:
    if not (end := front_matter_end(text)):
        return text.removeprefix(BOM)
    inside = text[text.index("\n") + 1 : text.rindex("\n", 0, end - 1) + 1]
    return f"~~~~~~~~yaml\n{inside}~~~~~~~~\n{text[end:]}"


def link_definitions(text: str) -> dict[str, str]:
    """Targets by label. A footnote's label starts with `^`, and has none."""
    found = pyromark.reference_definitions(text, options=_OPTIONS) if "]:" in text else {}
    footnotes = {note.casefold(): "" for note in _FOOTNOTE_DEFINITION.findall(text)}
    return footnotes | {label.casefold(): definition["dest"] for label, definition in found.items()}


def slug(heading: str) -> str:
    """As GitHub makes them, so that a pad's own `#links` work."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def render(
    text: str, opening: str, is_first: bool, links: Mapping[str, str], bylines: Mapping[int, str]
) -> list[tuple[int, str]]:
    """Each top-level block with its line. `bylines` is HTML to show where those lines are."""
    found = list(islice(events(text, opening, is_first, links), MOST_EVENTS))
    if len(found) == MOST_EVENTS:
        return [(0, f'<pre class="literal">{escape(text)}</pre>')]
    writer = _Writer(bylines)
    return [(line, _CLEANER.clean(html)) for line, html in writer.blocks(found)]


def _linked(text: str) -> str:
    parts = map(escape, _BARE_URL.split(text))
    return "".join(f'<a href="{part}">{part}</a>' if index % 2 else part for index, part in enumerate(parts))


def _text_until_end(stream: Iterator[Event]) -> str:
    """Takes the rest of a block that holds only text, with the event that ends it."""
    return "".join(text for _, _, text, _ in takewhile(lambda event: event[0] != "End", stream))


class _Writer:
    def __init__(self, bylines: Mapping[int, str]) -> None:
        self._bylines = sorted(bylines.items(), reverse=True)
        self._closers: list[str] = []
        self._top_line = 0
        self._alignments: tuple[str, ...] = ()
        self._column = 0
        self._deadline = time.monotonic() + _COLOURING_SECONDS

    def blocks(self, found: list[Event]) -> Iterator[tuple[int, str]]:
        html: list[str] = []
        stream = iter(found)
        for kind, name, value, line in stream:
            if not html:
                self._top_line = max(line, 0)
            if kind == "End":
                html.append(self._closers.pop())
            elif kind != "Start":
                html.append(self._leaf(kind, value, line))
            elif name in ("CodeBlock", "HtmlBlock"):
                html.append(self._byline(line) + self._verbatim(name, value, _text_until_end(stream)))
            else:
                start, end = self._tags(name, value, line) if len(self._closers) < _MOST_DEPTH else ("", "")
                html.append(start)
                self._closers.append(end)
            if not self._closers:
                yield self._top_line, "".join(html)
                html = []

    def _byline(self, line: int) -> str:
        html = ""
        while self._bylines and self._bylines[-1][0] <= line:
            html = self._bylines.pop()[1]
        return html

    def _leaf(self, kind: str, value: Any, line: int) -> str:
        match kind:
            case "Text":
                return escape(value) if "</a>" in self._closers else _linked(value)
            case "Code":
                return f"<code>{escape(value)}</code>"
            case "SoftBreak" | "HardBreak":
                byline = self._byline(line + 1)
                return f"<br>{byline}" if byline or kind == "HardBreak" else "\n"
            case "Rule":
                return f"{self._byline(line)}<hr>"
            case "TaskListMarker":
                state, sign = ("task done", "☑") if value else ("task", "☐")
                return f'<span class="{state}" role="img" aria-label="{sign}"></span>'
            case "FootnoteReference":
                return f'<sup><a href="#fn-{escape(slug(value))}">{escape(value)}</a></sup>'
        return escape(value)

    def _tags(self, name: str, value: Any, line: int) -> tuple[str, str]:
        # Counted from its block, so that a block's HTML stays the same when lines come and go above it.
        at = f'data-line="{max(line - self._top_line, 0)}"'
        match name:
            case "Paragraph" | "Item" | "Heading":
                tag = value["level"].lower() if value else {"Paragraph": "p", "Item": "li"}[name]
                return f"<{tag} {at}>{self._byline(line)}", f"</{tag}>"
            case "List":
                return ("<ul>", "</ul>") if value is None else (f'<ol start="{value}">', "</ol>")
            case "BlockQuote":
                return f'<blockquote class="{(value or "").lower()}">', "</blockquote>"
            case "FootnoteDefinition":
                label = f'<sup data-slug="fn-{escape(slug(value))}">{escape(value)}</sup>'
                return f'<div class="footnote">{label}', "</div>"
            case "Link" | "Image":
                return self._link(name, value)
            case "Table":
                self._alignments = value
                return '<div class="table" tabindex="0"><table>', "</tbody></table></div>"
            case "TableHead" | "TableRow":
                self._column = 0
                return (
                    (f"<tr {at}>", "</tr>") if name == "TableRow" else ("<thead><tr>", "</tr></thead><tbody>")
                )
            case "TableCell":
                tag = "td" if self._closers[-1] == "</tr>" else "th"
                self._column += 1
                alignment = self._alignments[self._column - 1].lower()
                return f'<{tag} class="{alignment}">{self._byline(line)}', f"</{tag}>"
        return f"<{_INLINE[name]}>", f"</{_INLINE[name]}>"

    def _link(self, name: str, link: dict[str, str]) -> tuple[str, str]:
        """An image is a link to it: loading it would tell its host that the pad was read, and more."""
        kind = ' class="image"' * (name == "Image")
        if "</a>" in self._closers:
            return f"<span{kind}>", "</span>"
        target = escape("mailto:" * (link["link_type"] == "Email") + link["dest_url"])
        return f'<a{kind} href="{target}" title="{escape(link["title"]) or target}">', "</a>"

    def _verbatim(self, name: str, kind: Any, text: str) -> str:
        if name == "HtmlBlock":
            # The rule above it and the byline below it already say what the marker of a block says.
            return "" if text == _BLOCK_MARKER else f'<pre class="literal">{escape(text)}</pre>'
        info = kind["Fenced"] if isinstance(kind, dict) else ""
        language = re.split(r"[\s,{]", info[:40])[0].lower()
        return f'<pre tabindex="0"><code>{coloured(text, language, self._deadline)}</code></pre>'
