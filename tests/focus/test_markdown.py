import re
from collections import Counter
from datetime import datetime, timedelta

import pyromark
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scratchpad.errors import InvalidInputError
from scratchpad.text.focus import edits, entries, layout
from scratchpad.text.focus.document import Document

NOW = datetime(2026, 3, 5, 16, 30)
RULE = "\n---\n\n"
NEW = layout.template(NOW)

EDITS = {
    "focus": edits.set_focus,
    "log": lambda document, note, now: edits.log_interruption(document, note, "bug", "high", now),
    "review": lambda document, note, now: edits.add_review(document, note),
    "complete": edits.complete,
    "archive": edits.archive,
}


def edited(text, *steps, now=NOW):
    for name, note in steps:
        document = Document(text)
        EDITS[name](document, note, now)
        edits.update_statistics(document, now)
        text = str(document)
    return text


def open_notes(text):
    document = Document(text)
    return [
        layout.unescape(i.written) for i in [*entries.interruptions(document), *entries.reviews(document)]
    ]


def rendered(text):
    return pyromark.html(text, options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH)


EVERY_EDIT = [
    ("focus", "New task"),
    ("log", "New bug"),
    ("review", "New review"),
    ("complete", "Accept high|low as a filter"),
    ("archive", "檢查南碼頭的水深資料"),
]
OWN_TEXT = "## My own\n\n- [ ] New bug\n- [x] mine\n\n```\n## ✅ Completed Today\n```"
SAVED_AS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text[text.index("## 🎯") :],
    "reordered": lambda text: RULE.join(reversed(text.split(RULE))),
    "no emoji": lambda text: re.sub(r"(?m)^(#+) [^\w\s]+ ", r"\1 ", text),
    "no-break spaces": lambda text: text.replace("## ", "##\xa0"),
    "no blank lines": lambda text: re.sub(r"\n+", "\n", text),
    "no rules": lambda text: text.replace("\n---\n", "\n"),
    "own text": lambda text: text.replace(RULE, f"{RULE}Mine.  \n- [x] watered\n\n{OWN_TEXT}\n{RULE}"),
    "quoted template": lambda text: f"<!--\n{NEW}-->\n~~~\n{NEW}~~~\n{text}",
    "unclosed fence": lambda text: f"```\n{text}",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_same_lines_change_however_the_file_was_saved(sample, form):
    before = SAVED_AS[form](sample)
    after = edited(before, *EVERY_EDIT)
    old, new = Counter(before.splitlines()), Counter(after.splitlines())
    assert set(old - new) == {
        "**Started:** `09:40`  ",
        "**Task:** Speed up the tide lookup",
        "| `11:30` | 💡 Idea | Accept high\\|low as a filter | 🟢 |",
        "- [ ] 檢查南碼頭的水深資料",
        "- **Total Ideas Logged:** 0",
        "- **Items Completed:** 0",
        "- **Items Archived:** 0",
        "- **Last Updated:** 04/03/2026",
    }
    assert set(new - old) - {""} == {
        "**Started:** `16:30`  ",
        "**Task:** New task",
        "### 📅 05/03/2026",
        *layout.TABLE_HEAD,
        "| `16:30` | 🐛 Bug | New bug | 🔴 |",
        "- [ ] New review",
        "- [x] Accept high\\|low as a filter _(16:30)_",
        "- ~~檢查南碼頭的水深資料~~ _(05/03/2026)_",
        "- **Total Ideas Logged:** 4",
        "- **Items Completed:** 4",
        "- **Items Archived:** 3",
        "- **Last Updated:** 05/03/2026",
    }
    assert after.startswith("\ufeff") == (form == "bom")
    assert after.count("\r\n") == (after.count("\n") if form == "crlf" else 0)


@pytest.mark.parametrize("missing", range(9))
def test_a_missing_section_is_made_when_it_is_needed(sample, missing):
    parts = sample.split(RULE)
    after = edited(RULE.join(parts[:missing] + parts[missing + 1 :]), *EVERY_EDIT)
    assert re.findall("(?m)^## .*", after)[:5] == [section.heading for section in layout.Section][:5]
    assert {"New bug", "New review"} <= set(open_notes(after))
    assert ("Total Ideas" in after) == ("Total Ideas" not in parts[missing])


@pytest.mark.parametrize("start", ["", "\ufeff", "only my text"])
def test_every_edit_works_on_a_file_with_no_sections(start):
    after = edited(start, *EVERY_EDIT)
    assert after.startswith(start)
    assert entries.totals(Document(after)) == (1, 1, 1)
    assert rendered(after.removeprefix("\ufeff")).count("<h2>") == 5


def test_entries_replace_placeholders_and_an_emptied_list_gets_its_own_back():
    assert not re.search("_No|_Empty", edited(NEW, *EVERY_EDIT))
    after = edited(NEW, ("review", "one"), ("complete", "one"))
    assert f"time.\n\n{layout.NO_REVIEWS}\n\n---" in after


def test_every_interruption_of_a_later_day_is_in_that_days_table(sample):
    assert (
        "Stray thoughts go here.\n\n### 📅 05/03/2026\n\n" + "\n".join(layout.TABLE_HEAD) + "\n"
        "| `16:30` | 🐛 Bug | one | 🔴 |\n| `16:30` | 🐛 Bug | two | 🔴 |\n\n### 📅 04/03/2026\n"
    ) in edited(sample, ("log", "one"), ("log", "two"))


def test_earlier_completions_keep_their_date(sample):
    assert (
        "Today\n\n### 📅 05/03/2026\n\n- [x] one _(16:30)_\n- [x] two _(16:30)_\n\n"
        "### 📅 03/03/2026\n\n- [x] Set up the benchmark"
    ) in edited(sample, ("complete", "one"), ("complete", "two"))


def test_a_moved_item_keeps_its_wording_and_what_a_person_wrote_with_it(sample):
    before = sample.replace("invoice | 🟡 |", "invoice | 🟡 | ask for Kim |").replace(
        "libraries\n", "libraries\n  - licence?\n\n  speed too\n"
    )
    after = edited(
        before,
        ("complete", "compare the two  HARMONICS libraries"),
        ("archive", "Ask the supplier about the buoy invoice"),
    )
    assert "- [x] Compare the two harmonics libraries _(16:30)_\n  - licence?\n\n  speed too\n" in after
    assert "buoy invoice~~ _(05/03/2026)_\n  - ask for Kim\n\n</details>" in after
    assert after.count("licence?") == 1


def test_a_row_typed_with_a_bare_pipe_is_still_one_item(sample):
    after = edited(sample.replace("high\\|low", "high|low"), ("complete", "Accept high|low as a filter"))
    assert after.count("high|low") == after.count("- [x] Accept high|low as a filter") == 1


def test_only_the_whole_text_names_an_item(sample):
    assert open_notes(edited(sample, ("complete", "Station 17"), ("archive", "Note"))) == open_notes(sample)


def test_items_that_differ_in_case_are_not_guessed_between():
    both = edited(NEW, ("review", "Fix US"), ("review", "Fix us"))
    with pytest.raises(InvalidInputError, match="'Fix US' or 'Fix us'"):
        edited(both, ("complete", "fix us"))
    assert open_notes(edited(both, ("complete", "Fix us"))) == ["Fix US"]


def test_an_item_leaves_both_lists_but_a_repeat_of_it_stays():
    document = Document(edited(NEW, ("log", "call"), ("log", "call"), ("review", "call")))
    closed = edits.complete(document, "call", NOW)
    assert closed == ([layout.Section.INTERRUPTIONS, layout.Section.REVIEW], 1)
    assert open_notes(str(document)) == ["call"]


def test_remarks_beside_the_time_and_the_totals_are_kept(sample):
    before = sample.replace("`09:40`  ", "`09:40` (late)").replace("Completed:** 0", "Completed:** 0, aim 9")
    after = edited(before, ("focus", "x"))
    assert "`16:30` (late)\n" in after
    assert "Completed:** 3, aim 9\n" in after


@pytest.mark.parametrize("note", ["a ~~b~~ c", "~a~", "~~~", "a|b", "a\\|b", "C:\\", "~/x"])
def test_an_archived_note_is_struck_through_whole(note):
    assert f"<li><del>{note}</del>" in rendered(edited(NEW, ("archive", note)))


def test_a_note_cannot_close_the_archive():
    assert rendered(edited(NEW, ("archive", "a </details> b"))).count("</details>") == 1


LOOKALIKES = [
    *(section.heading for section in layout.Section),
    *(layout.NO_REVIEWS, layout.NO_INTERRUPTIONS, layout.NO_COMPLETIONS, layout.NO_ARCHIVE),
    *("---", "```", "<!--", "-->", "</details>", "- [ ] a", "**Task:** a", "- **Items Completed:** 7"),
]
notes = st.one_of(st.sampled_from(LOOKALIKES), st.text("ab|\\~`漢-", min_size=1, max_size=5))
steps = st.lists(st.tuples(st.sampled_from(list(EDITS)), notes, st.integers(0, 2)), min_size=1, max_size=10)


@settings(max_examples=150)
@given(steps)
def test_the_file_holds_what_was_entered_whatever_the_notes_look_like(steps):
    text, logged, reviews, closed = NEW, [], [], Counter()
    for name, note, days in steps:
        text = edited(text, (name, note), now=NOW + timedelta(days))
        if name in ("complete", "archive"):
            closed[name] += 1
            for items in (logged, reviews):
                if note in items:
                    items.remove(note)
        elif name != "focus":
            (logged if name == "log" else reviews).append(note)
    assert sorted(open_notes(text)) == sorted(logged + reviews)
    figures = re.findall(r"(?m)^- \*\*(?:Total|Items).* (\d+)$", text)
    assert list(map(int, figures)) == [len(logged), closed["complete"], closed["archive"]]
    assert re.findall("(?m)^## .*", text) == [section.heading for section in layout.Section]


BY_HAND = [
    *("mine {}", "mine {} \t", "## mine {}", "### mine {}", "- [ ] mine {}", "- [x] mine {}", "  - mine {}"),
    *("| mine {} | b |", "| `1:00` | c | mine {} | d |", "```mine {}", "<!-- mine {}", "mine {} -->"),
    *("> mine {}\x0c\u2028", "mine {}\r", "_No completions yet_ mine {}", "---", "```", ""),
]


@settings(max_examples=200)
@given(
    st.booleans(),
    st.sampled_from(["\n", "\r\n"]),
    st.lists(st.tuples(st.integers(0, 90), st.sampled_from(BY_HAND)), min_size=1, max_size=12),
    steps,
)
def test_what_a_person_wrote_survives_byte_for_byte(sample, from_new, line_end, additions, steps):
    lines = (NEW if from_new else sample).split("\n")
    for number, (index, line) in enumerate(additions):
        lines.insert(index, line.format(number))
    text = line_end.join([*lines, ""])
    own = [line for line in text.split("\n") if "mine" in line]
    for name, note, days in steps:
        text = edited(text, (name, note), now=NOW + timedelta(days))
    assert [line for line in text.split("\n") if "mine" in line] == own
    if not from_new:
        assert all(layout.escape(note) in text for note in open_notes(sample))
