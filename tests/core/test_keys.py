import pytest

from scratchpad import InvalidInputError, NotFoundError
from scratchpad.core.users import calls
from scratchpad.core.users.keys import TENANT_BYTES, Keys
from scratchpad.store.tables import CALLS, KEYS


def test_a_key_is_found_until_it_is_revoked_and_only_its_hash_is_stored(any_pads):
    keys = Keys(any_pads.handle)
    key, secret = keys.add("alice")
    assert keys.find(secret) == keys.get(key.id) == key and keys.list() == [key]
    assert keys.find(f"sp_{key.id}_{'0' * 64}") is keys.find("\0") is keys.get("\0") is None
    assert secret[-64:] not in str(any_pads.handle.store.read("", lambda tx: tx.scan(KEYS)))
    assert keys.revoke(secret) == key and keys.find(secret) is None
    with pytest.raises(NotFoundError):
        keys.revoke(key.id)


def test_a_key_sets_what_its_holder_may_do(pads):
    keys = Keys(pads.handle)
    plain = keys.add("alice")[0].caller(pads.caller)
    narrow = keys.add("alice", agent="scout", read_only=True)[0].caller(pads.caller)
    assert (plain.tenant, plain.limits.tenant_bytes, plain.sees_all_areas) == ("alice", TENANT_BYTES, True)
    assert narrow == plain._replace(agent="scout", read_only=True, sees_all_areas=False)


@pytest.mark.parametrize(
    ("user", "agent"),
    [("", None), (" a", None), ("Local", None), ("{{id}}", None), ("a\n", None), ("a", "x/y")],
)
def test_no_key_is_made_for_a_doubtful_name(pads, user, agent):
    with pytest.raises(InvalidInputError):
        Keys(pads.handle).add(user, agent=agent)


def test_a_call_is_remembered_for_a_while_and_then_leaves_no_text(any_pads, clock):
    def send():
        return calls.once(any_pads, "id", lambda pads: str(pads.append("a.md", "x").version))

    assert [send(), send()] == ["1", "1"] and calls.sweep(any_pads.handle)
    clock.now_ms += calls.KEPT_MS + 1
    assert not calls.sweep(any_pads.handle)
    assert any_pads.handle.read(lambda session: session.tx.scan(CALLS)) == []
    assert send() == "2"
