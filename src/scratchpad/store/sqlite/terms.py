"""The term index on FTS5.

Each chunk is one row of tokens `tenant·term·count`. A range of the vocabulary then gives a term's
postings with their counts, for one tenant alone, without reading a position list.
"""

import json
import sqlite3
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence

from scratchpad.store.contract import Postings

SCHEMA = (
    "CREATE TABLE term_tenants (number INTEGER PRIMARY KEY, tenant TEXT NOT NULL UNIQUE)",
    # A contentless FTS5 table forgets a row only when told its tokens again.
    "CREATE TABLE term_tokens (row INTEGER PRIMARY KEY, tokens BLOB NOT NULL)",
    """CREATE VIRTUAL TABLE terms USING fts5(
        tokens, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_-./+#@:'")""",
    "CREATE VIRTUAL TABLE term_rows USING fts5vocab(terms, row)",
    "CREATE VIRTUAL TABLE term_instances USING fts5vocab(terms, instance)",
)

TENANT_SHIFT = 44


class SqliteTerms:
    def __init__(self, db: sqlite3.Connection, tenant: str) -> None:
        self._db = db
        self._tenant = tenant
        found = db.execute("SELECT number FROM term_tenants WHERE tenant = ?", (tenant,)).fetchone()
        self._number: int = found[0] if found else 0

    def replace(self, chunks: Mapping[int, Mapping[str, int]]) -> None:
        db = self._db
        if not self._number:
            self._number = (
                db.execute("INSERT INTO term_tenants (tenant) VALUES (?)", (self._tenant,)).lastrowid or 0
            )
        for chunk in sorted(chunks):
            row = self._number << TENANT_SHIFT | chunk
            if old := db.execute("SELECT tokens FROM term_tokens WHERE row = ?", (row,)).fetchone():
                tokens = zlib.decompress(old[0]).decode()
                db.execute("INSERT INTO terms (terms, rowid, tokens) VALUES ('delete', ?, ?)", (row, tokens))
                db.execute("DELETE FROM term_tokens WHERE row = ?", (row,))
            if counts := chunks[chunk]:
                tokens = " ".join([f"{self._number}·{term}·{count}" for term, count in counts.items()])
                db.execute("INSERT INTO terms (rowid, tokens) VALUES (?, ?)", (row, tokens))
                db.execute("INSERT INTO term_tokens VALUES (?, ?)", (row, zlib.compress(tokens.encode(), 1)))

    def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        sql = "SELECT sum(doc) FROM term_rows WHERE term >= ? AND term <= ?"
        found = {term: self._db.execute(sql, self._token_range(term)).fetchone()[0] for term in terms}
        return {term: chunks for term, chunks in found.items() if chunks}

    def postings(self, term: str) -> list[Postings]:
        rows = self._db.execute(
            "SELECT term, json_group_array(doc - ?) FROM term_instances "
            "WHERE term >= ? AND term <= ? GROUP BY term",
            (self._number << TENANT_SHIFT, *self._token_range(term)),
        )
        return [Postings(int(token.rpartition("·")[2]), json.loads(chunks)) for token, chunks in rows]

    def chunks(self, start: int, limit: int) -> list[int]:
        first = self._number << TENANT_SHIFT
        rows = self._db.execute(
            "SELECT row FROM term_tokens WHERE row >= ? AND row < ? ORDER BY row LIMIT ?",
            (first + start, first + (1 << TENANT_SHIFT), limit),
        )
        return [row - first for (row,) in rows]

    def stored(self, chunks: Sequence[int]) -> dict[int, dict[str, int]]:
        rows = self._db.execute(
            "SELECT value, tokens FROM json_each(?) CROSS JOIN term_tokens ON row = ? + value",
            (json.dumps(list(chunks)), self._number << TENANT_SHIFT),
        )
        return {
            chunk: {term: int(count) for _, term, count in (token.split("·") for token in tokens.split(" "))}
            for chunk, packed in rows
            if (tokens := _unpacked(packed))
        }

    def _token_range(self, term: str) -> tuple[str, str]:
        return f"{self._number}·{term}·0", f"{self._number}·{term}·:"


def is_sound(db: sqlite3.Connection) -> bool:
    """Whether FTS5 holds just the tokens that it was given. Its own check would take the write lock."""
    given = 0
    for row, tokens in _all_tokens(db):
        given += sum([hash((token, row)) for token in tokens.split(" ")])
    try:
        return given == sum(map(hash, db.execute("SELECT term, doc FROM term_instances")))
    except sqlite3.DatabaseError:
        return False


def rebuild(db: sqlite3.Connection) -> None:
    """FTS5 deletes a token by writing it once more, and only starting over is sure to drop both copies."""
    db.execute("INSERT INTO terms (terms) VALUES ('delete-all')")
    unreadable = []
    for row, tokens in _all_tokens(db):
        if tokens:
            db.execute("INSERT INTO terms (rowid, tokens) VALUES (?, ?)", (row, tokens))
        else:
            unreadable.append((row,))
    db.executemany("DELETE FROM term_tokens WHERE row = ?", unreadable)


def _all_tokens(db: sqlite3.Connection) -> Iterator[tuple[int, str]]:
    return ((row, _unpacked(packed)) for row, packed in db.execute("SELECT row, tokens FROM term_tokens"))


def _unpacked(packed: bytes) -> str:
    """Empty if it is damaged, which `is_sound` then reports."""
    try:
        return zlib.decompress(packed).decode()
    except zlib.error:
        return ""
