"""The term index on a multikey index.

Each chunk is one document of tokens `term·count`. A range of the index then gives a term's postings with
their counts, for one tenant alone.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from pymongo.client_session import ClientSession

from scratchpad.store.contract import Postings
from scratchpad.store.mongo import keys
from scratchpad.store.mongo.schema import TERM_INDEX, Collections, Document

_WHOLE_BATCH = 1 << 20


class MongoTerms:
    def __init__(self, collections: Collections, session: ClientSession, tenant: str) -> None:
        self._terms = collections.terms
        self._session = session
        self._tenant = tenant

    def replace(self, chunks: Mapping[int, Mapping[str, int]]) -> None:
        ids = {chunk: keys.encode(self._tenant, chunk) for chunk in chunks}
        self._terms.delete_many({"_id": {"$in": list(ids.values())}}, session=self._session)
        documents = [
            {
                "_id": ids[chunk],
                "tenant": self._tenant,
                "chunk": chunk,
                "tokens": [f"{term}·{count}" for term, count in counts.items()],
            }
            for chunk, counts in chunks.items()
            if counts
        ]
        if documents:
            self._terms.insert_many(documents, session=self._session)

    def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        found = {
            term: self._terms.count_documents(self._holding(term), self._session, hint=TERM_INDEX)
            for term in terms
        }
        return {term: chunks for term, chunks in found.items() if chunks}

    def postings(self, term: str) -> list[Postings]:
        chunks = defaultdict(list)
        for entry in self._terms.find(
            self._holding(term),
            {"_id": False, "chunk": True},
            hint=TERM_INDEX,
            return_key=True,
            batch_size=_WHOLE_BATCH,
            session=self._session,
        ):
            chunks[entry["tokens"]].append(int(entry["chunk"]))
        return [Postings(int(token.rpartition("·")[2]), found) for token, found in chunks.items()]

    def chunks(self, start: int, limit: int) -> list[int]:
        query = {"_id": keys.between(keys.encode(self._tenant), start)}
        found = self._terms.find(query, ["chunk"], sort=[("_id", 1)], limit=limit, session=self._session)
        return [int(document["chunk"]) for document in found]

    def stored(self, chunks: Sequence[int]) -> dict[int, dict[str, int]]:
        query = {"_id": {"$in": [keys.encode(self._tenant, chunk) for chunk in chunks]}}
        return {
            int(document["chunk"]): {
                term: int(count) for term, count in (token.split("·") for token in document["tokens"])
            }
            for document in self._terms.find(query, batch_size=_WHOLE_BATCH, session=self._session)
        }

    def _holding(self, term: str) -> Document:
        # MongoDB turns a literal prefix into index bounds, which on an array `$gte` with `$lt` would not be.
        return {"tenant": self._tenant, "tokens": {"$regex": f"^{re.escape(term)}·"}}
