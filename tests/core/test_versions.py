import random

import pytest

from scratchpad import StoreError
from scratchpad.core.pads import versions
from scratchpad.store.tables import UNDOS


@pytest.mark.parametrize(("rows", "size_bytes"), [(1, 1000), (3, 1000), (1000, 40)])
def test_every_version_is_rebuilt_wherever_the_batches_end(pads, monkeypatch, rows, size_bytes):
    monkeypatch.setattr(versions, "_BATCH", rows)
    monkeypatch.setattr(versions, "_BATCH_BYTES", size_bytes)
    chance, texts = random.Random(rows), {}
    for number in range(40):
        if number and chance.random() < 0.4:
            receipt = pads.parts.replace_lines("a", 1, 1, f"take {number}")
        else:
            receipt = pads.append("a", f"line {number}")
        texts[receipt.version] = pads.read("a").text
    assert {version: pads.read("a", version=version).text for version in texts} == texts


def test_a_missing_undo_record_is_an_error_and_not_a_wrong_text(pads):
    pads.write("a", "one")
    pads.write("a", "two", if_version=1)
    pads.handle.write(lambda session: session.tx.delete(UNDOS, ()))
    with pytest.raises(StoreError, match="damaged"):
        pads.read("a", version=1)
