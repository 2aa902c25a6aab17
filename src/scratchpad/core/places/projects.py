"""Which project a folder belongs to.

`PROJECT_KEYS` holds the facts that recognise each project's repositories, and a fact never changes project.
It also holds each repository's last sighting, which says whether git has anything new to tell.
"""

import os
import unicodedata
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from scratchpad.core.handle import Handle
from scratchpad.core.paths import AREA_SIGN, after_prefix
from scratchpad.core.places import repositories
from scratchpad.core.places.repositories import Facts, Repository
from scratchpad.core.session import Session
from scratchpad.errors import StoreBusyError, StoreError
from scratchpad.model import DEFAULT_PROJECT
from scratchpad.store.tables import PROJECT_KEYS, ProjectKeyRow

_SEEN = "seen:"
_NAME_CHARS = 64


class _Sighting(NamedTuple):
    repository: Repository
    stamp: str

    @classmethod
    def of(cls, row: ProjectKeyRow) -> "_Sighting":
        _, identity, stamp, git_dir = row.fact.split(":")
        return cls(Repository(Path(os.fsdecode(unquote_to_bytes(git_dir))), identity), stamp)

    @property
    def fact(self) -> str:
        return f"{_SEEN}{self.repository.identity}:{self.stamp}:{quote(bytes(self.repository.git_dir))}"

    def is_outdated(self) -> bool:
        return all(self.stamp != self.repository.stamp(has_commits=has) for has in (True, False))


def project_of_folder(handle: Handle, folder: Path) -> str:
    """The project of the git repository that holds `folder`, or the default one."""
    if not (repository := repositories.enclosing(folder)):
        return DEFAULT_PROJECT
    for row in handle.read(_sightings, repository):
        sighting = _Sighting.of(row)
        if sighting.repository == repository and not sighting.is_outdated():
            return row.project
    learnt = {repository: repositories.learn(repository)}
    if not handle.read(_recognised, learnt[repository]):
        # It may be a clone of one that gained its first commit or a remote since it was last seen.
        learnt = {other: repositories.learn(other) for other in _changed_repositories(handle)} | learnt
    project, is_new = handle.read(_project, repository, learnt)
    if is_new and not handle.caller.read_only:
        try:
            return handle.write(_record, repository, learnt)
        except StoreBusyError:
            raise  # The other writer may be taking this very name.
        except StoreError:
            return project  # A full or read-only disk must not stop reads.
    handle.housekeep(lambda session: _record(session, repository, learnt))
    return project


def _sightings(session: Session, repository: Repository | None = None) -> list[ProjectKeyRow]:
    prefix = f"{_SEEN}{repository.identity}:" if repository else _SEEN
    return session.tx.scan(PROJECT_KEYS, start=prefix, stop=after_prefix(prefix))


def _changed_repositories(handle: Handle) -> list[Repository]:
    sightings = map(_Sighting.of, handle.read(_sightings))
    return [
        sighting.repository
        for sighting in sightings
        if repositories.at(sighting.repository.git_dir) == sighting.repository and sighting.is_outdated()
    ]


def _recognised(session: Session, learnt: Facts) -> str | None:
    projects = {row.fact: row.project for row in session.tx.get_many(PROJECT_KEYS, (), learnt.facts)}
    return next((projects[fact] for fact in learnt.facts if fact in projects), None)


def _project(session: Session, repository: Repository, learnt: dict[Repository, Facts]) -> tuple[str, bool]:
    """The repository's project, and whether that is a new one."""
    own = learnt[repository]
    relatives = (facts for facts in learnt.values() if not set(own.facts).isdisjoint(facts.facts))
    for facts in (own, *relatives):
        if project := _recognised(session, facts):
            return project, False
    return _free_name(session, repository.folder_name), True


def _record(session: Session, repository: Repository, learnt: dict[Repository, Facts]) -> str:
    project, _ = _project(session, repository, learnt)
    for each, facts in learnt.items():
        if owner := project if each == repository else _recognised(session, facts):
            known = {row.fact for row in session.tx.get_many(PROJECT_KEYS, (), facts.facts)}
            session.tx.put(PROJECT_KEYS, *(ProjectKeyRow(fact, owner) for fact in set(facts.facts) - known))
            _replace_sighting(session, _Sighting(each, facts.stamp), owner)
    return project


def _replace_sighting(session: Session, sighting: _Sighting, project: str) -> None:
    earlier = [row.fact for row in _sightings(session, sighting.repository)]
    if earlier != [sighting.fact]:
        for fact in earlier:
            session.tx.delete(PROJECT_KEYS, (fact,))
        session.tx.put(PROJECT_KEYS, ProjectKeyRow(sighting.fact, project))


def _free_name(session: Session, folder_name: str) -> str:
    """A project that was only ever named by hand belongs to no repository, so its name is free."""
    printable = "".join(char if char.isprintable() else "-" for char in folder_name)
    name = unicodedata.normalize("NFC", printable).lstrip(f"{AREA_SIGN}. ")[:_NAME_CHARS].strip() or "project"
    taken = {DEFAULT_PROJECT} | {row.project.casefold() for row in session.tx.scan(PROJECT_KEYS)}
    candidates = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(candidate for candidate in candidates if candidate.casefold() not in taken)
