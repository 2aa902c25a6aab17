"""Keys as strings that sort as their parts do. Each part ends in NUL, which no part holds."""

from scratchpad.store.contract import KeyPart


def encode(*parts: KeyPart) -> str:
    return "".join([f"{part}\0" if isinstance(part, str) else f"{part + (1 << 63):016x}\0" for part in parts])


def between(prefix: str, start: KeyPart | None = None, stop: KeyPart | None = None) -> dict[str, str]:
    """The test for keys that start with the encoded `prefix` and go on with `start <= part < stop`."""
    return {
        "$gte": prefix if start is None else prefix + encode(start),
        "$lt": prefix[:-1] + "\1" if stop is None else prefix + encode(stop),
    }
