"""Measures how well ranked search finds the right pad, beside plain BM25 over whole pads."""

import re
import statistics
import sys
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log
from typing import NamedTuple

from harness import add_backend_option, documents, new_stores, parser_with_data, xquad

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


def passages_of(language: str, articles: list[list[dict]]) -> Iterator[Corpus]:
    passages = [passage for article in articles for passage in article]
    texts = [passage["context"] for passage in passages]
    questions = [(qa["question"], number) for number, each in enumerate(passages) for qa in each["qas"]]
    yield Corpus(f"XQuAD {language}", texts, questions, 0.97 if language in ("en", "zh") else 0.90)
    if language in ("en", "zh"):
        yield Corpus(
            f"XQuAD {language}, 10 passages a pad",
            ["\n\n".join(texts[start : start + 10]) for start in range(0, len(texts), 10)],
            [(question, number // 10) for question, number in questions],
        )


def proposals(texts: list[str]) -> Corpus:
    """Each document is looked for by the description in its front matter, which the pad leaves out."""
    parts = [text.partition("\n---") for text in texts]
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


def main() -> int:
    parser = parser_with_data(__doc__)
    add_backend_option(parser)
    options = parser.parse_args()
    corpora = [corpus for pair in xquad(options.data).items() for corpus in passages_of(*pair)]
    corpora.append(proposals(list(documents(options.data).values())))
    with new_stores(options.backend) as new_store, Scratchpad.open(new_store(), project="default") as store:
        print(f"{'':<30}{'questions':>10}{'first':>12}{'top 5':>12}{'BM25 first':>12}{'BM25 top 5':>12}")
        met = [report_quality(store, corpus) for corpus in corpora]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
