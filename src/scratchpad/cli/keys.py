"""`keys`: make, list and revoke the keys with which users reach an HTTP server."""

import click

from scratchpad import settings
from scratchpad.cli import output, stores
from scratchpad.cli.kit import chosen_store, json_option, require_typed_store, store_options
from scratchpad.core.users.keys import Keys
from scratchpad.model import DEFAULT_PROJECT


@click.group()
@store_options
def keys() -> None:
    """Manage users' keys for `serve --http`. Running servers notice a change at once.

    \b
    Examples:
      scratchpad keys add alice
      scratchpad keys add alice --agent scout --read-only
      scratchpad keys revoke 3f9c01d27ab4
    """


@keys.command()
@click.argument("user")
@click.option("--agent", metavar="ID", help="The only agent_id that the key may use.")
@click.option("--read-only", is_flag=True, help="Forbid changes.")
@json_option
@store_options
def add(user: str, agent: str | None, read_only: bool, as_json: bool) -> None:
    """Print a new key for USER, this once. The user `local` is the store's owner."""
    key, secret = _open_keys(creates=True).add(user, agent=agent, read_only=read_only)
    if as_json:
        output.stdout().json({**key._asdict(), "key": secret})
        return
    output.stdout().line(secret)
    note = output.stderr()
    note.line(note.text(f"Made the key {key.id} for {key.user}. It cannot be shown again.", dim=True))


@keys.command("list")
@json_option
@store_options
def list_keys(as_json: bool) -> None:
    """List keys: id, user, access, agent, and when each was made."""
    found, out = _open_keys(read_only=True).list(), output.stdout()
    if as_json:
        out.json(found)
        return
    rows = (
        (
            key.id,
            key.user,
            "read-only" if key.read_only else "read-write",
            key.agent or "",
            out.time(key.created_ms),
        )
        for key in found
    )
    out.table(rows, [{"fg": "yellow"}, {"bold": True}, {}, {"fg": "cyan"}, {"dim": True}])


@keys.command()
@click.argument("key_id", metavar="ID")
@json_option
@store_options
def revoke(key_id: str, as_json: bool) -> None:
    """Revoke the key with this ID. The user's data stays."""
    key, out = _open_keys().revoke(key_id), output.stdout()
    if as_json:
        out.json(key)
    else:
        out.line(out.text(f"Revoked the key {key.id} of {key.user}."))


def _open_keys(*, read_only: bool = False, creates: bool = False) -> Keys:
    if not creates:
        require_typed_store()
    location = settings.users_store(chosen_store().db_path)
    return Keys(stores.open_or_create(location, project=DEFAULT_PROJECT, read_only=read_only).handle)
