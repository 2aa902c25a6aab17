"""`doctor`: check the store, and say what is set up."""

from importlib.metadata import version
from typing import NamedTuple

import click

from scratchpad import settings
from scratchpad.cli import output
from scratchpad.cli.clients.launchers import installed_extras
from scratchpad.cli.clients.setup import Status, survey
from scratchpad.cli.failures import ExitCode
from scratchpad.cli.kit import chosen_store, json_option, store_options
from scratchpad.cli.stores import open_existing
from scratchpad.core import health
from scratchpad.core.health import Checkup, Problem
from scratchpad.errors import NotFoundError, ScratchpadError
from scratchpad.llm.models import Model
from scratchpad.model import DEFAULT_PROJECT, MIB
from scratchpad.store.contract import StoreInfo
from scratchpad.text.wording import counted

_PROVIDERS = ("anthropic", "openai")
_INDEXES = {"sqlite": "FTS5", "postgres": "GIN", "mongo": "a multikey index"}


class _Examined(NamedTuple):
    """`store` is None if there is none, or it cannot be opened."""

    store: StoreInfo | None
    checkup: Checkup
    fixed: list[Problem]
    notes: list[str]


class _ModelStatus(NamedTuple):
    name: str | None
    keys: list[str]
    """The names of the variables that hold one."""
    problem: str | None


@click.command()
@click.option(
    "--fix", is_flag=True, help="Rebuild the index, correct totals, fold in the WAL and free space."
)
@json_option
@store_options
def doctor(fix: bool, as_json: bool) -> None:
    """Check every user's data in the store, and list the extras, model and clients that are set up.

    It is safe while servers run. The exit code is 4 if the store has a problem.

    \b
    Examples:
      scratchpad doctor
      scratchpad doctor --fix
    """
    examined = _examine(fix)
    extras = installed_extras()
    model = _model(extras["llm"])
    clients = survey()
    store, checkup = examined.store, examined.checkup
    if as_json:
        output.stdout().json(
            {
                "ok": not checkup.problems,
                "version": version("scratchpad-mcp"),
                "store": store and {**store._asdict(), "search": _search_mode(store)},
                **checkup._asdict(),
                "fixed": examined.fixed,
                "notes": examined.notes,
                "extras": extras,
                "model": model,
                "clients": [{**each._asdict(), "path": str(each.path)} for each in clients],
            }
        )
    else:
        facts = [*_store_facts(examined), *_set_up_facts(extras, model, clients)]
        output.stdout().table(facts, [{"bold": True}, {}])
        _print_verdict(examined)
    if checkup.problems:
        click.get_current_context().exit(ExitCode.STORE)


def _examine(fix: bool) -> _Examined:
    typed = chosen_store().db_path
    try:
        pads = open_existing(typed, project=DEFAULT_PROJECT, read_only=not fix)
    except ScratchpadError as error:
        if isinstance(error, NotFoundError) and not typed:  # A new installation has written nothing yet.
            return _Examined(None, Checkup(0, 0, []), [], [str(error)])
        return _Examined(None, Checkup(0, 0, [Problem("database", str(error))]), [], [])
    checkup, fixed, notes = health.check(pads), [], []
    if fix:
        try:
            if not health.repair(pads, checkup):
                notes.append("A reader kept the WAL from being emptied. Close it, and run this again.")
        except ScratchpadError as error:
            checkup.problems.append(Problem("database", f"The repair stopped. {error}"))
        else:
            if fixable := [problem for problem in checkup.problems if problem.fixable]:
                checkup = health.check(pads)
                left = {(problem.tenant, problem.kind) for problem in checkup.problems}
                fixed = [problem for problem in fixable if (problem.tenant, problem.kind) not in left]
    try:
        return _Examined(pads.handle.store.describe(), checkup, fixed, notes)
    except ScratchpadError as error:
        checkup.problems.append(Problem("database", str(error)))
        return _Examined(None, checkup, fixed, notes)


def _model(has_extra: bool) -> _ModelStatus:
    spec, keys, problem = settings.model(), [], None
    try:
        keys = [f"{each.upper()}_API_KEY" for each in _PROVIDERS if settings.model_key(each)]
        if spec:
            model = Model.named(spec)
            if not has_extra:
                problem = "It needs the `llm` extra."
            elif not model.is_local and model.variable("API_KEY") not in keys:
                problem = f"It needs {model.variable('API_KEY')}."
    except ScratchpadError as error:
        problem = str(error)
    return _ModelStatus(spec, keys, problem)


def _search_mode(store: StoreInfo) -> str:
    return f"ranked (on {_INDEXES[store.kind]}), literal and regex"


def _store_facts(examined: _Examined) -> list[tuple[str, str]]:
    facts = [("Version", version("scratchpad-mcp"))]
    if not (store := examined.store):
        return facts
    tenants, pads, problems = examined.checkup
    facts += [
        ("Store", store.location),
        ("Format", f"{store.kind}, format {store.format}"),
        ("Size", f"{store.size_bytes / MIB:,.1f} MiB"),
        ("Search", _search_mode(store)),
    ]
    if tenants:
        facts.append(("Checked", f"{counted(pads, 'pad')} of {counted(tenants, 'user')}"))
    kinds = {problem.kind for problem in problems}
    index = "not confirmed" if "database" in kinds else "matches the text"
    return [
        *facts,
        ("Integrity", "see below" if kinds - {"index"} else "sound"),
        ("Index", "does not match the text" if "index" in kinds else index),
    ]


def _set_up_facts(
    extras: dict[str, bool], model: _ModelStatus, clients: list[Status]
) -> list[tuple[str, str]]:
    ready = [each.client + " (with hooks)" * bool(each.hooks) for each in clients if each.is_set_up]
    facts = [
        ("Extras", ", ".join(extra for extra, is_there in extras.items() if is_there) or "none"),
        ("Model", model.name or "none"),
        ("Model keys", ", ".join(model.keys) or "none"),
        ("Clients", ", ".join(ready) or "none; see `scratchpad install`"),
    ]
    troubles = [("model", model.problem), *((each.client, each.problem) for each in clients)]
    return facts + [("Warning", f"{name}: {trouble}") for name, trouble in troubles if trouble]


def _print_verdict(examined: _Examined) -> None:
    out, problems = output.stdout(), examined.checkup.problems
    out.line()
    for label, colour, found in (("Fixed:", "green", examined.fixed), ("Problem:", "red", problems)):
        for problem in found:
            whose = f"({problem.tenant}) " if problem.tenant else ""
            out.line(out.text(label, fg=colour, bold=True), out.text(whose + problem.message))
    for note in examined.notes:
        out.line(out.text(note))
    if not problems:
        out.line(out.text("No problems found.", fg="green"))
    if any(problem.fixable for problem in problems):
        out.line("Run `scratchpad doctor --fix` to rebuild the index and correct the totals.")
    if any(not problem.fixable and problem.tenant for problem in problems):
        out.line("Lost text or history cannot be rebuilt. Restore a backup, or purge the damaged path.")
