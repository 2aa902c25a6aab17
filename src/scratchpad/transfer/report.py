"""What a merge did."""

from collections import Counter
from typing import Literal, NamedTuple, get_args

from scratchpad.model import OWNER
from scratchpad.transfer.records import Kind

Result = Literal["added", "updated", "unchanged", "conflict", "skipped"]
RESULTS: tuple[Result, ...] = get_args(Result)


class Note(NamedTuple):
    name: str
    text: str


class Report:
    """Each thing that the source holds is counted under exactly one result."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[Kind, Result]] = Counter()
        self.notes: list[Note] = []

    def count(self, kind: Kind, result: Result, number: int = 1) -> None:
        self.counts[kind, result] += number

    def note(self, name: str, text: str) -> None:
        self.notes.append(Note(name, text))

    def add(self, other: "Report", tenant: str = OWNER) -> None:
        """`tenant` is whose things the other's notes are about."""
        whose = "" if tenant == OWNER else f" (user {tenant})"
        self.counts.update(other.counts)
        self.notes += [Note(name + whose, text) for name, text in other.notes]

    def table(self) -> dict[Kind, dict[Result, int]]:
        kinds = [kind for kind in get_args(Kind) if any(self.counts[kind, result] for result in RESULTS)]
        return {kind: {result: self.counts[kind, result] for result in RESULTS} for kind in kinds}
