"""How hard the torture tests try: briefly by default, and at length with SCRATCHPAD_TEST_LONG."""

import faulthandler
import os
import sys
from contextlib import contextmanager

LONG = os.environ.get("SCRATCHPAD_TEST_LONG", "") not in ("", "0")
SEED = int(os.environ.get("SCRATCHPAD_TEST_SEED", "0"))

_HANG_SECONDS = 120


def effort(quick, long):
    return long if LONG else quick


@contextmanager
def no_hang():
    """End the process with every thread's stack: a spinning thread cannot be cancelled."""
    faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True, file=sys.__stderr__)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
