import pyromark
from hypothesis import given
from hypothesis import strategies as st

from scratchpad.text.checklists import open_items

LINES = [
    *("- [ ] a", "* [ ] b", "1. [ ] c", "- [x] done", "- plain", "-[ ] no", "[ ] no", "# Title"),
    *("```", "````", "```py", "~~~", "~~~~ `x`", "``` `code` ```"),
]


@given(
    st.lists(st.sampled_from(LINES)), st.sampled_from(["\n\n", "\r\n\r\n"]), st.sampled_from(["", "\ufeff"])
)
def test_open_items_are_those_that_a_markdown_parser_finds(lines, gap, bom):
    text = gap.join(lines)
    events = pyromark.events_with_range(text, options=pyromark.Options.ENABLE_TASKLISTS)
    starts = [span["start"] for event, span in events if event == {"TaskListMarker": False}]
    expected = [(text.count("\n", 0, start) + 1, text[start + 4]) for start in starts]
    assert list(open_items(bom + text)) == expected


def test_items_and_fences_can_be_nested():
    text = "- [ ] top\n    - [ ] inner\n      ```\n      - [ ] code\n      ```\n> - [ ] quoted\n- [ ]\n"
    assert list(open_items(text)) == [(1, "top"), (2, "inner"), (6, "quoted")]
