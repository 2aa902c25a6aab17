"""What every mode of search shares: the request, lines of context, and a page that keeps to its budget."""

from collections.abc import Iterator
from typing import NamedTuple

from scratchpad.core import cursors
from scratchpad.model import Hit, Page, SearchMode, Snippet
from scratchpad.text import snippets
from scratchpad.text.lines import without_line_end
from scratchpad.text.rope import Rope
from scratchpad.text.tokens import Budget


class Request(NamedTuple):
    query: str
    path: str
    mode: SearchMode
    context_lines: int
    limit: int
    all_projects: bool
    budget: Budget | None
    cursor: str | None

    def seal(self, *position: int) -> str:
        return cursors.seal(self._purpose, *position)

    def position(self, count: int) -> list[int] | None:
        return cursors.unseal(self._purpose, self.cursor, count) if self.cursor else None

    @property
    def _purpose(self) -> str:
        return repr(("search", self.query, self.path, self.mode, self.all_projects))


class Sheet:
    """A page being filled. A hit costs the line `{path} v{version}`, and a snippet `{line}: {text}`."""

    def __init__(self, budget: Budget | None) -> None:
        self.hits: list[Hit] = []
        self._lines: list[dict[int, Snippet]] = []
        self._room = budget

    def add(self, hit: Hit) -> bool:
        """Add all of `hit` or nothing. It joins the last hit if that is of the same pad, each line once."""
        goes_on = bool(self.hits) and self.hits[-1].path == hit.path
        lines = self._lines[-1] if goes_on else {}
        new = [snippet for snippet in hit.snippets if snippet.matches or snippet.line not in lines]
        if self._room:
            text = _rendered(hit._replace(snippets=new), with_header=not goes_on)
            if not self._room.holds(text):
                return False
            self._room = self._room.less(text)
        if not goes_on:
            self.hits.append(hit)
            self._lines.append(lines)
        lines.update((snippet.line, snippet) for snippet in new)
        return True

    def add_or_squeeze(self, hit: Hit) -> bool:
        """An empty page takes a hit of one snippet at any rate, cut if need be, so that paging moves on."""
        if self.add(hit):
            return True
        if self.hits or not self._room:
            return False
        width = snippets.WIDTH
        shorter = hit
        while width > 1 and not self._room.holds(_rendered(shorter, with_header=True)):
            width = width * 2 // 3
            shorter = hit._replace(snippets=[snippets.snippet(*each, width=width) for each in hit.snippets])
        self._room = None
        self.add(shorter)
        self._room = Budget(0, 0)
        return True

    def page(self, cursor: str | None = None) -> Page[Hit]:
        pairs = zip(self.hits, self._lines, strict=True)
        return Page([hit._replace(snippets=sorted(lines.values())) for hit, lines in pairs], cursor)


def context(rope: Rope, first: int, last: int) -> Iterator[Snippet]:
    """Those of the lines that exist. Of a long one, only the start is read."""
    first = max(first, 1)
    if first > last:
        return
    start = rope.line_start(first)
    for line in range(first, last + 1):
        if start >= len(rope):
            return
        text, newline, _ = rope.text(start, start + snippets.WIDTH + 2).partition("\n")
        yield snippets.snippet(line, without_line_end(text + newline), [])
        start = start + len(text) + 1 if newline else rope.line_start(line + 1)


def _rendered(hit: Hit, *, with_header: bool) -> str:
    header = f"{hit.path} v{hit.version}\n" if with_header else ""
    return header + "".join(f"{snippet.line}: {snippet.text}\n" for snippet in hit.snippets)
