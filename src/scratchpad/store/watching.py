"""Keeping a watch on a database server alive."""

import logging
from collections.abc import Callable, Iterator

from scratchpad.errors import StoreError

PAUSE_SECONDS = 0.2
"""Between tries to reconnect, and between looks at whether to stop."""


def through_outages(
    listen: Callable[[], Iterator[str | None]], stopped: Callable[[float], bool]
) -> Iterator[str | None]:
    """Call `listen` again whenever it ends or fails, until `stopped(seconds_to_wait)`."""
    reported = False
    pause_seconds = 0.0
    while not stopped(pause_seconds):
        pause_seconds = PAUSE_SECONDS
        try:
            for tenant in listen():
                reported = False
                yield tenant
        except StoreError as error:
            if not reported and not stopped(0):
                logging.getLogger(__name__).warning("Waiters hear of no change until this passes: %s", error)
            reported = True
