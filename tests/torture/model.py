"""What the store should hold, as plain strings and lists."""

import re
from dataclasses import dataclass, field

AREA = "@~ann/"


def lines_of(text):
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def appended(text, more):
    return text + "\n" * bool(more and text and not text.endswith("\n")) + more


def with_lines(text, first, last, new):
    """`new` in place of those lines, without running into the next."""
    lines = lines_of(text)
    ending = "\n" * bool(new and not new.endswith("\n") and lines[last - 1].endswith("\n"))
    return "".join([*lines[: first - 1], new + ending, *lines[last:]])


@dataclass
class Pad:
    path: str
    texts: dict[int, str] = field(default_factory=dict)
    """By version."""

    @property
    def version(self):
        return max(self.texts)

    @property
    def text(self):
        return self.texts[self.version]


class Model:
    def __init__(self):
        self.pads, self.deleted, self.logs = {}, {}, {}
        self.feed = []
        self._last_versions = {}

    def write(self, path, text):
        """The version that the write must report."""
        if path not in self.pads:
            self.pads[path] = self.deleted.pop(path, None) or Pad(path)
        elif self.pads[path].text == text:
            return self.pads[path].version
        return self.add_version(self.pads[path], text)

    def delete(self, path):
        self.deleted[path] = self.pads.pop(path)
        return self.add_version(self.deleted[path], "")

    def move(self, path, to):
        pad = self.pads[to] = self.pads.pop(path)
        pad.path = to
        self.deleted.pop(to, None)
        return self.add_version(pad, pad.text)

    def add_version(self, pad, text):
        """No path sees a number twice."""
        version = max([*pad.texts, self._last_versions.get(pad.path, 0)]) + 1
        pad.texts[version], self._last_versions[pad.path] = text, version
        self.feed.append((pad.path, version))
        return version
