from hypothesis import given
from hypothesis import strategies as st

from scratchpad.core.pads import context
from scratchpad.text.lines import split_lines

_EDITS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 3), st.text("ab\r\n", max_size=6)), max_size=4)


@given(st.integers(0, 30), _EDITS, st.sampled_from([6, 500]))
def test_runs_rebuild_the_new_text_and_number_every_line_rightly(pads, count, edits, width):
    old = [f"{number:<{width}}\n" for number in range(count)]
    lines = old.copy()
    version = pads.write("a", "".join(old), overwrite=True).version
    for start, removed, text in edits:
        lines[start : start + removed] = [text]
        pads.write("a", "".join(lines), overwrite=True)
    new = split_lines("".join(lines))
    found = pads.handle.read(context.since, "a", version, 2)
    if found.text is not None:
        assert found.text == "".join(new)
        return
    rebuilt, taken = [], 0
    for kind, text, old_line, new_line in found.runs:
        run = split_lines(text)
        for side, line in ((old, old_line), (new, new_line)):
            assert line is None or side[line - 1 : line - 1 + len(run)] == run
        skipped = old_line - 1 - taken if old_line else new_line - 1 - len(rebuilt)
        assert skipped >= 0
        assert kind != "equal" or len(run) <= 4
        rebuilt += old[taken : taken + skipped] + run * (kind != "remove")
        taken += skipped + len(run) * (kind != "add")
    assert rebuilt + old[taken:] == new
