"""The log of a shared server, which must hold neither keys nor anyone's text."""

import logging
import traceback

_QUOTABLE = ("scratchpad.", "uvicorn.")


class DiscreetFormatter(logging.Formatter):
    """Other libraries' messages, and any exception's, can quote a request. Only their origin is shown."""

    def format(self, record: logging.LogRecord) -> str:
        is_quotable = record.name.startswith(_QUOTABLE)
        message = record.getMessage() if is_quotable else f"a message from {record.filename}:{record.lineno}"
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {message}\n"]
        if record.exc_info and (error := record.exc_info[1]):
            lines += [*traceback.format_tb(error.__traceback__), type(error).__name__]
        return "".join(lines).rstrip()


def log_discreetly(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(DiscreetFormatter())
    logging.basicConfig(level=max(logging.WARNING, logging.getLevelNamesMapping()[level]), handlers=[handler])
    logging.getLogger("scratchpad").setLevel(level)
