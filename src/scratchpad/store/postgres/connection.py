"""Running several prepared statements in one round trip.

A psycopg cursor works out a statement's types anew for each call, which costs more than the statement.
Here the server is asked for them once, and libpq is driven through psycopg's lower layer.
"""

from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

import psycopg
from psycopg import abc, generators
from psycopg.adapt import PyFormat, Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus, Format
from psycopg.pq.abc import PGresult

Statement = tuple[str, Sequence[Any]]
"""SQL with a `%s` for each value, and the values."""

Rows = list[tuple[Any, ...]]


class _Prepared(NamedTuple):
    name: bytes
    codec: abc.Transformer


class Connection(psycopg.Connection[tuple[Any, ...]]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._statements: dict[str, _Prepared] = {}
        self._names = (b"scratchpad_%d" % number for number in count())

    def run(self, batch: Sequence[Statement], afterwards: Sequence[Statement] = ()) -> Rows:
        """The rows of the batch's last statement. A failure skips the rest; one `afterwards` is ignored."""
        calls = [self._bind(*statement) for statement in (*batch, *afterwards)]
        try:
            results = self.wait(self._exchange(calls))
        except BaseException:
            self.pgconn.finish()  # Unread results would be taken for the next batch's.
            raise
        for result in results[: len(batch)]:
            self._check(result)
        last, codec = results[len(batch) - 1], self._statements[batch[-1][0]].codec
        codec.set_pgresult(last, set_loaders=False)
        rows = codec.load_rows(0, last.ntuples, tuple)
        codec.set_pgresult(None, set_loaders=False)
        return rows

    def _bind(self, sql: str, values: Sequence[Any]) -> tuple[bytes, Sequence[Any]]:
        name, codec = self._statements.get(sql) or self._prepare(sql, len(values))
        return name, codec.dump_sequence(values, [PyFormat.BINARY] * len(values))

    def _prepare(self, sql: str, parameters: int) -> _Prepared:
        name = next(self._names)
        numbered = sql % tuple(f"${number + 1}" for number in range(parameters))
        self._check(self.pgconn.prepare(name, numbered.encode()))
        self._check(shape := self.pgconn.describe_prepared(name))
        codec = Transformer(self)
        codec.set_dumper_types([shape.param_type(n) for n in range(parameters)], Format.BINARY)
        codec.set_loader_types([shape.ftype(n) for n in range(shape.nfields)], Format.BINARY)
        self._statements[sql] = _Prepared(name, codec)
        return self._statements[sql]

    def _exchange(self, calls: list[tuple[bytes, Sequence[Any]]]) -> abc.PQGen[list[PGresult]]:
        pgconn = self.pgconn
        pgconn.enter_pipeline_mode()
        for name, values in calls:
            pgconn.send_query_prepared(name, values, [Format.BINARY] * len(values), Format.BINARY)
        pgconn.pipeline_sync()
        yield from generators.send(pgconn)
        results: list[PGresult] = []
        for _ in range(len(calls) + 1):  # The sync has a result too.
            results += yield from generators.fetch_many(pgconn)
        if not results or results[-1].status != ExecStatus.PIPELINE_SYNC:
            raise psycopg.OperationalError("the connection was lost")
        pgconn.exit_pipeline_mode()
        return results

    def _check(self, result: PGresult) -> None:
        if result.status == ExecStatus.FATAL_ERROR:
            error = error_from_result(result)
            raise psycopg.OperationalError(str(error)) if self.broken else error
