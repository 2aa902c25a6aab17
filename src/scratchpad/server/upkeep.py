"""Indexing and forgetting while the server is idle, so that calls rarely pay for them."""

import asyncio
import logging
import threading
import time

from scratchpad import Scratchpad
from scratchpad.errors import ScratchpadError

logger = logging.getLogger(__name__)

_QUIET_SECONDS = 0.1
_FINISH_SECONDS = 0.5


class Upkeep:
    def __init__(self) -> None:
        self._due: dict[str, Scratchpad] = {}
        self._wanted = asyncio.Event()
        self._last_call = 0.0
        self._working = threading.Lock()

    def note_call(self) -> None:
        self._last_call = time.monotonic()

    def request(self, pads: Scratchpad) -> None:
        """Look after this caller's tenant at the next quiet moment."""
        self._due[pads.caller.tenant] = pads
        self._wanted.set()

    async def run(self) -> None:
        while await self._wanted.wait():
            while (rest := self._last_call + _QUIET_SECONDS - time.monotonic()) > 0:
                await asyncio.sleep(rest)
            pads = self._due.pop(next(iter(self._due)))
            if not self._due:
                self._wanted.clear()
            try:
                if await asyncio.to_thread(self._maintain, pads):
                    self.request(pads)
            except ScratchpadError as error:
                logger.warning("Upkeep was put off: %s", error)

    def finish(self) -> None:
        """Let the slice in hand commit before the process exits, or MongoDB keeps its locks a minute."""
        if self._working.acquire(timeout=_FINISH_SECONDS):
            self._working.release()

    def _maintain(self, pads: Scratchpad) -> bool:
        with self._working:
            return pads.maintain()
