"""Names for exported files that are safe, and distinct, on Linux, macOS and Windows alike."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path

from scratchpad.transfer.manifest import NAME, file_key

_MOST_NAME_BYTES = 120
_MOST_FOLDER_CHARS = 100
"""With a name, and the export's own folder, a path stays near Windows' limit of 260 characters."""
_MOST_SUFFIX_BYTES = 12

# After the forbidden signs: what macOS ignores in a name, the mark of a Windows short name, a bare ending.
_UNFIT = re.compile(
    r'[<>:"/\\|?*\x00-\x1f\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]|~(?=\d+(\.|$))|[. ]$'
)
_RESERVED = re.compile(
    rf"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)|\.git$|{re.escape(NAME)}", re.IGNORECASE
)


def local_path(typed: str | Path) -> Path:
    # Unlike Path's, this `expanduser` takes a `~name` that is no user, such as an agent's folder, as a name.
    return Path(os.path.expanduser(typed)).resolve()  # noqa: PTH111


class FileNames:
    """Gives out paths, each as close to the one asked for as it can be."""

    def __init__(self, fits_folder: Callable[[str], bool]) -> None:
        self._fits_folder = fits_folder
        self._folders: dict[tuple[str, str], str] = {}
        self._taken: dict[str, str] = {}

    def given_as(self, path: str) -> str | None:
        """The spelling in which this path has been given out, if it has."""
        return self._taken.get(file_key(path))

    def take(self, segments: Sequence[str], fits: Callable[[str], bool]) -> str:
        folder = ""
        for segment in segments[:-1]:
            if folder and len(folder) + len(segment) > _MOST_FOLDER_CHARS:
                break
            if (folder, segment) not in self._folders:
                self._folders[folder, segment] = self._free(folder, segment, self._fits_folder) + "/"
            folder = self._folders[folder, segment]
        return self._free(folder, segments[-1], fits)

    def _free(self, folder: str, segment: str, fits: Callable[[str], bool]) -> str:
        path = next(p for name in _names(segment) if not self.given_as(p := folder + name) and fits(p))
        self._taken[file_key(path)] = path
        return path


def _names(segment: str) -> Iterator[str]:
    stem, suffix = posixpath.splitext(segment)
    if len(suffix.encode()) > _MOST_SUFFIX_BYTES:
        stem, suffix = segment, ""
    stem = stem.encode()[: _MOST_NAME_BYTES - len(suffix.encode())].decode(errors="ignore")
    for number in count(1):
        name = _UNFIT.sub("_", f"{stem} ({number}){suffix}" if number > 1 else stem + suffix)
        yield "_" + name if _RESERVED.match(name) else name
