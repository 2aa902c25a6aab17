"""Checks outlines against the examples of the CommonMark specification."""

import json
import re
import sys
from html import unescape
from pathlib import Path

import pyromark
from harness import parser_with_data

from scratchpad.text.outline import outline

HTML_HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>", re.DOTALL)


def headings_of(html: str) -> list[tuple[int, str]]:
    return [(int(level), " ".join(unescape(inner).split())) for level, inner in HTML_HEADING.findall(html)]


def agrees(markdown: str, html: str) -> bool:
    """An outline holds source text, so render each title, with the example's links, to compare it."""
    definitions = pyromark.reference_definitions(markdown.removeprefix("\ufeff"))
    links = "".join(f"[{label}]: <{link['dest']}>\n" for label, link in definitions.items())
    titles = "".join(f"{'#' * heading.level} {heading.text} #\n" for heading in outline(markdown))
    return headings_of(pyromark.html(titles + links)) == headings_of(html)


def check_examples(path: Path) -> bool:
    examples = json.loads(path.read_bytes())
    headings = sum(len(headings_of(example["html"])) for example in examples)
    print(f"{len(examples)} examples with {headings} headings")
    passed = True
    for label, start, line_end in [("LF", "", "\n"), ("CRLF and a BOM", "\ufeff", "\r\n")]:
        failed = [
            example["example"]
            for example in examples
            if not agrees(start + example["markdown"].replace("\n", line_end), example["html"])
        ]
        print(f"{label}: {len(examples) - len(failed)} agree", *(["but not", *failed] if failed else []))
        passed = passed and not failed
    return passed


if __name__ == "__main__":
    sys.exit(not check_examples(parser_with_data(__doc__).parse_args().data / "commonmark-spec.json"))
