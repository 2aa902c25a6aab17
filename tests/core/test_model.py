"""Random changes to a pad and to a plain string must agree, at every version."""

import re
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scratchpad import Budget, ConflictError, InvalidInputError, NotFoundError
from scratchpad.core.pads import layouts
from scratchpad.text import chunks

texts = st.lists(
    st.sampled_from(["a", "bb", "c d", "\n", "\n", "\n\n", "漢", "😀", "word " * 9]), max_size=25
).map("".join)
numbers = st.integers(0, 1000)
steps = st.lists(
    st.tuples(
        st.sampled_from(["write", "append", "append", "lines", "lines", "quote", "all", "restore", "delete"]),
        texts,
        numbers,
        numbers,
    ),
    max_size=25,
)
paths = (f"pad-{number}" for number in count())


@pytest.fixture(autouse=True)
def tiny_chunks(monkeypatch):
    """So that short texts cross many chunk boundaries."""
    monkeypatch.setattr(layouts, "_PAGE_CHUNKS", 3)
    sizes = {
        "FRESH_CHARS": 12,
        "MOST_CHARS": 20,
        "FEW_CHARS": 4,
        "FRESH_MARKS": 2,
        "MOST_MARKS": 3,
        "FEW_MARKS": 2,
    }
    for name, size in sizes.items():
        monkeypatch.setattr(chunks, f"_{name}", size)


def lines_of(text):
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def with_lines_replaced(text, first, last, new):
    lines = lines_of(text)
    if new and not new.endswith("\n") and lines[last - 1].endswith("\n"):
        new += "\n"
    return "".join([*lines[: first - 1], new, *lines[last:]])


def take_step(pads, path, versions, action, new, i, j):
    """Make one change to the pad, and return what the same change makes of the string."""
    version, text = max(versions.items())
    lines = lines_of(text)
    if action == "write":
        return pads.write(path, new, if_version=version), new
    if action == "append":
        joint = "\n" if new and text and not text.endswith("\n") else ""
        return pads.append(path, new), text + joint + new
    if action == "restore":
        earlier = sorted(versions)[i % len(versions)]
        return pads.restore(path, earlier), versions[earlier]
    if action == "delete":
        versions[pads.delete(path).version] = ""
        return pads.restore(path), text
    if not text:
        return pads.write(path, text), text
    if action == "lines":
        first, last = sorted([i % len(lines) + 1, j % len(lines) + 1])
        receipt = pads.edit(path, new, start_line=first, end_line=last, if_version=version)
        return receipt, with_lines_replaced(text, first, last, new)
    quote = text[i % len(text) :][: j % 12 + 1]
    if action == "all" and len(text) < 500:
        return pads.edit(path, new, old_text=quote, replace_all=True), text.replace(quote, new)
    if text.find(quote) != text.rfind(quote):
        with pytest.raises(InvalidInputError):
            pads.edit(path, new, old_text=quote)
        return pads.write(path, text), text
    return pads.edit(path, new, old_text=quote), text.replace(quote, new)


def patched(text, hunks):
    lines = lines_of(text)
    for hunk in reversed(hunks):
        removed = slice(hunk.old_line - 1, hunk.old_line - 1 + len(lines_of(hunk.removed)))
        assert "".join(lines[removed]) == hunk.removed
        lines[removed] = [hunk.added]
    return "".join(lines)


@settings(max_examples=200)
@given(texts, steps)
def test_a_pad_agrees_with_a_string_at_every_version(pads, first_text, steps):
    path = next(paths)
    versions = {pads.write(path, first_text).version: first_text}
    blocks = {1: pads.blocks(path)}
    for step in steps:
        before = max(versions.items())[1]
        receipt, text = take_step(pads, path, versions, *step)
        assert receipt.changed == (text != before or step[0] == "delete")
        assert (receipt.pad.lines, receipt.pad.size_bytes) == (len(lines_of(text)), len(text.encode()))
        versions[receipt.version] = text
        blocks[receipt.version] = pads.blocks(path)
        assert [block.first_line for block in blocks[receipt.version][:1]] == [1] * bool(text)

    latest = max(versions.items())[1]
    for version, text in versions.items():
        lines = lines_of(text)
        assert pads.read(path, version=version).text == text
        assert pads.read(path, version=version, last_lines=3).text == "".join(lines[-3:])
        if len(lines) > 1:
            assert pads.read(path, version=version, start_line=2, end_line=4).text == "".join(lines[1:4])
        assert patched(text, pads.diff(path, version).hunks) == latest
        assert pads.blocks(path, version=version) == blocks.get(version, [])


@given(texts, st.integers(1, 40), st.integers(1, 12))
def test_pages_join_to_the_text_and_name_their_lines(pads, text, chars, tokens):
    path = next(paths)
    pads.write(path, text)
    seen, cursor = "", None
    while True:
        page = pads.read(path, budget=Budget(chars, tokens), cursor=cursor)
        assert len(page.text) <= chars
        assert page.first_line == seen.count("\n") + 1
        seen += page.text
        assert page.last_line == len(lines_of(seen))
        pads.append(path, "meanwhile")
        if not (cursor := page.cursor):
            break
    assert seen == text


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.sampled_from(["insert", "drop", "change", "append"]), numbers), max_size=6), numbers
)
def test_a_stale_line_edit_lands_on_its_line_unless_that_was_touched(pads, steps, target):
    path, fresh = next(paths), (f"line {number}\n" for number in count())
    lines = [next(fresh) for _ in range(8)]
    for line in lines:
        read = pads.append(path, line).version
    number = target % len(lines) + 1
    wanted, version = lines[number - 1], read
    for action, place in steps:
        at = place % len(lines)
        if action == "append":
            lines.append(next(fresh))
            version = pads.append(path, lines[-1]).version
        else:
            new = {"insert": [next(fresh), lines[at]], "drop": [], "change": [next(fresh)]}[action]
            lines[at : at + 1] = new
            version = pads.edit(
                path, "".join(new), start_line=at + 1, end_line=at + 1, if_version=version
            ).version

    if wanted in lines:
        pads.edit(path, "mine", start_line=number, end_line=number, if_version=read)
        lines[lines.index(wanted)] = "mine\n"
    else:
        with pytest.raises(ConflictError):
            pads.edit(path, "mine", start_line=number, end_line=number, if_version=read)
    assert pads.read(path).text == "".join(lines)


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.sampled_from(["grow", "drop", "change", "prefix", "rewrite"]), numbers), max_size=8)
)
def test_every_line_stays_in_the_block_it_was_appended_in(pads, steps):
    path, fresh = next(paths), (f"line {number}." for number in count())
    lines = []
    for author in "abcde":
        block = [(author, next(fresh)), (author, next(fresh))]
        pads.append(path, "\n".join(text for _, text in block), author=author)
        lines += block
    for action, place in steps:
        at = place % len(lines)
        author, old = lines[at]
        new = {"grow": [old, next(fresh)], "drop": [], "prefix": [f"so {old}"]}.get(action, [next(fresh)])
        lines[at : at + 1] = [(author, text) for text in new]
        current = pads.read(path)
        if action == "rewrite":
            pads.write(path, current.text.replace(old, new[0]), overwrite=True)
        else:
            pads.edit(path, "\n".join(new), start_line=at + 1, end_line=at + 1, if_version=current.version)
    authors = [b.author for b in pads.blocks(path) for _ in range(b.first_line, b.last_line + 1)]
    assert authors == [author for author, _ in lines]


def test_a_deleted_pad_is_read_only_at_a_named_version(pads):
    pads.write("a", "text")
    pads.delete("a")
    with pytest.raises(NotFoundError, match="deleted in v2"):
        pads.read("a")
    assert pads.read("a", version=1).text == "text"
