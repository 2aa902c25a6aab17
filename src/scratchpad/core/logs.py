from scratchpad.core.handle import Handle


class Logs:
    def __init__(self, handle: Handle) -> None:
        self._handle = handle
