"""The one family of errors. Each message says what failed and what to do next."""


class ScratchpadError(Exception):
    """A refusal or failure whose message is fit to show to the caller."""

    code = "error"


class InvalidInputError(ScratchpadError):
    """An argument is malformed, ambiguous or out of range."""

    code = "invalid_input"


class NotFoundError(ScratchpadError):
    """The pad, version, section or text that was named is not there."""

    code = "not_found"


class VersionGoneError(NotFoundError):
    """The version is older than the history that is kept."""

    code = "version_gone"


class ConflictError(ScratchpadError):
    """The change would overwrite something that the caller has not seen."""

    code = "conflict"

    def __init__(self, message: str, current_version: int | None = None) -> None:
        super().__init__(message)
        self.current_version = current_version


class LimitError(ScratchpadError):
    """The call would pass a stated limit."""

    code = "limit"


class ForbiddenError(ScratchpadError):
    """The caller may not make this change."""

    code = "forbidden"


class StoreError(ScratchpadError):
    """The database cannot be opened, read or written."""

    code = "store"


class UnknownOutcomeError(StoreError):
    """A commit was not confirmed, so the change may or may not have been saved. Read before trying again."""

    code = "unknown_outcome"


class StoreBusyError(StoreError):
    """Another writer held the store for too long. Nothing changed; trying again is safe."""

    code = "busy"
