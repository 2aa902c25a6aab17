"""Checking a whole store, and putting right what can be derived from its rows.

Each comparison is made within one snapshot, so writers raise no false alarm, and none waits for a check.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from scratchpad.core.handle import Handle
from scratchpad.core.health import contents, feed, index, totals
from scratchpad.core.health.findings import Problem
from scratchpad.core.scratchpad import Scratchpad
from scratchpad.core.session import TENANT
from scratchpad.errors import StoreError
from scratchpad.model import OWNER
from scratchpad.store.contract import SERVER

__all__ = ["Checkup", "Problem", "check", "repair"]

MOST_PROBLEMS = 100
"""Of each tenant's pads and logs, of its totals, and of its feed."""


class Checkup(NamedTuple):
    tenants: int
    pads: int
    problems: list[Problem]


def check(pads: Scratchpad) -> Checkup:
    """Check every tenant, whichever `pads` stands for. Changes nothing."""
    tenants = live = 0
    found: list[Problem] = []
    try:
        found += (Problem("database", *damage) for damage in pads.handle.store.verify())
        if all(problem.fixable for problem in found):  # Rows from a broken file would prove nothing.
            for handle in _tenants(pads):
                tenants += 1
                live += handle.read(lambda session: session.ledgers[TENANT].pads)
                found += (problem._replace(tenant=handle.caller.tenant) for problem in _problems(handle))
    except StoreError as error:
        found.append(Problem("database", str(error)))
    return Checkup(tenants, live, found)


def repair(pads: Scratchpad, checkup: Checkup) -> bool:
    """Put right the index and totals that `checkup` found wrong, and free space. No text is changed.

    False if a reader kept the WAL from being emptied.
    """
    store = pads.handle.store
    if beneath := [problem for problem in checkup.problems if problem.kind == "database"]:
        if not all(problem.fixable for problem in beneath):
            raise StoreError(
                "The database itself failed its check, and writing could make that worse. "
                "Nothing was changed. If it is damaged, keep it as it is and restore a backup."
            )
        store.compact()  # The steps below write to what is damaged.
    wrong = {(problem.tenant, problem.kind) for problem in checkup.problems}
    for handle in _tenants(pads):
        if (handle.caller.tenant, "totals") in wrong:
            handle.write(totals.correct)
        if (handle.caller.tenant, "index") in wrong:
            index.rebuild(handle)
    return store.compact()


def _tenants(pads: Scratchpad) -> Iterator[Handle]:
    """The owner comes even without a ledger, by which the store knows its tenants."""
    for tenant in sorted({OWNER, *pads.handle.store.tenants()} - {SERVER}):
        yield pads.handle.for_tenant(tenant)


def _problems(handle: Handle) -> Iterator[Problem]:
    for find in (contents.problems, totals.problems, feed.problems, index.problems):
        yield from islice(find(handle), MOST_PROBLEMS)
