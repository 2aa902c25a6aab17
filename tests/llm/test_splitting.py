"""Text beyond the model's window is read whole, in parts."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchpad.llm.parts import LEAST_ROOM_TOKENS, Document, pack, size_tokens

pytestmark = pytest.mark.anyio

FACTS = [f"F{number}" for number in range(40)]
TEXT = "".join(f"{fact} {'filler ' * 200}\n" for fact in FACTS)


def repeat_facts(request, **options):
    return request.says(" ".join(re.findall(r"\bF\d+", request.prompt)), **options)


async def facts_in_answer(agent):
    return (await agent.call("pad_ask", path="big.md")).partition("\n")[2].split()


@pytest.fixture(autouse=True)
def big_pad(pads):
    pads.write("big.md", TEXT)


texts = st.builds(str.__mul__, st.text("ab \n\r漢😀", max_size=30), st.integers(0, 200))


@given(st.lists(st.builds(Document, texts, texts), max_size=4), st.integers(LEAST_ROOM_TOKENS, 900))
def test_parts_fit_and_leave_nothing_out(documents, room):
    parts = pack(documents, room)
    assert all(0 < size_tokens(part) <= room for part in parts)
    assert "".join(piece.text for part in parts for piece in part) == "".join(d.text for d in documents)


async def test_every_part_reaches_the_answer_in_order(agent, provider, each_api, monkeypatch):
    monkeypatch.setenv("SCRATCHPAD_MODEL_WINDOW", "8192")
    provider.script = repeat_facts
    assert await facts_in_answer(agent) == FACTS
    assert len(provider.requests) > 2
    assert all(len(request.prompt) < 4 * 4096 for request in provider.requests)


async def test_a_local_model_gets_a_small_window_unless_told(agent, provider, monkeypatch):
    await agent.call("pad_ask", path="big.md")
    assert max(len(request.prompt) for request in provider.requests) < 4 * 2048
    provider.requests.clear()
    monkeypatch.setenv("SCRATCHPAD_MODEL_WINDOW", "64000")
    await agent.call("pad_ask", path="big.md", question="Again?")
    assert len(provider.requests) == 1


async def test_notes_too_long_to_combine_at_once_are_condensed_again(agent, provider):
    provider.script = lambda request: request.says(
        " ".join(re.findall(r"\bF\d+", request.prompt)) + " ." * 500
    )
    assert [word for word in await facts_in_answer(agent) if word != "."] == FACTS
    assert sum("Notes on part" in request.prompt for request in provider.requests) > 1


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "Your input exceeds the context window of this model."),
        (400, "prompt is too long: 210000 tokens > 200000 maximum"),
        (400, "the request exceeds the available context size"),
        (413, "Too large"),
    ],
)
async def test_a_prompt_refused_as_too_long_is_split_further(agent, provider, monkeypatch, status, message):
    monkeypatch.setenv("SCRATCHPAD_MODEL", "anthropic:claude-haiku-4-5")
    provider.script = lambda request: (
        request.fails(status, message) if len(request.prompt) > 10_000 else repeat_facts(request)
    )
    assert await facts_in_answer(agent) == FACTS


async def test_a_reply_to_a_prompt_that_filled_the_window_is_not_trusted(agent, provider):
    provider.script = lambda request: (
        request.says("Lost.", prompt_tokens=4096) if len(request.prompt) > 3500 else repeat_facts(request)
    )
    assert await facts_in_answer(agent) == FACTS


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (lambda request: request.fails(400, "context length exceeded"), "even a small part"),
        (lambda request: request.says(request.prompt), "cannot be combined"),
        (
            lambda request: request.fails(400) if "F20" in request.prompt else request.says("Fine."),
            "HTTP 400",
        ),
    ],
)
async def test_reading_in_parts_fails_as_a_whole(agent, provider, script, expected):
    provider.script = script
    assert expected in await agent.refusal("pad_ask", path="big.md")


async def test_one_cut_note_marks_the_answer(agent, provider):
    provider.script = lambda request: request.says("A.", ending="cut" if "F20" in request.prompt else "done")
    assert "[cut short" in await agent.call("pad_ask", path="big.md")


async def test_what_would_take_too_many_calls_is_refused_before_any(agent, provider, pads):
    pads.write("huge.md", TEXT * 20)
    assert "SCRATCHPAD_MODEL_WINDOW" in await agent.refusal("pad_ask", path="huge.md")
    assert "Shorten" in await agent.refusal("pad_ask", path="auth", question="Why? " * 2000)
    assert not provider.requests
