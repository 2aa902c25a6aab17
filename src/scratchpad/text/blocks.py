"""Separators, and where the text of the blocks between them starts and ends.

A separator is some newlines, its lead, and then its rule, such as a `---` line. A block's mark stands on the
rule. So whatever is put above the rule is in the block before, even if an edit has broken up the lead.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from scratchpad.text.passage import Mark, Passage


def lead_of(separator: str) -> str:
    rule = separator.lstrip("\n")
    return separator.removesuffix(rule) if rule else ""


@lru_cache(maxsize=16)
def rule_pattern(separator: str) -> re.Pattern[str]:
    """With either line end, since an edit gives the lines that it writes the pad's own."""
    rule = separator.removeprefix(lead_of(separator))
    return re.compile("\r?\n".join(map(re.escape, rule.split("\n"))))


def lead_length(above: str, separator: str) -> int:
    """How much of the end of the text above a rule goes with its separator."""
    lead = lead_of(separator)
    if above.endswith(lead):
        return len(lead)
    rest = above
    for _ in lead:
        rest = rest[:-1].removesuffix("\r") if rest.endswith("\n") else rest
    return len(above) - len(rest)


def rule_length(block: str, separator: str) -> int:
    """How much of the start of a block is its rule, or what a chop has left of that."""
    if match := rule_pattern(separator).match(block):
        return match.end()
    return len(block) * separator.startswith(block, len(lead_of(separator)))


def own_spans(passage: Passage) -> Iterator[tuple[Mark, int, int]]:
    """Each block that begins in the passage, with its start and end between the separators."""
    text, marks = passage
    for index, mark in enumerate(marks, 1):
        following = marks[index] if index < len(marks) else Mark(len(text), "", None, 0)
        block = text[mark.offset : following.offset]
        block = block[: len(block) - lead_length(block, following.separator)]
        yield mark, mark.offset + rule_length(block, mark.separator), mark.offset + len(block)
