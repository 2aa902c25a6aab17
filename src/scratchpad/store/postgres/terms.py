"""The term index on GIN.

Each chunk is one row. Its terms start with a tag of the tenant, so that a look-up does not wade through
other tenants' matches. Only counts above 1 are stored, which keeps them small enough to stay in the row.
"""

from collections.abc import Collection, Mapping, Sequence
from uuid import UUID

from scratchpad.store.contract import Postings
from scratchpad.store.sql import SqlRows

SCHEMA = (
    """CREATE TABLE scratchpad_terms (
        tenant uuid, chunk bigint, repeats jsonb NOT NULL, terms text[] COLLATE "C" NOT NULL,
        PRIMARY KEY (tenant, chunk))""",
    "ALTER TABLE scratchpad_terms ALTER repeats SET STORAGE MAIN",
    # Every look-up reads the whole list of pending entries, so it is kept short.
    """CREATE INDEX scratchpad_terms_by_term ON scratchpad_terms USING gin (terms)
        WITH (gin_pending_list_limit = 256)""",
)

_REMOVE = "DELETE FROM scratchpad_terms WHERE tenant = %s AND chunk = ANY(%s)"
_ADD = "INSERT INTO scratchpad_terms VALUES (%s, %s, %s, string_to_array(%s, ' '))"
_CHUNKS = "SELECT chunk FROM scratchpad_terms WHERE tenant = %s AND chunk >= %s ORDER BY chunk LIMIT %s"
_STORED = "SELECT chunk, repeats, terms FROM scratchpad_terms WHERE tenant = %s AND chunk = ANY(%s)"

# OFFSET 0 hides the tenant from the planner, which might otherwise read all of that tenant's rows.
_HOLDERS = """(SELECT tenant, chunk, repeats FROM scratchpad_terms WHERE terms @> ARRAY[%s || term] OFFSET 0)
    AS holders WHERE tenant = %s"""
_FREQUENCIES = f"SELECT term, (SELECT count(*) FROM {_HOLDERS}) FROM unnest(%s::text[]) AS term"
_POSTINGS = f"""SELECT coalesce((repeats -> term)::integer, 1), array_agg(chunk)
    FROM (SELECT %s::text AS term) AS wanted, LATERAL {_HOLDERS} GROUP BY 1"""


class PostgresTerms:
    def __init__(self, rows: SqlRows, tenant: UUID) -> None:
        self._rows = rows
        self._tenant = tenant
        self._tag = tenant.hex[:6]

    def replace(self, chunks: Mapping[int, Mapping[str, int]]) -> None:
        self._rows.change(_REMOVE, [(self._tenant, list(chunks))])
        for chunk, counts in chunks.items():
            if counts:
                repeats = {term: count for term, count in counts.items() if count > 1}
                tagged = self._tag + f" {self._tag}".join(counts)
                self._rows.change(_ADD, [(self._tenant, chunk, repeats, tagged)])

    def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        found = self._rows.query(_FREQUENCIES, (self._tag, self._tenant, list(terms)))
        return {term: chunks for term, chunks in found if chunks}

    def postings(self, term: str) -> list[Postings]:
        return [Postings(*row) for row in self._rows.query(_POSTINGS, (term, self._tag, self._tenant))]

    def chunks(self, start: int, limit: int) -> list[int]:
        return [chunk for (chunk,) in self._rows.query(_CHUNKS, (self._tenant, start, limit))]

    def stored(self, chunks: Sequence[int]) -> dict[int, dict[str, int]]:
        return {
            chunk: {term.removeprefix(self._tag): 1 for term in tagged} | repeats
            for chunk, repeats, tagged in self._rows.query(_STORED, (self._tenant, list(chunks)))
        }
