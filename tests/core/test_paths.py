import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchpad import InvalidInputError, LimitError, NotFoundError, ScratchpadError
from scratchpad.core import cursors
from scratchpad.core.paths import Caller


@pytest.mark.parametrize(
    "path", ["筆記.md", "my notes.md", "C++.md", "v1..v2.md", "a/b/c", "100%_*?", "-", "~"]
)
def test_any_reasonable_name_is_a_path(any_pads, path):
    assert any_pads.write(path, "text").path == path
    assert [pad.path for pad in any_pads.list(path)] == [path]


@pytest.mark.parametrize("spelling", ["./café/b", "café//b", "/café/b", "cafe\u0301/b", "@default/café/./b"])
def test_spellings_of_one_path_name_one_pad(pads, spelling):
    pads.write("café/b", "text")
    assert pads.read(spelling)[:3] == ("café/b", 1, "text")


@pytest.mark.parametrize(
    "path", ["", ".", "/", "a/", "a/.", "../a", "a/../b", "a\nb", "a\x85", "@/a", "@x/", "\ud800"]
)
def test_a_path_that_names_no_pad_is_refused(pads, path):
    with pytest.raises(InvalidInputError):
        pads.write(path, "text")


def test_a_path_has_a_limit(pads):
    pads.write("漢" * 512, "text")
    with pytest.raises(LimitError, match="512"):
        pads.write("漢" * 513, "text")


@given(st.text("@/.~a é\u0301", max_size=10))
def test_every_path_that_is_shown_leads_back(path):
    caller = Caller(project="a")
    try:
        address = caller.address(path)
    except ScratchpadError:
        return
    assert caller.address(caller.show(*address)) == caller.prefix(caller.show(*address)) == address


def test_a_folder_does_not_take_in_its_longer_neighbours(pads):
    for path in ("auth", "auth/a", "auth/b", "auth-old/a", "authors/a"):
        pads.write(path, "text")
    assert [pad.path for pad in pads.list("auth")] == ["auth", "auth/a", "auth/b"]
    assert [pad.path for pad in pads.list("auth", after="auth/a")] == ["auth/b"]
    assert [pad.path for pad in pads.list("autho")] == ["authors/a"]


def test_projects_are_apart_unless_asked_for(pads):
    pads.write("a", "here")
    pads.in_project("other").write("a", "there")
    assert pads.read("@other/a").text == "there"
    assert [pad.path for pad in pads.list()] == ["a"]
    assert [pad.path for pad in pads.list(all_projects=True)] == ["a", "@other/a"]


def test_an_agents_area_is_seen_only_by_that_agent_and_the_owner(pads):
    pads.write("@~ann/secret", "text")
    stranger = pads.view(sees_all_areas=False, agent="bob")
    with pytest.raises(NotFoundError):
        stranger.read("@~ann/secret")
    assert stranger.list(all_projects=True) == stranger.feed.read(all_projects=True).items == []
    assert stranger.view(agent="ann").read("@~ann/secret").text == "text"


@given(
    st.lists(st.integers(0, 2**53 - 1), min_size=1, max_size=4),
    st.text(st.characters(min_codepoint=1, codec="utf-8")),
)
def test_cursors_carry_their_values(numbers, text):
    assert cursors.unseal("read", cursors.seal("read", *numbers), len(numbers)) == numbers
    assert cursors.unseal_text("list", cursors.seal_text("list", text)) == text


@given(st.text("0123abx", max_size=12) | st.text() | st.just(cursors.seal("other", 1)))
def test_anything_else_is_no_cursor(cursor):
    with pytest.raises(InvalidInputError, match="cursor"):
        cursors.unseal("read", cursor, 1)
