"""Bringing a source into a store."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from scratchpad.core.handle import Handle
from scratchpad.transfer import rehearsal, sources
from scratchpad.transfer.merge import merge
from scratchpad.transfer.report import Report

Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]
"""Given the amount of work, provides the function to call after each piece."""


def _no_progress(size: int) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)


def import_from(
    handle: Handle,
    location: str,
    *,
    with_keys: bool = False,
    dry_run: bool = False,
    progress: Progress = _no_progress,
) -> tuple[str, Report]:
    """Also says what kind of source it was."""
    with (
        sources.opened(location, handle, with_keys=with_keys, dry_run=dry_run) as source,
        rehearsal.stand_in(handle) if dry_run else nullcontext(handle) as target,
        progress(source.size) as advance,
    ):
        return source.description, merge(target, source, advance)
