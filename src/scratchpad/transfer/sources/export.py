"""One of our exports. A file that was edited by hand comes back as the next version."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from scratchpad.core.pads.grafting import Step
from scratchpad.core.paths import Address
from scratchpad.errors import InvalidInputError
from scratchpad.model import OWNER, Limits
from scratchpad.text.lines import count_lines
from scratchpad.text.passage import Passage
from scratchpad.transfer import lineage, manifest, records
from scratchpad.transfer.file_names import file_in, file_key
from scratchpad.transfer.sources import folder


def source(root: Path, limits: Limits) -> records.Source:
    # Reading it all first finds a damaged manifest before anything is changed.
    sized = manifest.PadLine | manifest.LogLine | records.Space
    size = sum(isinstance(line, sized) for line, _ in manifest.read(root))
    return records.Source("an export", str(root), size, _records(root, limits))


def _records(root: Path, limits: Limits) -> Iterator[records.Record]:
    listed: dict[str, str] = {}
    projects: dict[str, str] = {}
    """The owner's, by their folders."""
    tenant = OWNER
    for line, offset in manifest.read(root):
        match line:
            case manifest.PadLine():
                if line.file:
                    listed[file_key(line.file)] = line.file
                    if tenant == OWNER:
                        projects[line.file.partition("/")[0]] = line.address.project
                yield _pad(root, line, limits)
            case manifest.LogLine():
                yield records.Log(line.address, line.head, partial(manifest.entries, root, offset))
            case records.Tenant():
                tenant = line.name
                yield line
            case records.Space():
                if tenant == OWNER:  # A folder that has no pad just now is still its project's.
                    projects.setdefault(line.row.project, line.row.project)
                yield line
            case records.Project() | records.Operations() | records.Purged():
                yield line
    yield records.Tenant(OWNER)
    for path in folder.contents(root):
        name = path.relative_to(root).as_posix()
        top = name.partition("/")[0]
        if _is_listed(root, name, listed) or top.startswith((".", manifest.NAME)):
            continue
        if top in projects:
            yield folder.record(path, root / top, projects[top], limits)
        else:
            yield records.Skipped("pad", name, "It is not in the folder of one of your exported projects.")


def _is_listed(root: Path, name: str, listed: dict[str, str]) -> bool:
    """Two spellings are one file on some disks, and two on others."""
    spelling = listed.get(file_key(name))
    try:
        return spelling is not None and (spelling == name or (root / spelling).samefile(root / name))
    except OSError:
        return False


def _pad(root: Path, line: manifest.PadLine, limits: Limits) -> records.Pad | records.Skipped:
    pad = records.Pad(
        line.id,
        line.address,
        line.title,
        line.created_ms,
        line.version,
        None,
        [],
        line.text,
        line.place,
        line.space_id,
    )
    if line.file is None:
        return pad
    try:
        if not (path := file_in(root, line.file)):
            raise InvalidInputError("It lies outside the folder.")
        if not os.path.lexists(path):
            raise InvalidInputError("It is in the manifest, but the file is gone.")
        text, changed_ms = folder.read(path, limits)
    except InvalidInputError as error:
        return records.Skipped("pad", line.file, str(error))
    if (digest := lineage.text_digest(text)) != line.text.digest:
        return _edited(pad, line.address, text, digest, max(changed_ms, line.text.at_ms))
    offsets = [mark.offset for mark in line.marks]
    if offsets != sorted({0, *(offset for offset in offsets if 0 <= offset < len(text))} if text else ()):
        return records.Skipped("pad", line.file, "Its blocks in the manifest do not fit its text.")
    step = Step(line.version, "write", line.address, line.author, line.updated_ms, count_lines(text))
    return pad._replace(passage=Passage(text, line.marks), steps=[step], summary=line.summary)


def _edited(pad: records.Pad, address: Address, text: str, digest: str, at_ms: int) -> records.Pad:
    plain = records.plain_pad(
        pad.id, address, text, created_ms=pad.created_ms, updated_ms=at_ms, version=pad.version + 1
    )
    head = lineage.after(pad.text, digest, at_ms)
    return plain._replace(title=pad.title, text=head, place=pad.place, space_id=pad.space_id)
