"""Making, recognising and migrating a store's tables.

An index entry holds at most 2,704 bytes, and the longest project and path take 2,564. So rows carry a
16-byte digest of the tenant, and `scratchpad_tenants` has the names.
"""

import hashlib
import re
from itertools import chain
from uuid import UUID

from scratchpad.errors import StoreError
from scratchpad.store import failures
from scratchpad.store.postgres import terms
from scratchpad.store.postgres.pool import Loan
from scratchpad.store.sql import Dialect
from scratchpad.store.tables import LAYOUTS, TABLES

DIALECT = Dialect(
    parameter="%s",
    prefix="scratchpad_",
    types={int: "bigint", str: 'text COLLATE "C"', bytes: "bytea", UUID: "uuid"},
    any_of="= ANY(%s)",
    tenant_type=UUID,
)

_MIGRATIONS = [DIALECT.create(LAYOUTS)]
"""The first turns format 1 into format 2, and so on. Append only."""

FORMAT = len(_MIGRATIONS) + 1

TENANT_TABLES = (*(DIALECT.prefix + table.name for table in TABLES), "scratchpad_terms", "scratchpad_tenants")

_SETUP_LOCK = int.from_bytes(b"Spad")


def digest(tenant: str) -> UUID:
    return UUID(bytes=hashlib.blake2b(tenant.encode(), digest_size=16).digest())


def prepare(loan: Loan, place: str, *, create: bool, migrate: bool) -> None:
    """Call inside a transaction. Of several processes that find work to do, only the first does it."""
    [(encoding,)] = loan.query("SHOW server_encoding")
    if encoding != "UTF8":
        raise StoreError(
            f"The database {place} has the encoding {encoding}, which cannot hold every script. "
            "Use one made by `createdb --encoding=UTF8 --template=template0`."
        )
    found = stored_format(loan)
    if not (found or create):
        raise failures.absent(place)
    if 0 < found < FORMAT and not migrate:
        return
    if found < FORMAT:
        loan.query("SELECT FROM pg_advisory_xact_lock(%s)", (_SETUP_LOCK,))
        found = stored_format(loan)
    if found > FORMAT:
        raise failures.newer_format(place, found, FORMAT)
    if found < FORMAT:
        for statement in chain(*_MIGRATIONS[found - 1 :]) if found else _statements():
            loan.query(statement)
        loan.query("UPDATE scratchpad_format SET version = %s", (FORMAT,))


def stored_format(loan: Loan) -> int:
    """0 if there is no store."""
    # Not `to_regclass`, whose cache can miss a table made while this transaction waited for the lock.
    sql = """SELECT FROM pg_tables
        WHERE tablename = 'scratchpad_format' AND schemaname = ANY(current_schemas(false))"""
    return int(loan.query("SELECT version FROM scratchpad_format")[0][0]) if loan.query(sql) else 0


def missing_indexes(loan: Loan) -> dict[str, str]:
    """The statement that makes each, by its name."""
    wanted = {match[1]: sql for sql in _statements() if (match := re.match(r"CREATE INDEX (\w+)", sql))}
    sql = "SELECT name FROM unnest(%s::text[]) AS name WHERE to_regclass(name) IS NULL"
    return {name: wanted[name] for (name,) in loan.query(sql, (list(wanted),))}


def _statements() -> list[str]:
    return [
        *(statement for table in TABLES for statement in DIALECT.create(table)),
        *terms.SCHEMA,
        'CREATE TABLE scratchpad_tenants (tenant uuid PRIMARY KEY, name text COLLATE "C" NOT NULL)',
        "CREATE TABLE scratchpad_format (version integer NOT NULL)",
        f"INSERT INTO scratchpad_format VALUES ({FORMAT})",
    ]
