"""Rows by key and range, in the SQL that SQLite and PostgreSQL share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import compress
from operator import ne
from typing import Any, ClassVar, get_args

from scratchpad.store.contract import Index, Key, KeyPart, Row, Table


class Dialect:
    """Writes each statement once. Only names from `tables.py` enter the SQL; values are always bound."""

    def __init__(
        self, *, parameter: str, prefix: str, types: dict[type, str], any_of: str, tenant_type: type = str
    ) -> None:
        self.parameter = parameter
        self.prefix = prefix
        self.types = types
        self.any_of = any_of
        self.tenant_type = tenant_type
        self.select = cache(self._select)
        self.select_many = cache(self._select_many)
        self.upsert = cache(self._upsert)
        self.update = cache(self._update)
        self.delete = cache(self._delete)

    def create(self, table: Table[Any], options: str = "") -> list[str]:
        name = self.prefix + table.name
        columns = ", ".join(
            f'"{column}" {self.types[get_args(kind)[0]]}'
            if get_args(kind)
            else f'"{column}" {self.types[kind]} NOT NULL'
            for column, kind in {"tenant": self.tenant_type, **table.columns}.items()
        )
        return [
            f"CREATE TABLE {name} ({columns}, PRIMARY KEY (tenant, {_names(table.key)})) {options}",
            *(
                f"CREATE INDEX {self.prefix}{index.name} ON {name} (tenant, {_names(index.key)})"
                for index in table.indexes
            ),
        ]

    def _where(
        self, order: Table[Any] | Index[Any], fixed: int, start: bool = False, stop: bool = False
    ) -> str:
        tests = ["tenant =", *(f'"{column}" =' for column in order.key[:fixed])]
        tests += [f'"{order.key[fixed]}" {sign}' for sign, given in ((">=", start), ("<", stop)) if given]
        return "WHERE " + " AND ".join(f"{test} {self.parameter}" for test in tests)

    def _all_columns(self, table: Table[Any]) -> str:
        return f"SELECT {_names(table.columns)} FROM {self.prefix}{table.name}"

    def _select(
        self,
        order: Table[Any] | Index[Any],
        fixed: int,
        start: bool = False,
        stop: bool = False,
        reverse: bool = False,
        limit: bool = False,
    ) -> str:
        sql = f"{self._all_columns(order.table)} {self._where(order, fixed, start, stop)}"
        if free := order.key[fixed:]:
            sql += " ORDER BY " + ", ".join(f'"{column}"{" DESC" * reverse}' for column in free)
        return f"{sql} LIMIT {self.parameter}" if limit else sql

    def _select_many(self, table: Table[Any]) -> str:
        where = self._where(table, len(table.key) - 1)
        return f'{self._all_columns(table)} {where} AND "{table.key[-1]}" {self.any_of}'

    def _upsert(self, table: Table[Any]) -> str:
        values = ", ".join([self.parameter] * (len(table.columns) + 1))
        updates = ", ".join(
            f'"{name}" = excluded."{name}"' for name in table.columns if name not in table.key
        )
        action = f"UPDATE SET {updates}" if updates else "NOTHING"
        return (
            f"INSERT INTO {self.prefix}{table.name} (tenant, {_names(table.columns)}) VALUES ({values}) "
            f"ON CONFLICT (tenant, {_names(table.key)}) DO {action}"
        )

    def _update(self, table: Table[Any], columns: tuple[str, ...]) -> str:
        settings = ", ".join(f'"{column}" = {self.parameter}' for column in columns)
        return f"UPDATE {self.prefix}{table.name} SET {settings} {self._where(table, len(table.key))}"

    def _delete(self, table: Table[Any], fixed: int, stop: bool) -> str:
        return f"DELETE FROM {self.prefix}{table.name} {self._where(table, fixed, stop=stop)}"


def _names(columns: Iterable[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


class SqlRows(ABC):
    """The row half of a `Transaction`, given a way to run statements."""

    dialect: ClassVar[Dialect]
    tenant: object
    """What stands for the tenant in each row."""
    few_keys: ClassVar[int] = 1
    """Up to this many rows are quicker to get one by one."""

    @abstractmethod
    def query(self, sql: str, values: Sequence[Any]) -> Iterable[Sequence[Any]]: ...

    @abstractmethod
    def change(self, sql: str, values: list[Sequence[Any]]) -> None:
        """Run the statement once for each list of values."""

    @abstractmethod
    def bind_list(self, parts: Sequence[KeyPart]) -> Any:
        """The value that the dialect's `any_of` takes."""

    def get(self, table: Table[Row], *key: KeyPart) -> Row | None:
        for row in self.query(self.dialect.select(table, len(key)), (self.tenant, *key)):
            return tuple.__new__(table.row, row)
        return None

    def get_many(self, table: Table[Row], prefix: Key, last_parts: Sequence[KeyPart]) -> list[Row]:
        if len(last_parts) <= self.few_keys:
            return [row for part in set(last_parts) if (row := self.get(table, *prefix, part))]
        rows = self.query(self.dialect.select_many(table), (self.tenant, *prefix, self.bind_list(last_parts)))
        return [tuple.__new__(table.row, row) for row in rows]

    def scan(
        self,
        order: Table[Row] | Index[Row],
        prefix: Key = (),
        *,
        start: KeyPart | None = None,
        stop: KeyPart | None = None,
        reverse: bool = False,
        limit: int | None = None,
    ) -> list[Row]:
        sql = self.dialect.select(
            order, len(prefix), start is not None, stop is not None, reverse, limit is not None
        )
        bounds = [value for value in (start, stop, limit) if value is not None]
        kind = order.table.row
        return [tuple.__new__(kind, row) for row in self.query(sql, (self.tenant, *prefix, *bounds))]

    def put(self, table: Table[Row], *rows: Row) -> None:
        if rows:
            self.change(self.dialect.upsert(table), [(self.tenant, *row) for row in rows])

    def update(self, table: Table[Row], old: Row, new: Row) -> None:
        changed = list(map(ne, old, new))
        if columns := tuple(compress(table.columns, changed)):
            key = [getattr(old, column) for column in table.key]
            self.change(self.dialect.update(table, columns), [(*compress(new, changed), self.tenant, *key)])

    def delete(self, table: Table[Any], prefix: Key, *, stop: KeyPart | None = None) -> None:
        bounds = () if stop is None else (stop,)
        self.change(self.dialect.delete(table, len(prefix), bool(bounds)), [(self.tenant, *prefix, *bounds)])
