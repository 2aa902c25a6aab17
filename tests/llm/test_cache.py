"""What the cache of answers keeps, and for how long."""

from scratchpad.core import answers
from scratchpad.core.answers import Answers, Inquiry
from scratchpad.store.tables import ANSWER_SOURCES, ANSWERS, PADS_BY_ID


def stored(pads):
    """The cached texts, once it is checked that no source has outlived its answer."""
    rows, sources = pads.handle.read(lambda s: (s.tx.scan(ANSWERS), s.tx.scan(ANSWER_SOURCES)))
    assert {source.key for source in sources} == {row.key for row in rows}
    return sorted(row.text for row in rows)


def test_an_answer_is_found_only_by_all_that_it_depends_on(any_pads):
    cache = Answers(any_pads.handle)
    a, b = any_pads.write("a", "1").pad, any_pads.write("b", "2").pad
    inquiry = Inquiry([a, b], "openai:m", "Why?", "low")
    cache.keep(inquiry, "Because.")
    assert cache.find(inquiry._replace(pads=[b, a])) == "Because."
    newer = any_pads.append("b", "3").pad
    for change in ({"pads": [a]}, {"pads": [a, newer]}, {"model": "n"}, {"question": ""}, {"effort": None}):
        assert cache.find(inquiry._replace(**change)) is None


def test_forgetting_a_pad_drops_every_answer_drawn_from_it(any_pads):
    a, b = any_pads.write("a", "1").pad, any_pads.write("b", "2").pad
    for text, read in {"a": [a], "b": [b], "both": [a, b]}.items():
        Answers(any_pads.handle).keep(Inquiry(read, "m"), text)
    any_pads.handle.write(lambda s: answers.forget(s, s.tx.scan(PADS_BY_ID, (a.id,))[0].number))
    assert stored(any_pads) == ["b"]


def test_an_answer_replaces_those_about_earlier_versions(pads):
    for text in ("old", "new"):
        Answers(pads.handle).keep(Inquiry([pads.append("a", text).pad], "m"), text)
    assert stored(pads) == ["new"]


def test_nothing_is_kept_about_a_pad_that_changed_or_went_meanwhile(pads):
    changed, deleted = pads.write("a", "1").pad, pads.write("b", "2").pad
    pads.append("a", "more")
    pads.delete("b")
    Answers(pads.handle).keep(Inquiry([deleted], "m"), "late")
    assert not Answers(pads.handle).seed_summary(changed, "late")
    assert stored(pads) == []


def test_the_oldest_answers_make_room(any_pads, monkeypatch):
    monkeypatch.setattr(answers, "MOST_BYTES", 30_000)
    pad = any_pads.write("a", "1").pad
    for letter in "abcdef":
        Answers(any_pads.handle).keep(Inquiry([pad], "m", letter), letter * 10_000)
    assert [text[0] for text in stored(any_pads)] == ["d", "e", "f"]


def test_answers_go_when_the_text_they_were_drawn_from_does(pads, clock):
    for path in ("deleted", "kept"):
        Answers(pads.handle).keep(Inquiry([pads.write(path, "text").pad], "m"), path)
    pads.delete("deleted")
    clock.advance(days=31)
    while pads.maintain():
        pass
    assert stored(pads) == ["kept"]
