"""`scratchpad web`."""

import sys
import threading
import webbrowser
from functools import partial
from urllib.parse import urlencode

import click

from scratchpad import settings
from scratchpad.cli import output
from scratchpad.cli.kit import chosen_store, open_pads, store_options

_LOOPBACK = "127.0.0.1"


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=3000,
    metavar="N",
    help="Default: 3000; 0 takes any free port.",
)
@click.option("--host", metavar="ADDRESS", help="Listen here, and let users sign in with their keys.")
@click.option("--read-only", is_flag=True, help="Show everything, and change nothing.")
@click.option("--no-open", is_flag=True, help="Do not open the browser.")
@store_options
def web(port: int, host: str | None, read_only: bool, no_open: bool) -> None:
    """Open a live view of the store in your browser.

    Prints the address to open. On this machine alone, its token signs you in as the store's owner.
    Names under which others reach the viewer go in SCRATCHPAD_ALLOWED_HOSTS.

    \b
    Examples:
      scratchpad web
      scratchpad web --db-path demo.db --port 3001
      scratchpad web --host 0.0.0.0
    """
    from scratchpad.server.hosts import is_loopback
    from scratchpad.web import server
    from scratchpad.web.access import Access
    from scratchpad.web.app import create_app

    if host is not None and not host.strip("[] "):
        raise click.BadParameter(
            "it is empty. Give an address, or leave the option out.", param_hint="--host"
        )
    output.log_to_stderr(settings.log_level())
    bound = (host or _LOOPBACK).strip("[]")
    pads = open_pads(read_only=read_only, creates=not read_only)
    access = Access(pads, with_token=is_loopback(bound), with_keys=host is not None)
    app = create_app(pads, access, bound=bound, allowed=settings.allowed_hosts())
    listener = click.get_current_context().with_resource(server.listen(bound, port))

    url = partial(_url, bound, listener.getsockname()[1])

    def announce() -> None:
        click.echo(url(access.token))
        if sys.stdout.isatty():
            click.echo("Press Ctrl-C to stop.", err=True)
            if access.token and not no_open:
                threading.Thread(target=webbrowser.open, args=(url(access.ticket()),), daemon=True).start()

    server.run(app, listener, announce)


def _url(bound: str, port: int, token: str | None) -> str:
    name = {"0.0.0.0": _LOOPBACK, "::": "::1"}.get(bound, bound)
    host = f"[{name}]" if ":" in name else name
    given = {"token": token, "project": chosen_store().project}
    query = urlencode({field: value for field, value in given.items() if value})
    return f"http://{host}:{port}/?{query}".removesuffix("?")
