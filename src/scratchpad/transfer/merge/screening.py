"""Setting aside what a store cannot hold exactly, before it can fail a whole transaction."""

from scratchpad.core import checks
from scratchpad.core.paths import Address, Caller, project_name
from scratchpad.errors import InvalidInputError, LimitError
from scratchpad.model import Limits
from scratchpad.transfer import records


def screened(record: records.Record, caller: Caller) -> records.Record:
    try:
        _check(record, caller.limits)
    except (InvalidInputError, LimitError) as error:
        cause = str(error).replace(" Nothing was changed.", "")
        match record:
            case records.Pad():
                return records.Skipped("pad", caller.show(*record.address), cause)
            case records.Log():
                return records.Skipped("log", caller.show(*record.address), cause)
            case records.Space():
                return records.Skipped("space", checks.quoted(record.row.title), cause)
        raise
    return record


def _check(record: records.Record, limits: Limits) -> None:
    match record:
        case records.Pad():
            _check_address(record.address, limits)
            _check_fields(record, *record.steps)
            checks.pad_text(record.passage.text if record.passage else "", "Its text", limits)
        case records.Log():
            _check_address(record.address, limits)
        case records.Space():
            _check_address(Address(record.row.project, f"{record.row.name or '_'}/_"), limits)
            if "/" in record.row.name:
                raise InvalidInputError("Its name holds a slash.")
            _check_fields(record.row, record.workspace or (), *record.activity)
        case records.Project() | records.Operations() | records.Purged():
            _check_fields(record)


def _check_address(address: Address, limits: Limits) -> None:
    caller = Caller(project=project_name(address.project, limits), limits=limits, confined=True)
    if caller.address(address.path) != address:
        raise InvalidInputError(f"{checks.quoted(address.path)} is not a path in its simplest form.")


def _check_fields(*rows: tuple[object, ...]) -> None:
    for row in rows:
        for name, value in zip(getattr(row, "_fields", ()), row, strict=True):
            if isinstance(value, str):
                checks.storable(value, f"Its {name}")
            elif isinstance(value, int):
                checks.at_least(0, **{f"Its {name}": value})
