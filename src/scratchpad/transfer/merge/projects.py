"""Matching a source's projects with this store's, by their repositories rather than their names."""

from itertools import count

from scratchpad.core.pads.grafting import Step
from scratchpad.core.paths import Address
from scratchpad.store.tables import LEDGERS, PROJECT_KEYS, ProjectKeyRow
from scratchpad.transfer import records
from scratchpad.transfer.merge.turn import Turn


def is_portable(fact: str) -> bool:
    return fact.startswith(("root:", "remote:"))


def match(turn: Turn, project: records.Project) -> str:
    """The project's name here."""
    tx = turn.session.tx
    facts = sorted(filter(is_portable, project.facts), reverse=True)  # A root commit is the surer sign.
    if not facts:
        return project.name
    owners = {row.fact: row.project for row in tx.get_many(PROJECT_KEYS, (), facts)}
    name = next((owners[fact] for fact in facts if fact in owners), None) or _free_name(turn, project.name)
    if unknown := [ProjectKeyRow(fact, name) for fact in facts if fact not in owners]:
        tx.put(PROJECT_KEYS, *unknown)
        turn.learn()
        if name != project.name:
            turn.report.note(f"@{project.name}/", f"This repository's project is @{name}/ here.")
    return name


def _free_name(turn: Turn, name: str) -> str:
    tx = turn.session.tx
    keys = tx.scan(PROJECT_KEYS)
    if not any(row.project == name and is_portable(row.fact) for row in keys):
        return name
    taken = {row.project for row in keys} | {row.project for row in tx.scan(LEDGERS)}
    return next(other for number in count(2) if (other := f"{name}-{number}") not in taken)


def renamed(record: records.Record, names: dict[str, str]) -> records.Record:
    def name(project: str) -> str:
        return names.get(project, project)

    def address(old: Address) -> Address:
        return Address(name(old.project), old.path)

    def step(old: Step) -> Step:
        if old.action == "move" and old.detail:
            old = old._replace(detail="/".join(address(Address(*old.detail.split("/", 1)))))
        return old._replace(address=address(old.address))

    match record:
        case records.Pad():
            return record._replace(address=address(record.address), steps=list(map(step, record.steps)))
        case records.Log():
            return record._replace(address=address(record.address))
        case records.Space():
            return record._replace(row=record.row._replace(project=name(record.row.project)))
        case records.Operations():
            return record._replace(project=name(record.project))
    return record
