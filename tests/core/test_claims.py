import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

from scratchpad import ConflictError, InvalidInputError, LimitError, NotFoundError, Scratchpad
from scratchpad.store.tables import CLAIMS

RACER = """
import json, sys
from scratchpad import ConflictError, Limits, Scratchpad
patient = Limits(lock_wait_seconds=60)
with Scratchpad.open(sys.argv[1], project="default", author=sys.argv[2], limits=patient) as pads:
    print(flush=True)
    input()
    won = []
    for task in range(100):
        try:
            won.append(pads.claims.take(f"tasks/{task}").path)
        except ConflictError:
            pass
    print(json.dumps(won), flush=True)
    input()
"""


def start_racer(stack, location, name):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = stack.enter_context(
        subprocess.Popen([sys.executable, "-c", RACER, location, name], **pipes, bufsize=0)
    )
    stack.callback(process.kill)
    return process


@pytest.fixture
def ann(pads):
    return pads.as_author("ann")


@pytest.fixture
def bob(pads):
    return pads.as_author("bob")


def test_of_eight_racing_processes_one_wins_each_claim_and_a_killed_holders_claims_lapse(location):
    with ExitStack() as stack:
        racers = {f"racer{n}": start_racer(stack, location, f"racer{n}") for n in range(8)}
        for process in racers.values():
            process.stdout.readline()
        for process in racers.values():
            process.stdin.write(b"\n")
        won = [(path, name) for name, p in racers.items() for path in json.loads(p.stdout.readline())]
    assert sorted(path for path, _ in won) == sorted(f"tasks/{task}" for task in range(100))
    with Scratchpad.open(location, project="default", author="heir") as pads:
        held = pads.claims.list("tasks")
        assert [(claim.path, claim.holder) for claim in held] == sorted(won)
        with pytest.raises(ConflictError, match="claimed by racer"):
            pads.claims.take(held[0].path)
    with Scratchpad.open(
        location, project="default", author="heir", clock=lambda: held[0].expires_ms
    ) as pads:
        assert pads.claims.take(held[0].path).holder == "heir"


@pytest.mark.parametrize("author", ["bob", None])
@pytest.mark.parametrize(
    "change",
    [
        lambda pads: pads.write("a", "new", if_version=2),
        lambda pads: pads.edit("a", "new", old_text="two"),
        lambda pads: pads.move("a", "b"),
        lambda pads: pads.delete("a"),
        lambda pads: pads.restore("a", 1),
        lambda pads: pads.write("unwritten", "new"),
        lambda pads: pads.move("other", "unwritten"),
    ],
)
def test_only_the_holder_can_replace_edit_move_delete_or_restore(pads, ann, change, author):
    for path, text in [("a", "one"), ("a", "two"), ("other", "text")]:
        pads.append(path, text)
    ann.claims.take("a")
    ann.claims.take("unwritten")
    cursor = pads.feed.cursor_now()
    with pytest.raises(ConflictError, match=r"claimed by ann until 2027-\S+ \(10m left\)"):
        change(pads.as_author(author))
    assert pads.feed.read("", cursor).items == []
    assert change(ann).changed


def test_others_read_and_append_without_renewing_the_claim(ann, bob, clock):
    claim = ann.claims.take("a")
    clock.advance(seconds=5)
    bob.append("a", "mine too")
    assert bob.read("a").text.strip() == "mine too"
    assert bob.stat("a").claim == claim


@pytest.mark.parametrize(
    "renew", [lambda pads: pads.claims.take("a", ttl_seconds=10), lambda pads: pads.append("a", "x")]
)
def test_claiming_again_or_writing_renews(ann, bob, clock, renew):
    ann.claims.take("a", ttl_seconds=10)
    clock.advance(seconds=9)
    renew(ann)
    clock.advance(seconds=9)
    with pytest.raises(ConflictError, match="1s left"):
        bob.claims.take("a")
    clock.advance(seconds=1)
    assert bob.claims.take("a").holder == "bob"


def test_taking_releasing_and_breaking_are_in_the_feed_and_renewing_is_not(pads, ann, bob):
    ann.claims.take("a")
    ann.claims.take("a")
    with pytest.raises(ConflictError):
        bob.claims.release("a")
    assert ann.claims.release("a") and not ann.claims.release("a")
    bob.claims.take("a")
    assert pads.claims.revoke("a").holder == "bob"
    with pytest.raises(NotFoundError):
        pads.claims.revoke("a")
    seen = [(change.action, change.author) for change in pads.feed.read("a").items]
    assert seen == [("claim", "ann"), ("release", "ann"), ("claim", "bob"), ("break", None)]


def test_a_claim_needs_an_author_and_a_sound_time(pads, ann):
    with pytest.raises(InvalidInputError, match="needs an author"):
        pads.claims.take("a")
    with pytest.raises(InvalidInputError, match="ttl_seconds"):
        ann.claims.take("a", ttl_seconds=0)
    with pytest.raises(LimitError, match="86,400"):
        ann.claims.take("a", ttl_seconds=86_401)
    assert pads.claims.list() == []


def test_a_listing_keeps_to_its_folder_tenant_and_sight(any_pads):
    ann = any_pads.as_author("ann")
    for path in ("auth", "auth/a", "authors/a", "@other/auth/a", "@~scout/auth/a"):
        ann.claims.take(path)
    ann.view(tenant="else").claims.take("auth/b")
    claims = ann.view(sees_all_areas=False).claims
    assert [claim.path for claim in claims.list("auth")] == ["auth", "auth/a"]
    assert [claim.path for claim in claims.list("auth", all_projects=True)] == [
        "auth",
        "auth/a",
        "@other/auth/a",
    ]


def test_lapsed_claims_do_not_pile_up(ann, clock):
    ann.claims.take("kept", ttl_seconds=5000)
    for task in range(500):
        ann.claims.take(f"tasks/{task}", ttl_seconds=1)
        clock.advance(seconds=1)
    assert len(ann.handle.read(lambda session: session.tx.scan(CLAIMS))) < 100
    assert [claim.path for claim in ann.claims.list()] == ["kept"]
