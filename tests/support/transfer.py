"""Looking at whole stores, to compare them and to check their books."""

import subprocess
from collections import Counter

from scratchpad.store.log_tables import DELETED_LOGS, LOGS
from scratchpad.store.tables import CHUNKS, LEDGERS, PADS, SPACES, UNDOS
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
    """The running totals match the rows, and no two pads share a path or an id."""

    def check(session):
        scan = session.tx.scan
        rows = {row.number: row for row in scan(PADS)}
        live = [row for row in rows.values() if row.live]
        assert len({row.id for row in rows.values()}) == len(rows)
        assert len({(row.project, row.path) for row in live}) == len(live)
        totals = Counter()
        for row in live:
            totals[row.project, "pads"] += 1
        for chunk in scan(CHUNKS):
            totals[rows[chunk.pad].project, "text_bytes"] += len(chunk.text.encode())
        for undo in scan(UNDOS):
            totals[rows[undo.pad].project, "history_bytes"] += len(undo.splices)
        for log in scan(LOGS):
            totals[log.project, "log_entries"] += log.entries
        for log in scan(DELETED_LOGS):
            totals[log.project, "history_bytes"] += log.size_bytes
        names = "pads", "text_bytes", "history_bytes", "log_entries"
        booked = {(row.project, n): getattr(row, n) for row in scan(LEDGERS) if row.project for n in names}
        assert Counter(booked) == totals
        in_spaces = Counter((row.project, row.path.partition("/")[0] * ("/" in row.path)) for row in live)
        assert Counter({(row.project, row.name): row.pads for row in scan(SPACES)}) == in_spaces

    pads.handle.read(check)
