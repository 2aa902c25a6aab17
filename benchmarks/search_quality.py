"""Measure how well ranked search finds the right pad, beside plain BM25 over whole pads.

    python benchmarks/search_quality.py --data DIR [--store URL] [--speed]

DIR holds `xquad.tar.xz` (XQuAD, by Artetxe, Ruder and Yogatama, CC BY-SA 4.0) and `markdown-en.tar.xz`,
or what they unpack to. With `--store`, each corpus is left in that database as a tenant of its own.
"""

import argparse
import json
import random
import re
import statistics
import sys
import tarfile
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log
from pathlib import Path
from typing import NamedTuple

from scratchpad import Scratchpad
from scratchpad.text.terms import count_terms

TOP = 5
DESCRIPTION = re.compile(r"^description: (.+)$", re.MULTILINE)


class Corpus(NamedTuple):
    name: str
    texts: list[str]
    questions: list[tuple[str, int]]
    """Each with the number of the text that answers it."""
    target: float | None = None
    """Without one, the target is plain BM25's share."""


class PlainBm25:
    """Any word may match. It is given the same terms as the product, so only the ranking differs."""

    def __init__(self, texts: list[str]) -> None:
        counts = [count_terms(text) for text in texts]
        mean = statistics.mean(each.total() for each in counts)
        self.damping = [1.2 * (0.25 + 0.75 * each.total() / mean) for each in counts]
        self.postings = defaultdict(list)
        for number, each in enumerate(counts):
            for term, count in each.items():
                self.postings[term].append((number, count))

    def top(self, query: str) -> list[int]:
        scores = Counter()
        for postings in (self.postings[term] for term in count_terms(query)):
            rarity = log(1 + (len(self.damping) - len(postings) + 0.5) / (len(postings) + 0.5))
            for number, count in postings:
                scores[number] += rarity * count * 2.2 / (count + self.damping[number])
        return [number for number, _ in scores.most_common(TOP)]


def files(data: Path, archive: str, pattern: str) -> dict[str, str]:
    if not (data / archive).exists():
        return {path.name: path.read_bytes().decode() for path in sorted(data.rglob(pattern))}
    with tarfile.open(data / archive) as tar:
        found = {
            Path(member.name).name: tar.extractfile(member).read().decode()
            for member in tar
            if member.isfile() and Path(member.name).match(pattern)
        }
    return dict(sorted(found.items()))


def xquad(language: str, source: str) -> Iterator[Corpus]:
    passages = [passage for article in json.loads(source)["data"] for passage in article["paragraphs"]]
    texts = [passage["context"] for passage in passages]
    questions = [(qa["question"], number) for number, each in enumerate(passages) for qa in each["qas"]]
    yield Corpus(f"XQuAD {language}", texts, questions, 0.97 if language in ("en", "zh") else 0.90)
    if language in ("en", "zh"):
        yield Corpus(
            f"XQuAD {language}, 10 passages a pad",
            ["\n\n".join(texts[start : start + 10]) for start in range(0, len(texts), 10)],
            [(question, number // 10) for question, number in questions],
        )


def proposals(documents: list[str]) -> Corpus:
    """Each document is looked for by the description in its front matter, which the pad leaves out."""
    parts = [text.partition("\n---") for text in documents]
    found = [(DESCRIPTION.search(front), number) for number, (front, _, _) in enumerate(parts)]
    questions = [(match[1], number) for match, number in found if match]
    return Corpus("EIPs by their descriptions", [body for _, _, body in parts], questions)


def filled(store: Scratchpad, texts: list[str]) -> Scratchpad:
    pads = store.view(tenant=f"benchmark-{uuid.uuid4().hex}")
    for number, text in enumerate(texts):
        pads.write(f"p{number // 100}/{number:x}x", text)
    while pads.maintain():
        pass
    return pads


def report_quality(store: Scratchpad, corpus: Corpus) -> bool:
    pads, plain = filled(store, corpus.texts), PlainBm25(corpus.texts)
    rights = [right for _, right in corpus.questions]
    ours = [
        [int(hit.path.partition("/")[2][:-1], 16) for hit in pads.search(question, limit=TOP).items]
        for question, _ in corpus.questions
    ]
    theirs = [plain.top(question) for question, _ in corpus.questions]
    shares = [
        statistics.mean(right in top[:depth] for right, top in zip(rights, tops, strict=True))
        for tops in (ours, theirs)
        for depth in (1, TOP)
    ]
    met = shares[1] >= (corpus.target or shares[3])
    figures = "".join(f"{share:>12.1%}" for share in shares)
    print(f"{corpus.name:<30}{len(rights):>10}{figures}{'' if met else '  MISSED'}", flush=True)
    return met


def report_speed(store: Scratchpad, corpora: dict[str, Corpus]) -> None:
    """10,000 pads of 2 to 10 KB, one in four Chinese, each of paragraphs drawn at random."""
    english, chinese = corpora["XQuAD en"], corpora["XQuAD zh"]
    prose = [part for text in corpora["EIPs by their descriptions"].texts for part in text.split("\n\n")]
    prose = [part for part in prose if len(part) < 2000] + english.texts * 10
    draw, texts = random.Random(0), []
    for number in range(10_000):
        parts, room = [], draw.randint(2000, 10_000)
        while room > 0:
            parts.append(draw.choice(prose if number % 4 else chinese.texts))
            room -= len(parts[-1].encode())
        texts.append("\n\n".join(parts))
    started = time.perf_counter()
    pads = filled(store, texts)
    size = sum(len(text.encode()) for text in texts)
    print(f"\nWrote and indexed {size / 1e6:.0f} MB in {time.perf_counter() - started:.1f} s")
    questions = {name: [question for question, _ in each.questions[::5]] for name, each in corpora.items()}
    for name, queries, options in [
        ("English questions", questions["XQuAD en"], {}),
        ("Chinese questions", questions["XQuAD zh"], {}),
        ("Common words", ["the", "of the", "to be or not to be", "contract address", "的", "是的"], {}),
        ("Questions in 100 pads", questions["XQuAD en"], {"path": "p7/"}),
        ("Questions in one pad", questions["XQuAD en"], {"path": "p0/1x"}),
        ("Literal, no match", ["no such string"], {"mode": "literal"}),
        ("Regex, no match", [r"(?i)no\s+such\d+"], {"mode": "regex"}),
    ]:
        times = [min(milliseconds(pads, query, options) for _ in range(2)) for query in queries]
        print(f"{name:<30}median {statistics.median(times):6.1f} ms, worst {max(times):6.1f} ms")


def milliseconds(pads: Scratchpad, query: str, options: dict[str, str]) -> float:
    started = time.perf_counter()
    pads.search(query, **options)
    return (time.perf_counter() - started) * 1000


def load(data: Path) -> dict[str, Corpus]:
    sources = files(data, "xquad.tar.xz", "xquad.*.json")
    documents = files(data, "markdown-en.tar.xz", "eip-*.md")
    if not sources or not documents:
        sys.exit(f"{data} must hold xquad.tar.xz and markdown-en.tar.xz, or what they unpack to.")
    corpora = [corpus for name, source in sources.items() for corpus in xquad(name.split(".")[1], source)]
    return {corpus.name: corpus for corpus in [*corpora, proposals(list(documents.values()))]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--store", metavar="URL", help="a database to use instead of a temporary SQLite file")
    parser.add_argument("--speed", action="store_true", help="also time searches over 10,000 pads")
    options = parser.parse_args()
    corpora = load(options.data)
    with (
        tempfile.TemporaryDirectory() as folder,
        Scratchpad.open(options.store or Path(folder, "store.db"), project="default") as store,
    ):
        print(f"{'':<30}{'questions':>10}{'first':>12}{'top 5':>12}{'BM25 first':>12}{'BM25 top 5':>12}")
        met = [report_quality(store, corpus) for corpus in corpora.values()]
        if options.speed:
            report_speed(store, corpora)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
