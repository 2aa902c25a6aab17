"""The interface's words. They are written in English, and looked up in `zh-Hant.toml` for Chinese."""

import tomllib
from functools import cache
from importlib.resources import files

from starlette.requests import Request

ENGLISH, CHINESE = "en", "zh-Hant"

ACTIONS = {
    "write": "wrote",
    "append": "appended to",
    "edit": "edited",
    "chop": "shortened",
    "move": "moved",
    "delete": "deleted",
    "restore": "restored",
    "purge": "purged",
    "purged": "made a change, since purged, to",
    "claim": "claimed",
    "release": "released",
    "lapse": "A claim expired on",
    "break": "broke the claim on",
    "space": "set up",
    "activate": "activated",
    "deactivate": "deactivated",
    "progress": "made progress on",
    "complete": "completed",
    "log": "logged to",
    "delete_log": "deleted the log",
    "restore_log": "restored the log",
}


@cache
def chinese() -> dict[str, str]:
    return tomllib.loads(files("scratchpad.web").joinpath(f"{CHINESE}.toml").read_text(encoding="utf-8"))


class Wording:
    def __init__(self, request: Request) -> None:
        """In the language that was picked on a page, else the first of the browser's that we have."""
        wishes = [
            request.cookies.get("scratchpad_language", ""),
            *request.headers.get("accept-language", "").split(","),
        ]
        codes = (wish.strip()[:2].lower() for wish in wishes)
        self.language = (
            CHINESE if next((code for code in codes if code in ("en", "zh")), "en") == "zh" else ENGLISH
        )

    def __call__(self, english: str, /, **values: object) -> str:
        text = chinese().get(english, english) if self.language == CHINESE else english
        return text.format(**values) if values else text

    def count(self, number: int, noun: str) -> str:
        if self.language == CHINESE:
            return self(f"{{n}} {noun}", n=f"{number:,}")
        return f"{number:,} {noun if number == 1 else {'entry': 'entries'}.get(noun, noun + 's')}"

    def action(self, action: str) -> str:
        return self(ACTIONS.get(action, action))
