from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scratchpad.errors import ConflictError, ForbiddenError, LimitError, NotFoundError
from scratchpad.text.keywords import folded, keywords

SEP = "\n\n---\n<!-- next -->\n"

any_text = st.text(st.characters(exclude_characters="\0", codec="utf-8"), max_size=20)
awkward = st.sampled_from(["", ".", "..", "a/b", "@x", "~bot", " ", "a\nb", "e\u0301", "x" * 500]) | any_text


@settings(max_examples=60)
@given(name=awkward, scope=awkward, title=awkward)
def test_any_name_scope_and_title_make_a_reachable_pad(pads, name, scope, title):
    space = pads.spaces.create(name, scope=scope)
    first, second = (pads.spaces.add_pad(space.path, title, text).pad for text in "12")
    assert (space.title, space.scope, first.title) == (name, scope, title)
    assert not space.project.startswith("~")
    assert (pads.read(first.path).text, pads.read(second.path).text) == ("1", "2")
    assert pads.by_id(first.id) == first
    assert pads.spaces.holding(first) == pads.spaces.get(space.path) == pads.spaces.by_id(space.id)


def test_scopes_that_differ_are_different_projects(pads):
    scopes = ["a/b", "a-b", "a//b", "~a", "a", "é", "e\u0301"]
    assert len(set(map(pads.spaces.project_for, scopes))) == len(scopes)
    assert pads.spaces.project_for("shop") == "shop"


def test_a_new_pad_never_takes_over_a_deleted_one(pads):
    pads.spaces.create("w")
    old = pads.spaces.add_pad("w", "t", "old").pad
    pads.delete(old.path)
    new = pads.spaces.add_pad("w", "t", "new").pad
    assert (new.path, new.version) == ("w/t-2", 1)
    assert pads.restore("w/t").pad.id == old.id != new.id


def test_spaces_are_listed_by_their_last_change(any_pads):
    for number in range(12):
        any_pads.write(f"s{number}/pad", "x")
    any_pads.write("loose", "x")
    any_pads.write("@~bot/private/pad", "x")
    any_pads.spaces.create("far", scope="other")
    any_pads.move("s0/pad", "s1/moved")
    any_pads.spaces.set_active("s5", False)
    spaces = any_pads.view(sees_all_areas=False).spaces
    every = [space.path for space in spaces.list()]
    assert (len(every), every[0], every[3]) == (13, "s5", "@other/far")
    assert [spaces.list(offset=offset, limit=1)[0].path for offset in range(13)] == every
    assert [space.path for space in spaces.list(active=False)] == ["s5"]
    assert [space.path for space in spaces.list(project="other")] == ["@other/far"]
    assert spaces.list(project="~bot") == []


def test_a_space_moves_whole_even_if_inactive_or_its_name_is_taken(any_pads):
    pads = any_pads
    space = pads.spaces.create("auth", "about")
    pad = pads.spaces.add_pad("auth", "a/b", "one").pad
    pads.append(pad.path, "two")
    pads.write("@shop/auth/theirs", "x")
    pads.spaces.set_active("auth", False)
    moved = pads.spaces.move("auth", "shop")
    assert (moved.path, moved.id, moved.pads, moved.active) == ("@shop/auth-2", space.id, 1, False)
    assert pads.spaces.get(moved.path) == moved
    assert pads.read(pads.by_id(pad.id).path, version=1).text == "one"
    assert (pads.by_id(pad.id).title, pads.projects()["shop"].pads) == ("a/b", 2)
    with pytest.raises(NotFoundError):
        pads.spaces.get("auth")


def test_an_agents_space_cannot_be_moved_out(pads):
    pads.write("@~bot/private/pad", "x")
    with pytest.raises(ForbiddenError):
        pads.spaces.move("@~bot/private", "shop")


def test_changes_to_a_space_are_in_the_feed(pads):
    pads.spaces.create("auth")
    pads.spaces.set_active("auth", False)
    assert [change.action for change in pads.feed.read("auth").items] == ["space", "deactivate"]


def test_an_overlong_name_is_refused(pads):
    with pytest.raises(LimitError, match="512"):
        pads.spaces.create("x" * 513)


def test_a_search_never_shows_what_was_rolled_back(any_pads):
    any_pads.write("w/pad", "before")

    def abandoned(pads):
        pads.append("w/pad", "ghost")
        assert pads.spaces.search("ghost")
        raise ConflictError("never mind")

    with pytest.raises(ConflictError):
        any_pads.transaction(abandoned)
    any_pads.append("w/pad", "real 漢字")
    assert any_pads.spaces.search("ghost") == []
    assert [hit.score for hit in any_pads.spaces.search("real 字")] == [2]


scripts = st.text("ab Aé漢字カｶﾞ한🚀\ufe0f+-\n", max_size=12)
_projects = count()


@settings(max_examples=80)
@given(texts=st.lists(scripts, min_size=1, max_size=3), query=scripts, indexed=st.booleans())
def test_a_search_agrees_with_counting_by_hand(pads, texts, query, indexed):
    project = f"p{next(_projects)}"
    for number, text in enumerate(texts):
        pads.write(f"@{project}/{number}/0", text)
    while indexed and pads.maintain():
        pass
    counts = [[folded(text).count(word) for word in keywords(query)] for text in texts]
    expected = {str(number): sum(each) for number, each in enumerate(counts) if each and all(each)}
    hits = pads.spaces.search(query, project=project, segment_chinese=False)
    assert {hit.space.name: hit.score for hit in hits} == expected


blocks = st.lists(st.text("ab\n", min_size=1, max_size=6).filter(str.strip), min_size=1, max_size=4)
_pads = count()


@settings(max_examples=80)
@given(old=blocks, new=blocks)
def test_text_written_whole_is_chopped_at_its_separators(pads, old, new):
    path = f"pad{next(_pads)}"
    for block in old:
        pads.append(path, block, separator=SEP)
    pads.write(path, SEP.join(new), overwrite=True, separator=SEP)
    for kept in reversed(range(len(new))):
        assert pads.read(path, last_blocks=1).text == new[kept]
        pads.parts.chop(path, blocks=1)
        assert pads.read(path).text == SEP.join(new[:kept])
    assert pads.read(path, version=len(old)).text == SEP.join(old)
