"""The changes that can be made to a focus file. Each note is one line of text."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from scratchpad.text.focus import entries, layout
from scratchpad.text.focus.document import Document
from scratchpad.text.focus.layout import Section

_STARTED = re.compile(r"[-* ]{0,4}\*\*Started(?::\*\*|\*\*:)( *+(?:`[^`]*+`|\d{1,2}:\d\d))?")
_TASK = re.compile(r"[-* ]{0,4}\*\*Task(?::\*\*|\*\*:)")
_LEGEND = re.compile(r"\*\*Legend")
_FOLD_END = re.compile(r" *</details>", re.IGNORECASE)
_STATISTIC = re.compile(
    r"[-*+ ]*?\*\*(Total Ideas Logged|Items Completed|Items Archived|Last Updated)(?::\*\*|\*\*:)"
    r" *+(\d++(?:[/,.-]\d++)*)"
)


class Closed(NamedTuple):
    """What became of the open items with a note's text."""

    moved_from: list[Section]
    still_open: int


def set_focus(document: Document, task: str, now: datetime) -> None:
    span = document.before_rule(document.ensure(Section.FOCUS))
    time = f" `{layout.time_text(now)}`"
    started_line, task_line = f"**Started:**{time}  ", f"**Task:** {layout.escape(task)}"
    started, current = next(document.find(_STARTED, span), None), next(document.find(_TASK, span), None)
    if current:
        index, match = current
        document.rewrite(index, f"{document.exact(index)[: match.end()]} {layout.escape(task)}")
    if started:
        index, match = started
        label = match[0].removesuffix(match[1] or "")
        document.rewrite(index, label + time + document.exact(index)[match.end() :])
        if not current:
            document.insert(index + 1, [task_line])
    elif current:
        document.insert(current[0], [started_line])
    else:
        document.insert_block(span.start, [started_line, task_line])


def log_interruption(document: Document, note: str, kind: str, priority: str, now: datetime) -> None:
    cells = f"`{layout.time_text(now)}`", layout.TYPES[kind], layout.escape(note), layout.PRIORITIES[priority]
    row = f"| {' | '.join(cells)} |"
    today = _today(document, Section.INTERRUPTIONS, now)
    end = document.first(entries.TABLE_HEAD, today)
    if end is None:
        document.insert_block(today.start, [*layout.TABLE_HEAD, row])
        return
    while entries.TABLE_ROW.match(document[end]):
        end += 1
    document.insert(end, [row])
    if (placeholder := document.first(entries.EMPTY_ROW, range(today.start, end))) is not None:
        document.remove(placeholder, placeholder + 1)


def add_review(document: Document, note: str) -> None:
    span = document.before_rule(document.ensure(Section.REVIEW))
    _add_item(document, span, [f"- [ ] {layout.escape(note)}"], layout.NO_REVIEWS)


def complete(document: Document, note: str, now: datetime) -> Closed:
    written, below, closed = _take_open(document, note)
    item = [f"- [x] {written} _({layout.time_text(now)})_", *below]
    _add_item(document, _today(document, Section.COMPLETED, now), item, layout.NO_COMPLETIONS)
    return closed


def archive(document: Document, note: str, now: datetime) -> Closed:
    written, below, closed = _take_open(document, note)
    item = [f"- {layout.struck(written)} _({layout.day_text(now)})_", *below]
    span = document.before(_FOLD_END, document.before_rule(document.ensure(Section.ARCHIVE)))
    _add_item(document, span, item, layout.NO_ARCHIVE)
    return closed


def update_statistics(document: Document, now: datetime) -> None:
    """Correct the figures that are there. A person who removed one does not want it back."""
    totals = entries.totals(document)
    values = {
        "Total Ideas Logged": totals.interruptions,
        "Items Completed": totals.completed,
        "Items Archived": totals.archived,
        "Last Updated": layout.day_text(now),
    }
    for index, match in document.find(_STATISTIC, document.span(Section.STATISTICS)):
        line = document.exact(index)
        document.rewrite(index, f"{line[: match.start(2)]}{values[match[1]]}{line[match.end(2) :]}")


def _today(document: Document, section: Section, now: datetime) -> range:
    """The lines under today's heading, which is put above the other days if it is missing."""
    span = document.ensure(section)
    if (today := document.day(span, now)) is not None:
        return today
    index = document.first_day(span)
    if index is None:
        own = document.before(_LEGEND, document.before_rule(span))
        index = document.first(_exactly(layout.NO_COMPLETIONS), own) or document.end_of_text(own)
    document.insert_block(index, [layout.day_heading(now)])
    return document.under(index if document[index] else index + 1)


def _add_item(document: Document, span: range, lines: Sequence[str], placeholder: str) -> None:
    """After the last item in `span`, else in place of the placeholder, else after its text."""
    items = [index for index, _ in document.find(entries.LIST_ITEM, span)]
    stale = document.first(_exactly(placeholder), span)
    if items:
        index = document.end_of_item(items[-1])
        document.insert(index, lines)
        if stale is not None:
            stale += len(lines) if stale >= index else 0
            document.remove(stale, stale + 1)
    elif stale is not None:
        document.remove(stale, stale + 1)
        document.insert_block(stale, lines)
    else:
        document.insert_block(document.end_of_text(span), lines)


def _take_open(document: Document, note: str) -> tuple[str, list[str], Closed]:
    """Remove the item from each open list that has it. Returns its own wording, and what stood with it."""
    matches = entries.named_by(document, note)
    taken = sorted({item.section: item for item in reversed(matches)}.values(), key=lambda item: item.line)
    below: list[str] = []
    for item in reversed(taken):
        end = document.end_of_item(item.line) if item.section is Section.REVIEW else item.line + 1
        below += [f"  - {remark}" for remark in item.remarks]
        below += map(document.exact, range(item.line + 1, end))
        document.remove(item.line, end)
        own = document.before_rule(document.span(Section.REVIEW))
        if item.section is Section.REVIEW and _needs_placeholder(document, own, item.line):
            document.insert_block(item.line, [layout.NO_REVIEWS])
    written = taken[0].written if taken else layout.escape(note)
    return written, below, Closed([item.section for item in taken], len(matches) - len(taken))


def _needs_placeholder(document: Document, span: range, removed: int) -> bool:
    patterns = entries.LIST_ITEM, _exactly(layout.NO_REVIEWS)
    return removed <= span.stop and all(document.first(pattern, span) is None for pattern in patterns)


def _exactly(line: str) -> re.Pattern[str]:
    return re.compile(f"{re.escape(line)}$")
