"""Which project a folder belongs to."""

from pathlib import Path

from scratchpad.core.handle import Handle
from scratchpad.model import DEFAULT_PROJECT


def project_of_folder(handle: Handle, folder: Path) -> str:
    return DEFAULT_PROJECT
