"""Paths as callers write them, and the addresses that they stand for."""

import re
import sys
from functools import lru_cache
from typing import NamedTuple

from scratchpad.core import checks
from scratchpad.errors import ForbiddenError, InvalidInputError, NotFoundError
from scratchpad.model import DEFAULT_PROJECT, OWNER, Limits

AREA_SIGN = "~"
"""An agent's private area is the project `~ID`."""

_AGENT_ID = re.compile("[A-Za-z0-9_-]+")


class Address(NamedTuple):
    project: str
    path: str

    @property
    def space(self) -> str:
        """The first segment, or "" for a path with no slash."""
        space, slash, _ = self.path.partition("/")
        return space if slash else ""


class Caller(NamedTuple):
    """Who is calling, from where, and what they may do."""

    tenant: str = OWNER
    project: str = DEFAULT_PROJECT
    author: str | None = None
    limits: Limits = Limits()
    read_only: bool = False
    agent: str | None = None
    """The one private area that this caller sees."""
    sees_all_areas: bool = False
    mirror_of: str | None = None
    """The file that this caller copies into a pad. Nobody else can change that pad."""
    confined: bool = False
    """The project is all that this caller sees, and a leading `@` is part of a name like any other sign."""

    def in_area(self, agent_id: str) -> "Caller":
        """This caller inside an agent's private area, which no path leads out of."""
        if len(agent_id) > self.limits.name_chars or not _AGENT_ID.fullmatch(agent_id):
            raise InvalidInputError(
                f"agent_id is {checks.quoted(agent_id)}. "
                f"Give 1 to {self.limits.name_chars} characters from A-Z, a-z, 0-9, _ and -."
            )
        if self.agent not in (None, agent_id):
            raise ForbiddenError(f"This connection acts for the agent {self.agent} only. Use that agent_id.")
        return self._replace(
            project=AREA_SIGN + agent_id, agent=agent_id, sees_all_areas=False, confined=True
        )

    def sees(self, project: str) -> bool:
        if self.confined:
            return project == self.project
        return not project.startswith(AREA_SIGN) or self.sees_all_areas or project[1:] == self.agent

    def address(self, path: str) -> Address:
        """The pad that `path` names."""
        address = self.prefix(path if "/" in path else f"./{path}")
        if not address.path or address.path.endswith("/"):
            raise InvalidInputError(
                f"{checks.quoted(path)} names no pad. Give a path such as auth/findings.md."
            )
        return address

    def prefix(self, path: str) -> Address:
        """Like `address`, but the path may be empty or end in a slash."""
        project = self.project
        if path.startswith("@") and not self.confined:
            name, _, path = path[1:].partition("/")
            project = project_name(name, self.limits)
        if not self.sees(project):
            raise NotFoundError(f"@{project}/ is an agent's private area. Use a path in a shared project.")
        clean = _cleaned if len(path) > self.limits.path_chars else _remembered
        return Address(project, clean(path, self.limits.path_chars))

    def starting_with(self, text: str) -> Address:
        """Like `prefix`, but closing dots are the start of a name, as `.` is of `.env`."""
        if not text.endswith("."):
            return self.prefix(text)
        project, path = self.prefix(text[:-1] + "_")
        return Address(project, path and path[:-1] + ".")

    def show(self, project: str, path: str) -> str:
        """The shortest path that leads this caller back to the same place."""
        is_plain = project == self.project and (self.confined or not path.startswith("@"))
        return path if is_plain else f"@{project}/{path}"


def _cleaned(path: str, most_chars: int) -> str:
    segments = path.split("/")
    if ".." in segments:
        raise InvalidInputError(f"The path {checks.quoted(path)} has a `..` segment. Write it without.")
    clean = "/".join([segment for segment in segments if segment not in ("", ".")])
    if clean and segments[-1] in ("", "."):
        clean += "/"
    return checks.label(clean, "The path", most_chars)


_remembered = lru_cache(maxsize=256)(_cleaned)  # One call names its path several times.


def project_name(name: str, limits: Limits) -> str:
    # Room for an area's sign before the longest id.
    name = checks.label(name, "The project's name", limits.name_chars + 1)
    if name in ("", ".", "..", AREA_SIGN) or "/" in name:
        raise InvalidInputError(f"{checks.quoted(name)} cannot name a project. Give a name without a slash.")
    return name


def after_prefix(prefix: str) -> str | None:
    """The first string above all that start with `prefix`, if there is one."""
    prefix = prefix.rstrip(chr(sys.maxunicode))
    if not prefix:
        return None
    following = ord(prefix[-1]) + 1
    return prefix[:-1] + chr(0xE000 if following == 0xD800 else following)
