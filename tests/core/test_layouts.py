"""A long pad's layout is stored in pages."""

import pytest

from scratchpad import StoreError
from scratchpad.core import health
from scratchpad.core.pads import layouts
from scratchpad.core.upkeep import purging
from scratchpad.store.tables import LAYOUTS, PADS

LONG = "".join(f"line {number} {'.' * 90}\n" for number in range(12_000))


def pages(pads):
    return pads.handle.read(lambda session: session.tx.scan(LAYOUTS))


def test_a_change_rewrites_only_the_page_that_it_falls_in(any_pads):
    any_pads.write("a", LONG)
    before = pages(any_pads)
    any_pads.append("a", "the end")
    assert len(before) == 3 and pages(any_pads) == before
    any_pads.edit("a", "middle", old_text="line 6000 ")
    assert [was == now for was, now in zip(before, pages(any_pads), strict=True)] == [True, False, True]
    assert any_pads.read("a").text == LONG.replace("line 6000 ", "middle") + "the end"
    assert any_pads.read("a", version=1).text == LONG


def test_pages_go_with_the_text_and_come_back_with_it(pads):
    pads.write("a", LONG)
    pads.delete("a")
    assert pages(pads) == []
    pads.restore("a")
    assert pads.read("a").text == LONG and not health.check(pads).problems
    purging.purge_path(pads, "a")
    assert pages(pads) == []


def test_a_layout_that_was_stored_whole_is_read_and_then_put_in_pages(pads, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(layouts, "_PAGE_CHUNKS", 10_000)
        pads.write("a", LONG)
    assert pages(pads) == [] and pads.read("a").text == LONG
    pads.append("a", "the end")
    assert len(pages(pads)) == 3 and pads.read("a").text == LONG + "the end"
    assert len(pads.handle.read(lambda session: session.tx.get(PADS, 1)).layout) < 2000


def test_a_lost_page_is_an_error_and_not_a_wrong_text(pads):
    pads.write("a", LONG)
    pads.handle.write(lambda session: session.tx.delete(LAYOUTS, (1, 1)))
    with pytest.raises(StoreError, match="damaged"):
        pads.read("a", last_lines=1)
    assert [problem.kind for problem in health.check(pads).problems] == ["text"]
