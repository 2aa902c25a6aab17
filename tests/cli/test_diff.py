import subprocess
from itertools import count
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from scratchpad.cli.unified import unified_diff

lines = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "-- d\n", "筆\x0c\n", "e"]), max_size=30)
numbers = count()


def test_diff_shows_the_last_change_or_any_two_versions(cli, pads):
    pads.write("a.md", "1\n2\n3\n4\n5\n")
    pads.append("a.md", "6")
    header = "--- a/a.md\tv1\n+++ b/a.md\tv2\n"
    assert cli("diff", "a.md") == header + "@@ -3,3 +3,4 @@\n 3\n 4\n 5\n+6\n\\ No newline at end of file\n"
    assert "@@ -6,1 +5,0 @@\n-6\n" in cli("diff", "a.md", "v2", "v1", "--context", "0")
    assert cli("diff", "a.md", "2") == ""


@settings(max_examples=150)
@given(old=lines.map("".join), new=lines.map("".join), context_lines=st.integers(0, 3))
def test_git_applies_every_diff(pads, old, new, context_lines):
    path = f"my notes {next(numbers)}.md"
    pads.write(path, old)
    if not pads.write(path, new, overwrite=True).changed:
        return
    Path(path).write_bytes(old.encode())
    patch = "".join(unified_diff(pads.diff(path), old, context_lines))
    options = ["--whitespace=nowarn", *([] if context_lines else ["--unidiff-zero"])]
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply", *options], input=patch.encode(), check=True)
    assert Path(path).read_bytes() == new.encode()
