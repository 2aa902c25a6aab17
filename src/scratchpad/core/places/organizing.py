"""Making spaces, filling them by title, closing them and moving them."""

import builtins

from scratchpad.core import checks
from scratchpad.core.handle import Handle
from scratchpad.core.pads import lookup, managing
from scratchpad.core.pads.commit import Draft, blank_row
from scratchpad.core.paths import AREA_SIGN, Address
from scratchpad.core.places import spaces
from scratchpad.core.session import Session
from scratchpad.core.upkeep import footprints, quotas
from scratchpad.errors import ForbiddenError, InvalidInputError
from scratchpad.model import Pad, Receipt, Space, SpaceHit
from scratchpad.store.tables import SPACES, SpaceRow
from scratchpad.text.lines import count_lines
from scratchpad.text.names import candidates
from scratchpad.text.passage import Splice
from scratchpad.text.revision import Revision, split_blocks


class Spaces:
    """`path` names a space, such as `auth` or `@shop/auth`. Writing a pad makes its space too."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def create(self, title: str, description: str | None = None, scope: str | None = None) -> Space:
        """Always a new space, named after its title. `scope` names its project, by default this one."""
        return self._handle.write(create, title, description, scope)

    def get(self, path: str) -> Space:
        return self._handle.read(lambda session: spaces.describe(session, spaces.at(session, path)))

    def by_id(self, space_id: str) -> Space:
        return self._handle.read(lambda session: spaces.describe(session, spaces.with_id(session, space_id)))

    def holding(self, pad: Pad) -> Space:
        return self._handle.read(lambda session: spaces.describe(session, spaces.holding(session, pad)))

    def project_for(self, scope: str | None) -> str | None:
        """The project that a scope names, if it names any."""
        return spaces.project_for(scope, self._handle.caller.limits) if scope else None

    def list(
        self,
        *,
        project: str | None = None,
        active: bool | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> builtins.list[Space]:
        """The latest to change first; by default, of every project. Not the thoughts' or the focus's."""
        return self._handle.read(spaces.listing, project, active, offset, limit)

    def pads(self, space: Space, *, offset: int = 0, limit: int | None = None) -> builtins.list[Pad]:
        """The latest to change first."""
        return self._handle.read(spaces.pads, space, offset, limit)

    def openings(
        self, space: Space, chars: int, *, offset: int = 0, limit: int | None = None
    ) -> builtins.list[tuple[Pad, str]]:
        """Like `pads`, with the first characters of each."""
        return self._handle.read(spaces.openings, space, chars, offset, limit)

    def search(
        self, query: str, *, project: str | None = None, segment_chinese: bool | None = None
    ) -> builtins.list[SpaceHit]:
        """Every space that holds all the query's words, in any case or inside others, best first."""
        from scratchpad.core.places.space_search import search

        return search(self._handle, query, project, segment_chinese)

    def add_pad(self, path: str, title: str, content: str, *, separator: str = "") -> Receipt:
        """Always a new pad, named after its title. A block starts at each `separator` in the content."""
        return self._handle.write(add_pad, path, title, content, separator)

    def set_active(self, path: str, active: bool) -> Space:
        """An inactive space can only be read."""
        return self._handle.write(set_active, path, active)

    def move(self, path: str, scope: str) -> Space:
        """Take a space to another project, with its pads, their ids and their history."""
        return self._handle.write(move, path, scope)


def create(session: Session, title: str, description: str | None, scope: str | None) -> Space:
    limits = session.limits
    _check_words(title, "The name", limits.path_chars)
    _check_words(description or "", "The description", limits.reply_chars)
    _check_words(scope or "", "The scope", limits.path_chars)
    project = spaces.project_for(scope, limits) if scope else session.caller.project
    row = spaces.blank_row(session, project, spaces.free_name(session, project, title))
    space = _save(session, row._replace(title=title, description=description, scope=scope), "space")
    quotas.enforce(session, project)
    return space


def add_pad(session: Session, path: str, title: str, content: str, separator: str) -> Receipt:
    _check_words(title, "The title", session.limits.path_chars)
    checks.pad_text(content, "content", session.limits)
    space = _named(session, path)
    addresses = (Address(space.project, f"{space.name}/{name}") for name in candidates(title))
    # A deleted pad keeps its path, so that it can still be restored.
    address = next(a for a in addresses if not lookup.live(session, a) and not lookup.former(session, a))
    checks.label(address.path, "The path", session.limits.path_chars)
    draft = Draft(session, blank_row(session, address, 0)._replace(title=title))
    splices = [Splice(0, 0, split_blocks(content, draft.mark(separator)))] if content else []
    return draft.commit("write", Revision(splices, count_lines(content)))


def set_active(session: Session, path: str, active: bool) -> Space:
    row = _named(session, path)._replace(active=int(active))
    return _save(session, row, "activate" if active else "deactivate")


def move(session: Session, path: str, scope: str) -> Space:
    old = _named(session, path)
    if not scope:
        raise InvalidInputError("The project's name is empty. Name the project to move the space to.")
    if old.project.startswith(AREA_SIGN):
        raise ForbiddenError(f"{path} is in an agent's private area. Move its pads one by one instead.")
    _check_words(scope, "The scope", session.limits.path_chars)
    project = spaces.project_for(scope, session.limits)
    if project == old.project:
        return spaces.describe(session, old)
    name = (
        spaces.free_name(session, project, old.name)
        if session.tx.get(SPACES, project, old.name)
        else old.name
    )
    new = old._replace(project=project, name=name, scope=scope)
    session.tx.put(SPACES, old._replace(active=1))
    for row in reversed(spaces.pad_rows(session, old.project, old.name)):
        to = session.caller.show(project, name + row.path.removeprefix(old.name))
        managing.move(session, lookup.shown(session, row), to, None)
    footprints.delete_space(session, old)
    return _save(session, new, "space", f"moved from @{old.project}/{old.name}")


def _named(session: Session, path: str) -> SpaceRow:
    if not (row := spaces.at(session, path)).name:
        raise InvalidInputError(f"{checks.quoted(path)} names no space. Give one, such as auth.")
    return row


def _save(session: Session, row: SpaceRow, action: str, detail: str | None = None) -> Space:
    seq = session.announce(action, Address(row.project, row.name), detail)
    row = footprints.put_space(session, row._replace(seq=seq, updated_ms=session.now_ms))
    return spaces.describe(session, row)


def _check_words(text: str, name: str, most_chars: int) -> None:
    """Unlike a path, these are kept exactly as given."""
    checks.length(text, name, most_chars)
    checks.storable(text, name)
