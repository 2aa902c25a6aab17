"""Database URLs, which may hold a password."""

import re

from scratchpad.errors import InvalidInputError


def without_secrets(url: str) -> str:
    """The URL as it may be shown: no password, and no options, since some of those are secrets too."""
    scheme, _, rest = url.partition("://")
    credentials, at, address = rest.rpartition("@")
    # A driver would take part of such a password for the host or port, and then quote it in an error.
    if re.search("[/?@]", credentials):
        raise malformed(url)
    return f"{scheme}://{credentials.partition(':')[0]}{at}{address.partition('?')[0]}"


def malformed(url: str) -> InvalidInputError:
    """Raise this `from None`: a driver's own complaint quotes the URL."""
    scheme = url.partition("://")[0]
    return InvalidInputError(
        f"The {scheme}:// URL is malformed. Write it as {scheme}://USER:PASSWORD@HOST/DATABASE, check its "
        "options, and percent-encode any of @ : / ? % inside a value (@ is %40)."
    )
