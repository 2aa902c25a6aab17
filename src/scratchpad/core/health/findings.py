"""What a check reports."""

from typing import Literal, NamedTuple

Kind = Literal["database", "text", "history", "log", "feed", "totals", "index"]


class Problem(NamedTuple):
    """`message` names places, and never quotes a pad's text."""

    kind: Kind
    message: str
    fixable: bool = False
    tenant: str | None = None


def place(project: str, path: str) -> str:
    return f"@{project}/{path}"
