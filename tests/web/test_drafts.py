import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchpad.web.drafts import as_saved, combine, for_editing

texts = st.lists(st.sampled_from(["a", "b", "漢", "\n", "\r\n", "\r", "\ufeff", "\u2028"]), max_size=20).map(
    "".join
)
documents = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n"]), max_size=8).map("".join)


@given(texts)
def test_saving_an_untouched_text_changes_nothing(original):
    assert as_saved(original, for_editing(original)) == original


@given(texts, st.text("ab漢\n", max_size=20))
def test_what_is_saved_opens_as_it_was_typed(original, edited):
    assert for_editing(as_saved(original, edited)) == edited


@given(st.lists(st.sampled_from(["\n", "\r\n", "\r"]), min_size=1, max_size=12), st.data())
def test_only_the_lines_that_were_touched_change(ends, data):
    lines = [f"line {number}{end}" for number, end in enumerate(ends)]
    dropped = data.draw(st.sets(st.sampled_from(lines)))
    kept = "".join(line for line in lines if line not in dropped)
    assert as_saved("".join(lines), for_editing(kept)) == kept
    assert as_saved(kept, for_editing(kept).replace("line", "row")) == kept.replace("line", "row")


@pytest.mark.parametrize(
    ("original", "edited", "saved"),
    [
        ("a\r\nb\r\n", "a\nnew\nb\n", "a\r\nnew\r\nb\r\n"),
        ("a\r\nb", "top\na\nb\nend", "top\r\na\r\nb\r\nend"),
        ("\ufeffa\n", "top\na\n", "\ufefftop\na\n"),
        ("", "a\nb", "a\nb"),
    ],
)
def test_new_lines_end_as_their_neighbours_do(original, edited, saved):
    assert as_saved(original, edited) == saved


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "combined"),
    [
        ("a\n", "a\nx\ny\n", "a\nx\n", "a\nx\ny\n"),
        ("a\n", "a\nx\n", "a\nw\nx\n", "a\nw\nx\n"),
        ("a\n", "a\nx\n", "a\nwx\n", "a\nwx\nx\n"),
        ("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"),
        ("a\nb", "a\nB", "a\nb\nc", "a\nB\nc"),
        ("a\n", "a\nmine\n", "a\ntheirs\n", "a\ntheirs\nmine\n"),
        ("a\nb\n", "a\nx\nb\n", "a\nx\nb\nlater\n", "a\nx\nb\nlater\n"),
        ("a\n", "a\nx\n", "a\nx\nlater\n", "a\nx\nlater\n"),
        ("a\n", "a\nx\n", "a\nxy\n", "a\nxy\nx\n"),
        ("a\n", "same\n", "same\n", "same\n"),
        ("a\nb\n", "a\nx\n", "a\ny\n", "a\n<<<<<<< viewer\nx\n=======\ny\n>>>>>>> v2\n"),
        ("a\nb\n", "a\nb", "A\nb\n", "A\nb"),
        ("a\nb\n", "A\nb\n", "a\r\nb\r\n", "A\r\nb\r\n"),
        (
            "\ufeffa\r\n",
            "\ufeffx\r\n",
            "\ufeffy\r\n",
            "\ufeff<<<<<<< viewer\r\nx\r\n=======\r\ny\r\n>>>>>>> v2\r\n",
        ),
    ],
)
def test_two_sets_of_changes_are_combined(base, mine, theirs, combined):
    assert combine(base, mine, theirs, "v2") == (combined, combined.count("======="))


@given(documents, documents, documents, documents, documents)
def test_combining_loses_neither_sides_new_line(base, one, two, three, four):
    combined = combine(base, f"{one}mine\n{two}", f"{three}theirs\n{four}", "v2").text
    assert (combined.count("mine\n"), combined.count("theirs\n")) == (1, 1)


@given(texts, texts)
def test_combining_with_no_change_gives_the_other_side(base, changed):
    assert combine(base, base, changed, "v2") == (changed, 0)
    assert for_editing(combine(base, changed, base, "v2").text).lstrip("\ufeff") == for_editing(
        changed
    ).lstrip("\ufeff")
