"""The core's hunks with lines of context, as `patch` and `git apply` take them."""

from collections.abc import Iterable, Iterator

from scratchpad.model import Diff, Hunk
from scratchpad.text.lines import count_lines, split_lines


def unified_diff(diff: Diff, old_text: str, context_lines: int) -> Iterator[str]:
    """The diff's lines, with their ends."""
    old_lines = split_lines(old_text)
    yield f"--- a/{diff.path}\tv{diff.old_version}\n"
    yield f"+++ b/{diff.path}\tv{diff.new_version}\n"
    for group in _groups(diff.hunks, 2 * context_lines):
        start = shown = max(group[0].old_line - 1 - context_lines, 0)
        stop = min(_old_stop(group[-1]) + context_lines, len(old_lines))
        growth = sum(count_lines(hunk.added) - count_lines(hunk.removed) for hunk in group)
        new_start = start + group[0].new_line - group[0].old_line
        yield f"@@ -{_range(start, stop - start)} +{_range(new_start, stop - start + growth)} @@\n"
        for hunk in group:
            yield from _marked(" ", old_lines[shown : hunk.old_line - 1])
            yield from _marked("-", split_lines(hunk.removed))
            yield from _marked("+", split_lines(hunk.added))
            shown = _old_stop(hunk)
        yield from _marked(" ", old_lines[shown:stop])


def _old_stop(hunk: Hunk) -> int:
    """How many old lines there are up to the hunk's end."""
    return hunk.old_line - 1 + count_lines(hunk.removed)


def _groups(hunks: list[Hunk], most_lines_between: int) -> list[list[Hunk]]:
    groups: list[list[Hunk]] = []
    for hunk in hunks:
        if groups and hunk.old_line - 1 - _old_stop(groups[-1][-1]) <= most_lines_between:
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    return groups


def _range(lines_before: int, count: int) -> str:
    return f"{lines_before + 1 if count else lines_before},{count}"


def _marked(mark: str, lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if line.endswith("\n"):
            yield mark + line
        else:
            yield f"{mark}{line}\n"
            yield "\\ No newline at end of file\n"
