"""Finding a string or a regular expression in text, exactly and in bounded time."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from scratchpad.errors import InvalidInputError, LimitError
from scratchpad.text.lines import line_offset
from scratchpad.text.snippets import Span

MOST_SECONDS = 2.0

# RE2 cannot be interrupted, and at worst takes a step for each byte and instruction.
_STEPS_AT_ONCE = 30_000_000
_MOST_INSTRUCTIONS = 30_000
_WINDOW_CHARS = 1 << 17

_UNESCAPED = r"(?<!\\)(?:\\\\)*"
_ESCAPE = re.compile(
    r"""\\(?: u(?P<high>(?i:d[89ab][0-9a-f]{2})) \\u(?P<low>(?i:d[c-f][0-9a-f]{2}))
           | u(?P<code>[0-9a-fA-F]{4} | \{[0-9a-fA-F]+\})
           | Q.*?(?:\\E|\Z) | . )""",
    re.VERBOSE | re.DOTALL,
)
_NAMES_RETURN = re.compile(rf"\r|{_UNESCAPED}\\(?:r|x0[dD]|x\{{0*[dD]\}}|015)")
_LOOKS_PAST_A_LINE = re.compile(
    rf"""\n | {_UNESCAPED} (?:
        \\(?:n|x0[aA]|x\{{0*[aA]\}}|012)    # a newline
      | \(\?[imU]*s | \[\\s\\S] | \[\\S\\s]  # any character at all
      | \\[Az] | \(\?[isU]*-[isU]*m          # the ends of the text
    )""",
    re.VERBOSE,
)


class MatchedLine(NamedTuple):
    line: int
    text: str
    """The whole line, without its end."""
    spans: list[Span]
    """The columns, from 0, of the matches that start in it. One that runs on is cut at the line's end."""


class Pattern(ABC):
    crosses_lines: bool
    """If not, any run of whole lines can be searched apart from the rest."""
    window_chars = _WINDOW_CHARS
    """How much text is sure to be searched in a fraction of a second."""
    _sees_returns: bool
    """If not, CRLF counts as LF."""

    def lines(
        self, text: str, *, start_line: int = 1, most_spans: int | None = None
    ) -> Iterator[MatchedLine]:
        """Each line, from `start_line` on, in which a match starts."""
        text = self._as_searched(text)
        if self._cannot_match(text) or (start_line > 1 and text.count("\n") < start_line - 1):
            return
        data, line = text.encode(), start_line
        position = len(text[: line_offset(text, line - 1)].encode())
        self._refuse_if_slow(data, position)
        while position < len(data) and (span := self._find(data, position, len(data))):
            start = max(data.rfind(b"\n", position, span[0]) + 1, position)
            if start == len(data):  # A final newline adds no empty line.
                return
            end = newline if (newline := data.find(b"\n", span[0])) >= 0 else len(data)
            line += data.count(b"\n", position, start)
            yield _in_columns(line, data, start, end, self._spans_in_line(data, span, end, most_spans))
            position, line = end + 1, line + 1

    def is_absent_from(self, text: str) -> bool:
        """A quick look at a short text. False does not promise a match."""
        data = self._as_searched(text).encode()
        return len(data) <= self.window_chars and self._find(data, 0, len(data)) is None

    def _as_searched(self, text: str) -> str:
        return text if self._sees_returns or "\r" not in text else text.replace("\r\n", "\n")

    def _spans_in_line(self, data: bytes, first: Span, end: int, most: int | None) -> list[Span]:
        spans = [first]
        stop = len(data) if self.crosses_lines else end
        deadline = time.monotonic() + (MOST_SECONDS / 20 if most else MOST_SECONDS)
        while len(spans) != most and (position := _after(data, spans[-1])) <= end:
            if time.monotonic() > deadline:
                if most:
                    break
                raise _too_slow()
            if not (span := self._find(data, position, stop)) or span[0] > end:
                break
            spans.append(span)
        return spans

    @abstractmethod
    def _find(self, data: bytes, start: int, stop: int) -> Span | None: ...

    def _cannot_match(self, text: str) -> bool:
        return False

    def _refuse_if_slow(self, data: bytes, start: int) -> None:
        """Text that must be searched in one go is first timed in pieces."""
        if len(data) - start <= 4 * self.window_chars:
            return
        deadline = time.monotonic() + MOST_SECONDS / 2
        for piece in range(start, len(data), self.window_chars):
            self._find(data, piece, piece + self.window_chars)
            if time.monotonic() > deadline:
                raise _too_slow()


class Literal(Pattern):
    def __init__(self, string: str) -> None:
        self._string = string
        self._bytes = string.encode()
        self.crosses_lines = "\n" in string
        self._sees_returns = "\r" in string

    def _cannot_match(self, text: str) -> bool:
        return self._string not in text

    def _find(self, data: bytes, start: int, stop: int) -> Span | None:
        found = data.find(self._bytes, start, stop)
        return (found, found + len(self._bytes)) if found >= 0 else None


class Regex(Pattern):
    """RE2 syntax. A match stays within a line unless the expression names a newline or sets `(?s)`."""

    def __init__(self, expression: str) -> None:
        import re2

        expression = _ESCAPE.sub(_for_re2, expression)
        self.crosses_lines = bool(_LOOKS_PAST_A_LINE.search(expression))
        self._sees_returns = bool(_NAMES_RETURN.search(expression))
        options = re2.Options()
        options.log_errors = False
        options.never_capture = True
        options.never_nl = not self.crosses_lines
        try:
            re2.compile(expression.encode(), options)  # Alone, so that an error quotes only what was given.
            self._regex = re2.compile(f"(?m){expression}".encode(), options)
        except re2.error as error:
            reason = error.args[0].decode(errors="replace")[:120]
            raise InvalidInputError(
                f"The regex is not valid: {reason}. The syntax is RE2's, which has no lookaround or "
                "backreferences. Fix it; to find a sign such as ( or * itself, put a backslash before it."
            ) from None
        finally:
            re2.purge()  # Its cache would keep up to 128 automata of several MB.
        if self._regex.programsize > _MOST_INSTRUCTIONS:
            raise LimitError("The regex is too complex to run in bounded time. Use smaller repeat counts.")
        self.window_chars = min(_STEPS_AT_ONCE // self._regex.programsize, _WINDOW_CHARS)

    def _find(self, data: bytes, start: int, stop: int) -> Span | None:
        match = self._regex.search(data, start, stop)
        return match.span() if match else None


def _for_re2(escape: re.Match[str]) -> str:
    """RE2 spells JavaScript's `\\u` escapes as `\\x{...}`. Any other escape stays as it is."""
    if escape["high"]:
        code = ord(bytes.fromhex(escape["high"] + escape["low"]).decode("utf-16-be"))
    elif escape["code"]:
        code = int(escape["code"].strip("{}"), 16)
    else:
        return escape[0]
    if 0xD800 <= code <= 0xDFFF:
        raise InvalidInputError(
            f"The regex holds \\u{code:04x}, half of a surrogate pair, which no text contains. "
            "Name whole characters, as in [\\u{1f600}-\\u{1f64f}]."
        )
    return f"\\x{{{code:x}}}"


def _after(data: bytes, span: Span) -> int:
    """Where the next match may start: after an empty one, a whole character further."""
    position = max(span[1], span[0] + 1)
    while position < len(data) and data[position] & 0xC0 == 0x80:
        position += 1
    return position


def _in_columns(line: int, data: bytes, start: int, end: int, spans: list[Span]) -> MatchedLine:
    if data.endswith(b"\r\n", start, end + 1):
        end -= 1
    columns, column, counted = [], 0, start
    for offset in (min(offset, end) for span in spans for offset in span):
        column += len(data[counted:offset].decode(errors="ignore"))
        columns.append(column)
        counted = offset
    return MatchedLine(line, data[start:end].decode(), list(zip(columns[::2], columns[1::2], strict=True)))


def _too_slow() -> LimitError:
    return LimitError(
        f"Matching would take more than {MOST_SECONDS:g} s here. Simplify the pattern, or narrow the path."
    )
