"""Rows by key and range, as documents `{_id: key, row: [values], INDEX: key, ...}`."""

from collections.abc import Sequence
from typing import Any

import bson
from pymongo import DeleteMany, ReplaceOne
from pymongo.client_session import ClientSession

from scratchpad.store.contract import Index, Key, KeyPart, Row, Table
from scratchpad.store.mongo import keys
from scratchpad.store.mongo.schema import Collections, Document
from scratchpad.store.mongo.terms import MongoTerms
from scratchpad.store.tables import LEDGERS

_PIECE_BYTES = 8 << 20
"""A document holds 16 MiB at most. A row that might not fit is cut into pieces."""

_KEYS_PER_QUERY = 2000
_WHOLE_BATCH = 1 << 20

_DROP_ROWS = 1000
_DROP_TERM_CHUNKS = 200


class MongoTransaction:
    """Changes wait until the next read or the commit, and then go in bulk."""

    def __init__(
        self, collections: Collections, session: ClientSession, tenant: str, has_pieces: bool = False
    ) -> None:
        self._collections = collections
        self._session = session
        self._tenant = tenant
        self._has_pieces = has_pieces
        """Few tenants ever store a row in pieces. The others are spared a round trip to clear them away."""
        self._pending: list[ReplaceOne[Document] | DeleteMany] = []
        self._replaced: list[Any] = []
        """The keys and ranges of keys that `_pending` changes."""

    @property
    def terms(self) -> MongoTerms:
        return MongoTerms(self._collections, self._session, self._tenant)

    def get(self, table: Table[Row], *key: KeyPart) -> Row | None:
        rows = self._find(table, {"_id": self._key(table, *key)})
        return rows[0] if rows else None

    def get_many(self, table: Table[Row], prefix: Key, last_parts: Sequence[KeyPart]) -> list[Row]:
        start = self._key(table, *prefix)
        ids = [start + keys.encode(part) for part in set(last_parts)]
        return [
            row
            for first in range(0, len(ids), _KEYS_PER_QUERY)
            for row in self._find(table, {"_id": {"$in": ids[first : first + _KEYS_PER_QUERY]}})
        ]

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
        if limit == 0:  # To MongoDB, 0 means no limit.
            return []
        field = "_id" if order is order.table else order.name
        test = keys.between(self._key(order.table, *prefix), start, stop)
        return self._find(order.table, {field: test}, sort=[(field, -1 if reverse else 1)], limit=limit or 0)

    def put(self, table: Table[Row], *rows: Row) -> None:
        for row in rows:
            key = self._key_of(table, row)
            document: Document = {index.name: self._key_of(index, row) for index in table.indexes}
            if table.name == LEDGERS.name:
                document["ledger_of"] = self._tenant
            # A character takes up to 4 bytes.
            if 4 * sum([len(value) for value in row if isinstance(value, str | bytes)]) > _PIECE_BYTES:
                self._put_pieces(key, row)
            else:
                document["row"] = row
                self._replaced.append(key)
            self._pending.append(ReplaceOne({"_id": key}, document, upsert=True))

    def update(self, table: Table[Row], old: Row, new: Row) -> None:
        self.put(table, new)  # MongoDB itself leaves an index alone if its entry stays.

    def delete(self, table: Table[Any], prefix: Key, *, stop: KeyPart | None = None) -> None:
        test = keys.between(self._key(table, *prefix), stop=stop)
        self._pending.append(DeleteMany({"_id": test}))
        self._replaced.append(test)

    def send_pending(self) -> None:
        pending, self._pending = self._pending, []
        replaced, self._replaced = self._replaced, []
        if pending:
            self._collections.rows.bulk_write(pending, session=self._session)
        if replaced and self._has_pieces:
            removals = [DeleteMany({"key": test}) for test in replaced]
            self._collections.pieces.bulk_write(removals, session=self._session)

    def drop_some(self) -> bool:
        """Remove as much of the tenant as suits one transaction. True if more is left.

        Ledgers go last, so that a tenant is listed until all of it has gone.
        """
        collections, session = self._collections, self._session
        owned = keys.between(keys.encode(self._tenant))
        for collection, query, most in (
            (collections.terms, {"_id": owned}, _DROP_TERM_CHUNKS),
            (collections.rows, {"_id": owned, "ledger_of": {"$exists": False}}, _DROP_ROWS),
            (collections.pieces, {"key": owned}, 2),
        ):
            ids = [found["_id"] for found in collection.find(query, ["_id"], limit=most, session=session)]
            collection.delete_many({"_id": {"$in": ids}}, session=session)
            if len(ids) == most:
                return True
        collections.rows.delete_many({"_id": owned}, session=session)
        collections.tenants.delete_one({"_id": self._tenant}, session=session)
        return False

    def _key(self, table: Table[Any], *parts: KeyPart) -> str:
        return keys.encode(self._tenant, table.name, *parts)

    def _key_of(self, order: Table[Row] | Index[Row], row: Row) -> str:
        return self._key(order.table, *[getattr(row, column) for column in order.key])

    def _find(self, table: Table[Row], query: Document, **options: Any) -> list[Row]:
        self.send_pending()
        found = self._collections.rows.find(query, batch_size=_WHOLE_BATCH, session=self._session, **options)
        return [
            tuple.__new__(table.row, [int(v) if type(v) is bson.Int64 else v for v in self._values(document)])
            for document in found
        ]

    def _values(self, document: Document) -> Any:
        if "row" not in document:
            pieces = self._collections.pieces.find({"key": document["_id"]}, session=self._session)
            in_order = sorted(pieces, key=lambda piece: piece["offset"])
            document = bson.decode(b"".join(piece["data"] for piece in in_order))
        return document["row"]

    def _put_pieces(self, key: str, row: tuple[Any, ...]) -> None:
        if not self._has_pieces:
            self._has_pieces = True
            mark = {"$set": {"has_pieces": True}}
            self._collections.tenants.update_one({"_id": self._tenant}, mark, session=self._session)
        self._replaced.append(key)
        self.send_pending()
        packed = bson.encode({"row": row})
        for offset in range(0, len(packed), _PIECE_BYTES):
            piece = {"key": key, "offset": offset, "data": packed[offset : offset + _PIECE_BYTES]}
            self._collections.pieces.insert_one(piece, session=self._session)
