"""Each feature as a piece of work that any interface can be asked for."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from harness import xquad

from scratchpad import Budget, Scratchpad

PROJECT = "bench"
PAD = "work/pad"
NOTE = "The retry limit is five, and the queue drains in order."
PAGE = Budget(24_000, 8000)

_MARKER = "Marker"


class Job(NamedTuple):
    """None where an interface has no such call."""

    api: Callable[[], object]
    tool: tuple[str, dict[str, Any]]
    cli: list[str] | None = None
    route: str | None = None
    form: dict[str, object] | None = None
    """What the viewer's route is sent, if it changes something."""
    stdin: str = ""


Jobs = dict[str, Callable[[], Job]]
"""Each is called anew for every sample, untimed, to prepare that sample."""


def _route(view: str, path: str = PAD, **query: object) -> str:
    return f"/{view}/{PROJECT}/{path}?{urlencode(query)}"


def _search(pads: Scratchpad, query: str, mode: str, path: str = "") -> Job:
    given = {"query": query, "path": path, "mode": mode}
    scan = {} if mode == "ranked" else {"mode": mode, "scan": 1}
    route = None if path else f"/search?{urlencode({'q': query, **scan})}"
    cli = ["search", query, path, "--mode", mode]
    return Job(lambda: pads.search(**given, budget=PAGE), ("pad_search", given), cli, route)


def pad_jobs(pads: Scratchpad) -> Jobs:
    """Gives `PAD`, which must exist and leave no fence open, a last section to work on."""
    pads.append(PAD, f"\n# {_MARKER}\n\nstate 0\n")
    return _reading(pads) | _changing(pads)


def _reading(pads: Scratchpad) -> Jobs:
    def read(options: list[str], route: str | None = None, **part: Any) -> Callable[[], Job]:
        given, cli = {"path": PAD, **part}, ["cat", PAD, *options]
        return lambda: Job(lambda: pads.read(**given, budget=PAGE), ("pad_read", given), cli, route)

    first = pads.stat(PAD).lines // 2 + 1
    outline = Job(lambda: pads.outline(PAD), ("pad_read", {"path": PAD, "outline": True}))
    history = Job(lambda: pads.history(PAD, limit=50), ("pad_history", {"path": PAD}), ["history", PAD])
    return {
        "first page": read([], _route("pads")),
        "oldest version": read(["--version", "1"], _route("pads", version=1), version=1),
        "tail": read(["--tail", "20"], last_lines=20),
        "range": read(["--lines", f"{first}-{first + 19}"], start_line=first, end_line=first + 19),
        "section": read(["--section", _MARKER], section=_MARKER),
        "outline": lambda: outline,
        "history": lambda: history._replace(route=_route("history")),
        "ranked search in it": lambda: _search(pads, "gas limit of a block, 大学 tick", "ranked", PAD),
        "literal search in it": lambda: _search(pads, _MARKER, "literal", PAD),
        "regex search in it": lambda: _search(pads, r"Mark\w+$", "regex", PAD),
    }


def _changing(pads: Scratchpad) -> Jobs:
    numbers, text = count(1), pads.read(PAD).text

    def edit(**target: Any) -> Job:
        given = {"path": PAD, "new_text": f"state {next(numbers)}\n", **target}
        return Job(lambda: pads.edit(**given), ("pad_edit", given))

    def edit_line() -> Job:
        pad = pads.stat(PAD)
        line = max(pad.lines // 2, 1) if pad.lines > 100 else pad.lines
        return edit(start_line=line, end_line=line, if_version=pad.version)

    def append(**where: str) -> Callable[[], Job]:
        given = {"path": PAD, "content": NOTE, **where}
        cli = ["append", PAD, NOTE, *(f"--section={name}" for name in where.values())]
        return lambda: Job(lambda: pads.append(**given), ("pad_append", given), cli)

    def since() -> Job:
        version = edit_line().api().version - 1
        given = {"path": PAD, "since_version": version}
        return Job(lambda: pads.since(PAD, version), ("pad_read", given), ["diff", PAD], _route("history"))

    def restore() -> Job:
        version = edit_line().api().version - 1
        given = {"action": "restore", "path": PAD, "version": version}
        cli, form = ["restore", PAD, str(version)], {"to": version, "version": version + 1}
        return Job(lambda: pads.restore(PAD, version), ("pad_manage", given), cli, _route("restore"), form)

    def replace() -> Job:
        pad = pads.read(PAD)
        content = f"take {next(numbers):05}{pad.text[10:]}"
        given = {"path": PAD, "content": content, "if_version": pad.version}
        form = {"version": pad.version, "start": 0, "end": 10, "text": content[:10]}
        cli = ["write", PAD, "--force"]
        return Job(lambda: pads.write(**given), ("pad_write", given), cli, _route("edit"), form, content)

    def move() -> Job:
        source, target = f"{PAD}-aside", f"{PAD}-moved"
        version = (pads.move(target, source) if pads.list(target) else pads.write(source, text)).version
        given, form = {"action": "move", "path": source, "to": target}, {"to": target, "version": version}
        cli, route = ["mv", source, target], _route("rename", source)
        return Job(lambda: pads.move(source, target), ("pad_manage", given), cli, route, form)

    def create() -> Job:
        while pads.maintain():
            pass
        path = f"new/pad-{next(numbers)}"
        given, form = {"path": path, "content": text}, {"path": f"@{PROJECT}/{path}", "text": text}
        return Job(lambda: pads.write(**given), ("pad_write", given), ["write", path], "/new", form, text)

    return {
        "edit by text": lambda: edit(old_text=pads.read(PAD, last_lines=1).text),
        "section edit": lambda: edit(section=_MARKER, if_version=pads.stat(PAD).version),
        "section append": append(section=_MARKER),
        "append": append(),
        "line edit": edit_line,
        "last change": since,
        "restore": restore,
        "replace, one line changed": replace,
        "move": move,
        "create": create,
    }


def store_jobs(pads: Scratchpad, data: Path) -> Jobs:
    def search(queries: list[str], mode: str = "ranked", after_append: bool = False) -> Callable[[], Job]:
        numbers = count()

        def prepare() -> Job:
            if after_append:
                pads.append(PAD, NOTE)
            return _search(pads, queries[next(numbers) * 37 % len(queries)], mode)

        return prepare

    def changes() -> Job:
        cursor = pads.feed.cursor_now()
        pads.append(PAD, NOTE)
        tool = "pad_changes", {"cursor": cursor}
        return Job(lambda: pads.feed.read(cursor=cursor), tool, route="/activity")

    english, chinese = (
        [pair["question"] for article in xquad(data)[name] for passage in article for pair in passage["qas"]]
        for name in ("en", "zh")
    )
    claim = "pad_claim", {"path": "task", "author": "bench"}
    return {
        "ranked search, English": search(english),
        "ranked search, Chinese": search(chinese),
        "ranked search, common words": search(["the gas of a transaction", "contract address", "的"]),
        "ranked search after an append": search(english, after_append=True),
        "literal search, no match": search(["no such text"], "literal"),
        "regex search, no match": search([r"\bq{3}\d"], "regex"),
        "list": lambda: Job(lambda: pads.list(limit=200), ("pad_list", {}), ["ls"], "/pads"),
        "changes": changes,
        "claim": lambda: Job(lambda: pads.as_author("bench").claims.take("task"), claim),
        "briefing": lambda: Job(pads.briefing, ("pad_resume", {}), ["resume"], "/"),
    }
