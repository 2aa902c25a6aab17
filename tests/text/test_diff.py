import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Indel

from scratchpad.text import diff
from scratchpad.text.diff import Hunk, common_ends, diff_lines, format_hunks
from scratchpad.text.lines import count_lines, split_lines

texts = st.lists(
    st.sampled_from(["a", "b", "a\n", "b\n", "\n", "\r\n", "\r", "語\n", "😀"]), max_size=30
).map("".join)
seeded = settings(derandomize=True, deadline=None, max_examples=400)


def checked_diff(old, new):
    """The hunks, once shown to be whole lines, apart, rightly numbered and to rebuild `new`."""
    hunks = diff_lines(old, new)
    parts, offset, old_line, new_line = [], 0, 1, 1
    for hunk in hunks:
        kept = old[offset : hunk.old_offset]
        assert kept.endswith("\n") or (hunk.old_offset == 0 and not parts)
        assert hunk.removed != hunk.added
        assert old.startswith(hunk.removed, hunk.old_offset)
        assert (hunk.old_line, hunk.new_line) == (old_line + kept.count("\n"), new_line + kept.count("\n"))
        offset = hunk.old_offset + len(hunk.removed)
        assert offset == len(old) or {hunk.removed[-1:], hunk.added[-1:]} <= {"", "\n"}
        old_line, new_line = hunk.old_line + hunk.removed.count("\n"), hunk.new_line + hunk.added.count("\n")
        parts += [kept, hunk.added]
    assert "".join(parts) + old[offset:] == new
    return hunks


def changed_lines(hunks):
    return sum(count_lines(hunk.removed) + count_lines(hunk.added) for hunk in hunks)


def common_start(old, new):
    return max(length for length in range(len(old) + 1) if new.startswith(old[:length]))


def numbered(count, word="line"):
    return [f"{word} {number}\n" for number in range(count)]


@seeded
@given(texts, texts)
def test_small_diffs_are_correct_and_minimal(old, new):
    assert changed_lines(checked_diff(old, new)) == Indel.distance(split_lines(old), split_lines(new))


@seeded
@given(texts, texts, st.integers(0, 600_000))
def test_diffs_stay_correct_when_cut_up_and_when_work_runs_out(old, new, budget):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(diff, "_WORK_BUDGET", budget)
        patch.setattr(diff, "_WHOLE_TEXT_LINES", 2)
        patch.setattr(diff, "_PART_LINES", 2)
        patch.setattr(diff, "_PROBE_CHARS", 3)
        checked_diff(old, new)


@seeded
@given(texts, texts, texts, texts)
def test_common_ends_are_longest_and_do_not_overlap(start, one, other, end):
    old, new = start + one + end, start + other + end
    head = common_start(old, new)
    assert common_ends(old, new) == (head, common_start(old[head:][::-1], new[head:][::-1]))


def test_common_ends_of_long_texts():
    start, end = "a" * 200_001, "b" * 150_003
    assert common_ends(f"{start}x{end}", f"{start}語語{end}") == (200_001, 150_003)


def test_one_changed_line_is_all_that_is_shown():
    old = "".join(numbered(705))
    hunks = diff_lines(old, old.replace("line 300\n", "changed\n"))
    assert hunks == [Hunk(301, 301, old.index("line 300"), "line 300\n", "changed\n")]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a\n", "a\n", ""),
        ("a", "a\n", "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n"),
        ("", "a\nb\n", "@@ -0,0 +1,2 @@\n+a\n+b\n"),
        ("a\nb\nc\n", "a\nc\nd\n", "@@ -2 +1,0 @@\n-b\n@@ -3,0 +3 @@\n+d\n"),
        ("a\r\n\n", "a\rb\n", "@@ -1,2 +1 @@\n-a\r\n-\n+a\rb\n"),
    ],
)
def test_hunks_print_as_a_unified_diff(old, new, expected):
    assert format_hunks(diff_lines(old, new)) == expected


@pytest.mark.parametrize("lines", [numbered(300_000), ["x\n"] * 1_000_000, numbered(7) * 50_000])
def test_two_changes_far_apart_stay_two_small_hunks(lines):
    changed = lines.copy()
    changed[10], changed[-10] = "the first change\n", "y\n"
    hunks = checked_diff("".join(lines), "".join(changed))
    assert len(hunks) == 2
    assert changed_lines(hunks) <= 20


def test_a_passage_moved_from_the_middle_of_a_long_text_is_all_that_changes():
    lines = numbered(60_000)
    moved = lines[29_000:32_000] + lines[:29_000] + lines[32_000:-1] + ["end\n"]
    assert changed_lines(checked_diff("".join(lines), "".join(moved))) == 6_002


def test_many_scattered_changes_in_a_long_text_are_each_found():
    lines = numbered(100_000)
    changed = [line if number % 200 else "new\nlines\n" for number, line in enumerate(lines)]
    assert changed_lines(checked_diff("".join(lines), "".join(changed))) == 1_500


def test_unrelated_texts_are_one_hunk():
    assert len(checked_diff("".join(numbered(90_000)), "".join(numbered(90_000, "other")))) == 1


def test_shuffled_lines_get_a_correct_diff():
    lines = numbered(50_000)
    assert checked_diff("".join(lines), "".join(random.Random(1).sample(lines, len(lines))))


def test_plain_edits_do_not_load_the_diff_library():
    program = (
        "import sys; from scratchpad.text.diff import diff_lines;"
        r"assert len(diff_lines('a\nb\nc\n', 'x\nb\ny\n')) == 2; assert 'rapidfuzz' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
