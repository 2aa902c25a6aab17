"""A briefing in words, within a budget."""

from typing import NamedTuple

from scratchpad.core.coordination.briefing import Briefing
from scratchpad.model import Change
from scratchpad.text.times import age
from scratchpad.text.tokens import Budget
from scratchpad.text.wording import change_line, counted, place_of, signature, time_left

DEFAULT_TOKENS = 1500
_QUOTED_CHARS = 160
_PARTIAL = " (not all)"
_UNSEEN = "search for [ ] to find them"


class _Section(NamedTuple):
    title: str
    lines: list[str]
    whole: bool = True


def render(briefing: Briefing, budget: Budget) -> str:
    """The most useful comes first. The closing cursor is there however small the budget."""
    closing = f"[cursor={briefing.cursor}]"
    where = f"{briefing.project}, under {briefing.path}" if briefing.path else briefing.project
    header = f"Nothing is stored yet in project {where}." if briefing.is_empty else f"Project {where}"
    budget = budget.less(closing)
    if not budget.holds(header + "\n"):
        return closing
    sections = _sections(briefing)
    lines = [header]
    for section, count in zip(sections, _shares(sections, budget.less(header + "\n")), strict=True):
        if count:
            remark = "" if section.whole and count == len(section.lines) else _PARTIAL
            lines += [f"{section.title}{remark}:", *section.lines[:count]]
    return "\n".join([*lines, closing])


def _shares(sections: list[_Section], budget: Budget) -> list[int]:
    """How many lines each gets. They take a line in turn, so that a long checklist crowds out nothing."""
    counts = [0] * len(sections)
    for turn in range(max(len(section.lines) for section in sections)):
        for index, section in enumerate(sections):
            if counts[index] == turn < len(section.lines):
                cost = f"{section.title}{_PARTIAL}:\n" * (turn == 0) + section.lines[turn] + "\n"
                if budget.holds(cost):
                    budget = budget.less(cost)
                    counts[index] += 1
    return counts


def _sections(briefing: Briefing) -> list[_Section]:
    now_ms = briefing.now_ms
    items = [f"{item.path}:{item.line} {_short(item.text)}" for item in briefing.open_items]
    claims = [f"{path} by {holder}, {time_left(until, now_ms)}" for path, holder, until in briefing.claims]
    pads = [
        f"{pad.path} v{pad.version} ~{pad.tokens} tokens {signature(pad.author, pad.updated_ms, now_ms)}"
        for pad in briefing.pads
    ]
    spaces = [f"{path}/ {counted(count, 'pad')} {age(at, now_ms)}" for path, count, at in briefing.spaces]
    return [
        _Section("Open items", items or [_UNSEEN] * (not briefing.all_items), briefing.all_items),
        _Section("Claims", claims),
        _Section("Recent pads", pads),
        _Section("Last changes, newest first", [_change(change, now_ms) for change in briefing.changes]),
        _Section("Recent spaces", spaces),
    ]


def _change(change: Change, now_ms: int) -> str:
    text = f": {_short(change.detail)}" if change.is_text and change.detail else ""
    return f"{place_of(change)} {change_line(change, now_ms)}{text}"


def _short(text: str) -> str:
    """On one line, so that stored text cannot pass for a part of the briefing."""
    return " ".join(text[:_QUOTED_CHARS].split()) + "…" * (len(text) > _QUOTED_CHARS)
