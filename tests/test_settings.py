import pytest

from scratchpad import InvalidInputError, LimitError, Scratchpad


def test_limits_come_from_the_environment(db_path, monkeypatch):
    monkeypatch.setenv("SCRATCHPAD_LIMITS", "pad_bytes = 10, history_days=7")
    with Scratchpad.open(db_path) as pads, pytest.raises(LimitError, match="is 10"):
        pads.write("a", "x" * 11)


@pytest.mark.parametrize(
    "pair", ["pad_byte=1", "pad_bytes", "pad_bytes=0", "pad_bytes=1MB", "path_chars=513"]
)
def test_a_limit_that_cannot_hold_is_refused(db_path, monkeypatch, pair):
    monkeypatch.setenv("SCRATCHPAD_LIMITS", pair)
    with pytest.raises(InvalidInputError, match=pair.partition("=")[0]):
        Scratchpad.open(db_path)
