"""Check outlines against the examples of the CommonMark specification, and time them on real files.

    python benchmarks/outline_conformance.py --data DIR

DIR holds `commonmark-spec.json` (the specification's examples, by John MacFarlane, CC BY-SA 4.0)
and, optionally, `markdown-en`, a folder of Markdown files with front matter.
"""

import argparse
import json
import re
import sys
import time
import timeit
from html import unescape
from pathlib import Path

import pyromark

from scratchpad.text.outline import front_matter_end, outline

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


def time_files(folder: Path) -> None:
    texts = [path.read_bytes().decode() for path in sorted(folder.rglob("*.md"))]
    print(
        f"Front matter skipped in {sum(front_matter_end(text) > 0 for text in texts)} of {len(texts)} files"
    )
    joined = "\n".join(text[front_matter_end(text) :] for text in texts)
    for size in (2_000, 100_000, 1_000_000, 10_000_000):
        text = (joined * (size // len(joined) + 1))[:size]
        seconds = min(timeit.repeat(lambda text=text: outline(text), timer=time.process_time, number=1))
        print(f"{size:>10,} characters, {len(outline(text)):>6,} headings: {seconds * 1000:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    data = parser.parse_args().data
    passed = check_examples(data / "commonmark-spec.json")
    if (data / "markdown-en").is_dir():
        time_files(data / "markdown-en")
    sys.exit(not passed)


if __name__ == "__main__":
    main()
