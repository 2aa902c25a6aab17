"""Making a path's segment out of any title, and a path for the other side of a conflict."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator

CONFLICT_TAG_CHARS = 6

_MOST_CHARS = 80
_MOST_SUFFIX_CHARS = 12
_UNFIT = re.compile("[/\x00-\x1f\x7f-\x9f]+")


def segment(title: str) -> str:
    """As close to the title as a segment can be. It never starts with the sign of a project or an area."""
    name = _UNFIT.sub("-", unicodedata.normalize("NFC", title)).lstrip("@~- ")[:_MOST_CHARS].rstrip("- ")
    return name if name.strip(".") else "untitled"


def candidates(title: str) -> Iterator[str]:
    """Segments to try until one is free. After a few the endings are random, so that trying stays cheap."""
    yield (name := segment(title))
    yield from (f"{name}-{number}" for number in range(2, 10))
    while True:
        yield f"{name}-{os.urandom(3).hex()}"


def conflict_affixes(path: str, most_chars: int) -> tuple[str, str]:
    """What goes before and after the tag in a path such as `plan.conflict-3fa91c.md`."""
    stem, suffix = posixpath.splitext(path)
    if len(suffix) > _MOST_SUFFIX_CHARS:
        stem, suffix = path, ""
    sign = ".conflict-"
    return stem[: most_chars - len(sign) - CONFLICT_TAG_CHARS - len(suffix)] + sign, suffix
