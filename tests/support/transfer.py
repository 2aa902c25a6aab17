"""Looking at whole stores, to compare them and to check their books."""

import subprocess

from scratchpad.core import health
from scratchpad.store.tables import PADS
from scratchpad.transfer.importing import import_from
from support.clients import SCRATCHPAD


def bring(pads, source, **options):
    _, report = import_from(pads.handle, str(source), **options)
    audit(pads)
    return report


def results(report, kind="pad"):
    return {result: number for result, number in report.table().get(kind, {}).items() if number}


def notes(report):
    return "\n".join(f"{name}: {text}" for name, text in report.notes)


def texts(pads):
    return {pad.path: pads.read(pad.path).text for pad in pads.list(all_projects=True)}


def entries(pads):
    logs = pads.logs.list(all_projects=True)
    return {log.path: [entry.text for entry in pads.logs.read(log.path).items] for log in logs}


def past(pads, path):
    return {change.version: pads.read(path, version=change.version).text for change in pads.history(path)}


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def command(*arguments, code=0, **options):
    done = subprocess.run([*SCRATCHPAD, *map(str, arguments)], capture_output=True, timeout=60, **options)
    assert done.returncode == code, done.stderr.decode()
    assert b"Traceback" not in done.stderr
    return (done.stdout + done.stderr).decode()


def audit(pads):
    """The doctor finds nothing, and no two pads share an id."""
    assert health.check(pads).problems == []
    ids = [row.id for row in pads.handle.read(lambda session: session.tx.scan(PADS))]
    assert len(set(ids)) == len(ids)
