import pytest

from scratchpad import ConflictError, LimitError, Limits, NotFoundError, VersionGoneError


def tidy(pads):
    while pads.maintain():
        pass


def write_versions(pads, path, numbers):
    for number in numbers:
        pads.write(path, f"text {number}", overwrite=True)


def kept(pads, path):
    return [change.version for change in reversed(pads.history(path))]


def test_history_is_kept_thirty_days_and_always_the_last_ten(any_pads, clock):
    write_versions(any_pads, "a", range(1, 26))
    clock.advance(days=29)
    tidy(any_pads)
    assert kept(any_pads, "a") == list(range(1, 26))
    clock.advance(days=2)
    tidy(any_pads)
    assert kept(any_pads, "a") == list(range(16, 26))
    assert any_pads.read("a", version=16).text == "text 16"
    with pytest.raises(VersionGoneError, match="v16 to v25"):
        any_pads.read("a", version=15)
    with pytest.raises(ConflictError, match="v25"):
        any_pads.edit("a", "x", start_line=1, end_line=1, if_version=15)


def test_old_text_that_was_overwritten_today_can_be_restored(pads, clock):
    write_versions(pads, "a", range(1, 4))
    clock.advance(days=100)
    write_versions(pads, "a", range(4, 30))
    tidy(pads)
    assert pads.read("a", version=3).text == "text 3"


def test_a_deleted_pad_keeps_its_text_thirty_days_and_its_numbers_for_ever(pads, clock):
    write_versions(pads, "a", range(1, 4))
    clock.advance(days=20)
    pads.delete("a")
    clock.advance(days=20)
    tidy(pads)
    assert pads.read("a", version=1).text == "text 1"
    clock.advance(days=11)
    tidy(pads)
    with pytest.raises(NotFoundError):
        pads.restore("a")
    assert pads.projects()["default"].total_bytes == 0
    assert pads.write("a", "new").version == 5


def test_writes_alone_keep_history_bounded(pads, clock):
    write_versions(pads, "a", range(100))
    clock.advance(days=31)
    write_versions(pads, "b", range(64))
    assert len(kept(pads, "a")) == 10


def test_old_history_is_given_up_before_a_write_is_refused(pads):
    pads = pads.view(limits=Limits(tenant_bytes=15_000))
    for number in range(40):
        pads.write("a", chr(0x41 + number) * 1000, overwrite=True)
    assert len(kept(pads, "a")) >= 10
    with pytest.raises(LimitError, match="Quota"):
        pads.write("b", "x" * 8000)
    assert [pad.path for pad in pads.list()] == ["a"]
    pads.delete("a")
    assert pads.write("b", "x" * 8000).changed
