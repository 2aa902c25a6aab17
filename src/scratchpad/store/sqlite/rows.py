"""One tenant's rows and terms, on a connection that is in a transaction."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

from scratchpad.store.contract import KeyPart
from scratchpad.store.sql import SqlRows
from scratchpad.store.sqlite import schema
from scratchpad.store.sqlite.terms import TENANT_SHIFT, SqliteTerms
from scratchpad.store.tables import TABLES

_to_json = json.JSONEncoder(ensure_ascii=False).encode


class SqliteTransaction(SqlRows):
    dialect = schema.DIALECT
    few_keys = 3  # Reading a list out of JSON costs as much as two more queries.
    tenant: str

    def __init__(self, db: sqlite3.Connection, tenant: str) -> None:
        self.db = db
        self.tenant = tenant

    @property
    def terms(self) -> SqliteTerms:
        return SqliteTerms(self.db, self.tenant)

    def query(self, sql: str, values: Sequence[Any]) -> Iterable[Sequence[Any]]:
        return self.db.execute(sql, values)

    def change(self, sql: str, values: list[Sequence[Any]]) -> None:
        self.db.executemany(sql, values)

    def bind_list(self, parts: Sequence[KeyPart]) -> str:
        return _to_json(list(parts))

    def drop_all(self) -> None:
        for table in TABLES:
            self.delete(table, ())
        chunks = self.db.execute(
            """SELECT row - (number << :shift) FROM term_tenants, term_tokens
            WHERE tenant = :tenant AND row >= number << :shift AND row < (number + 1) << :shift""",
            {"tenant": self.tenant, "shift": TENANT_SHIFT},
        )
        self.terms.replace({chunk: {} for (chunk,) in chunks})
        self.db.execute("DELETE FROM term_tenants WHERE tenant = ?", (self.tenant,))
