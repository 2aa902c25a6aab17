"""The unticked items of Markdown checklists.

A full parse costs too much for a briefing, so this looks only for items and for the fences that hide them.
"""

import re
from collections.abc import Iterator

from scratchpad.text.lines import BOM

_BULLET = r"(?:[-*+]|[0-9]{1,9}[.)])[ \t]++"
_ITEM_OR_FENCE = re.compile(
    rf"\n[ \t>]*+(?:{_BULLET}\[ \][ \t]++(?P<item>\S.*)"
    rf"|(?P<bullet>{_BULLET})?(?P<fence>`{{3,}}+(?!.*`)|~{{3,}}+)(?P<info>.*))"
)


def open_items(text: str) -> Iterator[tuple[int, str]]:
    """The line number and the first line's text of each `- [ ]` item."""
    if "[ ]" not in text:
        return
    text = "\n" + text.removeprefix(BOM)
    line, counted, fence = 0, 0, ""
    for match in _ITEM_OR_FENCE.finditer(text):
        if fence:
            if (match["fence"] or "").startswith(fence) and not match["bullet"] and not match["info"].strip():
                fence = ""
        elif match["fence"]:
            fence = match["fence"]
        else:
            line += text.count("\n", counted, match.end())
            counted = match.end()
            yield line, match["item"].rstrip()
