import pytest

from scratchpad import InvalidInputError, settings
from scratchpad.core.users.keys import Keys


def test_a_key_is_printed_alone_then_listed_without_its_secret_and_revoked(cli, pads):
    (secret,) = (
        cli.run("keys", "add", "alice", "--agent", "scout", "--read-only").stdout.decode().splitlines()
    )
    key = Keys(pads.handle).find(secret)
    assert cli("keys", "list").split("\t")[:4] == [key.id, "alice", "read-only", "scout"]
    cli("keys", "revoke", key.id)
    assert Keys(pads.handle).find(secret) is None


def test_mongodb_uri_is_for_the_http_server_alone(monkeypatch, db_path):
    url = "mongodb://127.0.0.1/app"
    monkeypatch.setenv("MONGODB_URI", url)
    assert settings.http_store(None) == url != settings.store_location()
    with pytest.raises(InvalidInputError, match="SCRATCHPAD_DATABASE_URL"):
        settings.users_store(None)
    monkeypatch.setenv("SCRATCHPAD_DB_PATH", str(db_path))
    assert settings.http_store(None) == settings.users_store(None) == db_path
