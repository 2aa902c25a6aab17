"""Names for exported files that are safe, and distinct, on Linux, macOS and Windows alike."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from scratchpad.transfer.manifest import NAME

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


def file_key(name: str) -> str:
    """Equal for two names that Windows or macOS could take for one."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())


def file_in(root: Path, name: str) -> Path | None:
    """None if the name, or a link on the way, leads anywhere else. `root` is resolved."""
    path = root / name
    return path if Path(os.path.realpath(path)) == path and path.is_relative_to(root) else None


class FileNames:
    """Gives out paths, each as close to the one asked for as it can be."""

    def __init__(self, fits_folder: Callable[[str], bool]) -> None:
        self._fits_folder = fits_folder
        self._folders: dict[tuple[str, str], str] = {}
        self._taken: dict[str, str] = {}
        self._first_numbers: dict[str, int] = {}
        """Where to start numbering a name, since a folder too deep to keep can pour thousands into one."""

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
        wanted = folder + segment
        paths = ((n, folder + _name(segment, n)) for n in count(self._first_numbers.get(wanted, 1)))
        free = ((number, path) for number, path in paths if not self.given_as(path))
        self._first_numbers[wanted], path = next(free)
        while not fits(path):
            _, path = next(free)
        self._taken[file_key(path)] = path
        return path


def _name(segment: str, number: int) -> str:
    stem, suffix = posixpath.splitext(segment)
    if len(suffix.encode()) > _MOST_SUFFIX_BYTES:
        stem, suffix = segment, ""
    stem = stem.encode()[: _MOST_NAME_BYTES - len(suffix.encode())].decode(errors="ignore")
    name = _UNFIT.sub("_", f"{stem} ({number}){suffix}" if number > 1 else stem + suffix)
    return "_" + name if _RESERVED.match(name) else name
