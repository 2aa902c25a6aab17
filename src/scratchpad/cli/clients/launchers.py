"""A command for this installation of Scratchpad that works from any folder, and with any PATH."""

import json
import os
import re
import shutil
import sys
from collections.abc import Sequence
from importlib.metadata import distribution
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

from scratchpad.errors import InvalidInputError

_DISTRIBUTION = "scratchpad-mcp"
_EXTRAS = {"postgres": ["psycopg"], "mongo": ["pymongo"], "llm": ["anthropic", "openai"]}
_OUR_PROGRAM = re.compile(r"(^|[/\\])(scratchpad(\.exe)?|scripts/run)$")


def for_server() -> list[str]:
    # A checkout's script also repairs its environment after a pull.
    script = Path(sys.prefix).parent / "scripts/run"
    if Path(sys.prefix, "checkout").is_file() and script.is_file():
        return [str(script)]
    return for_hooks()[-1]


def for_hooks() -> list[list[str]]:
    """Commands to try in turn: the quickest first, and last the one that is sure to last."""
    # The flags keep PYTHONPATH and the working folder's modules from standing in for ours.
    # -I would also hide an installation made with `pip install --user`.
    direct = [sys.executable, "-E", "-P", "-m", "scratchpad"]
    return [direct, _through_uv()] if _is_throw_away() else [direct]


def _through_uv() -> list[str]:
    if not (uv := shutil.which(os.environ.get("UV") or "uv")):
        raise InvalidInputError(
            "Scratchpad is running from a cache that may be emptied at any time. "
            f"Install it with `pipx install '{_requirement()}'`, and run this again."
        )
    return [str(Path(uv).absolute()), "tool", "run", "--quiet", "--from", _requirement(), "scratchpad"]


def runs(words: Sequence[object], command: str) -> bool:
    """Whether a command line is `scratchpad COMMAND`, from whichever installation."""
    return any(_OUR_PROGRAM.search(str(word)) and after == command for word, after in pairwise(words))


def installed_extras() -> dict[str, bool]:
    return {extra: all(map(find_spec, modules)) for extra, modules in _EXTRAS.items()}


def _is_throw_away() -> bool:
    """`uvx` and `pipx run` make their environments inside a folder that is tagged as a cache."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents[:3])


def _requirement() -> str:
    """What installs this very version again, with the same extras."""
    extras = ",".join(sorted(extra for extra, is_there in installed_extras().items() if is_there))
    name = f"{_DISTRIBUTION}[{extras}]" if extras else _DISTRIBUTION
    installed = distribution(_DISTRIBUTION)
    if not (recorded := installed.read_text("direct_url.json")):
        return f"{name}=={installed.version}"
    origin = json.loads(recorded)
    if vcs := origin.get("vcs_info"):
        return f"{name} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"{name} @ {origin['url']}"
