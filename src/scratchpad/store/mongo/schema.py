"""Making and recognising a store's collections."""

from typing import Any

from pymongo import IndexModel
from pymongo.collection import Collection
from pymongo.database import Database

from scratchpad.errors import StoreError
from scratchpad.store import failures
from scratchpad.store.tables import TABLES

FORMAT = 2

Document = dict[str, Any]

TERM_INDEX = [("tenant", 1), ("tokens", 1), ("chunk", 1)]


class Collections:
    def __init__(self, db: Database[Document]) -> None:
        self.db = db
        self.format = db["scratchpad_format"]
        self.tenants = db["scratchpad_tenants"]
        """A document for each tenant, which every write changes first: both its lock and its bell."""
        self.rows = db["scratchpad_rows"]
        """The rows of all tables, so that one command can carry all of a transaction's puts."""
        self.pieces = db["scratchpad_pieces"]
        """The parts of rows that are too large for a document."""
        self.terms = db["scratchpad_terms"]

    def prepare(self, place: str, *, create: bool, migrate: bool) -> None:
        """Every step can be repeated, and the format comes last, so any number of processes may race."""
        hello = self.db.command("hello")
        if "setName" not in hello and hello.get("msg") != "isdbgrid":
            raise StoreError(
                f"{place} is a standalone MongoDB server, which has no transactions. Make it a replica set "
                "of one, which keeps its data: restart mongod with `--replSet rs0`, then run "
                "`mongosh --eval 'rs.initiate()'` once."
            )
        if found := self.stored_format():
            if found > FORMAT:
                raise failures.newer_format(place, found, FORMAT)
            if found < FORMAT and migrate:  # Format 2 added a table, and tables share one collection.
                self.format.update_one({"_id": "format"}, {"$max": {"version": FORMAT}})
            return
        if not create:
            raise failures.absent(place)
        self.create_indexes()
        self.tenants.create_index("_id")  # Makes the collection, which transactions would race to do.
        self.format.update_one({"_id": "format"}, {"$setOnInsert": {"version": FORMAT}}, upsert=True)

    def stored_format(self) -> int:
        """0 if there is no store."""
        stored = self.format.find_one()
        return int(stored["version"]) if stored else 0

    def create_indexes(self) -> None:
        for collection, indexes in self._indexes():
            collection.create_indexes(indexes)

    def missing_indexes(self) -> list[str]:
        missing: list[str] = []
        for collection, indexes in self._indexes():
            missing += sorted(
                {index.document["name"] for index in indexes} - {*collection.index_information()}
            )
        return missing

    def _indexes(self) -> list[tuple[Collection[Document], list[IndexModel]]]:
        fields = ["ledger_of", *(index.name for table in TABLES for index in table.indexes)]
        return [
            (self.rows, [IndexModel(field, sparse=True) for field in fields]),
            (self.pieces, [IndexModel("key")]),
            (self.terms, [IndexModel(TERM_INDEX)]),
        ]

    def size_bytes(self) -> int:
        return sum(
            int(shard["storageStats"]["totalSize"])
            for collection in (self.tenants, self.rows, self.pieces, self.terms)
            for shard in collection.aggregate([{"$collStats": {"storageStats": {}}}])
        )
