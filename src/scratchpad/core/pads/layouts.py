"""Storing a long pad's layout in pages, so that a change rewrites one of them and not all.

A page is the layout of a run of chunks. The pad's row keeps the last, where appends land, and then the
number of pages before it. That takes three bytes, so a row with pages cannot pass for a whole layout.
"""

from itertools import zip_longest

from scratchpad.core.session import Session
from scratchpad.store.tables import LAYOUTS, LayoutRow, PadRow
from scratchpad.text.rope import LAYOUT_COLUMNS, LAYOUT_NUMBER_BYTES

_PAGE_CHUNKS = 96  # PostgreSQL keeps a value of this size in its row.
_COUNT_BYTES = 3


def load(session: Session, row: PadRow) -> bytes | None:
    """The whole layout, unless a page is missing."""
    if not (count := _page_count(row)):
        return row.layout
    pages = [page.columns for page in session.tx.scan(LAYOUTS, (row.number,))]
    if len(pages) != count:
        return None
    head, last = row.layout[:LAYOUT_NUMBER_BYTES], row.layout[LAYOUT_NUMBER_BYTES:-_COUNT_BYTES]
    return head + b"".join(map(b"".join, zip(*map(_columns, [*pages, last]), strict=True)))


def store(session: Session, row: PadRow, old: bytes, new: bytes) -> bytes:
    """Write the pages in which the layout `new` differs from the row's, `old`. Gives what the row keeps."""
    stored = _pages(old)[:-1] if _page_count(row) else []
    *pages, last = _pages(new)
    for number, (was, page) in enumerate(zip_longest(stored, pages)):
        if page is None:
            session.tx.delete(LAYOUTS, (row.number, number))
        elif page != was:
            session.tx.put(LAYOUTS, LayoutRow(row.number, number, page))
    return new[:LAYOUT_NUMBER_BYTES] + last + len(pages).to_bytes(_COUNT_BYTES) if pages else new


def _page_count(row: PadRow) -> int:
    return int.from_bytes(row.layout[-_COUNT_BYTES:]) if len(row.layout) % LAYOUT_NUMBER_BYTES else 0


def _pages(layout: bytes) -> list[bytes]:
    body, step = layout[LAYOUT_NUMBER_BYTES:], _PAGE_CHUNKS * LAYOUT_NUMBER_BYTES
    if len(body) <= step * LAYOUT_COLUMNS:
        return [body]
    columns = _columns(body)
    return [b"".join([each[at : at + step] for each in columns]) for at in range(0, len(columns[0]), step)]


def _columns(page: bytes) -> list[bytes]:
    size = len(page) // LAYOUT_COLUMNS
    return [page[size * column : size * (column + 1)] for column in range(LAYOUT_COLUMNS)]
