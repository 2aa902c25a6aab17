"""Holding the store to the recorded calls. Each problem starts with the name of its kind."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from scratchpad import NotFoundError
from scratchpad.core import health
from scratchpad.core.session import TENANT
from scratchpad.store.tables import CHANGES, CHUNKS

MARK = re.compile(r"m\d{10}")
_SAMPLES = 200
"""How many earlier versions are read, and how many searches are made."""


def problems(pads, record):
    feed = pads.handle.read(lambda session: session.tx.scan(CHANGES))
    calls = {call.mark: call for call in record.calls}
    return [
        *_replies(record.calls),
        *_feed(pads, feed, record.followed),
        *_each_write_once(feed, calls),
        *_order(feed, calls),
        *_texts(pads, feed, calls),
        *_index_and_rows(pads),
    ]


def _replies(calls):
    for call in calls:
        if call.outcome != "acknowledged":
            if call.reply and not call.reply.startswith(("Conflict", "The store", "Every connection")):
                yield f"bad reply: {call.tool} {call.mark} got {call.reply!r}"
        elif call.reply.startswith("No matches yet."):
            pass  # A scan that a stalled database left no time for says so, and gives a cursor.
        elif call.kind == "search" and call.arguments["query"] not in call.reply:
            yield f"stale index: a search for {call.arguments['query']} got {call.reply[:80]!r}"


def _feed(pads, feed, followed):
    last = pads.handle.read(lambda session: session.ledgers[TENANT].last_seq)
    for before, after in pairwise([0, *(row.seq for row in feed), last + 1]):
        if after != before + 1:
            yield f"feed gap: nothing lies between {before} and {after}"
    if not followed or followed != list(range(1, len(followed) + 1)):
        yield "feed gap: the reader that followed the feed did not get each change once, in order"


def _each_write_once(feed, calls):
    made = defaultdict(list)
    for row in feed:
        made[row.author].append(row.version)
    for mark in made.keys() - calls.keys():
        yield f"phantom write: no call was signed {mark}"
    for mark, call in calls.items():
        versions = made[mark]
        if len(versions) > 1:
            yield f"doubled write: {call.kind} {mark} made the versions {versions}"
        elif call.outcome == "refused" and versions:
            yield f"phantom write: {mark} was made, though its reply was {call.reply!r}"
        elif call.outcome == "acknowledged" and call.kind != "search" and versions != [call.version]:
            yield f"lost write: {mark} got {call.reply!r}, but made the versions {versions}"


def _order(feed, calls):
    versions, latest_start = Counter(), 0
    for row in feed:
        if row.version != versions[row.pad] + 1:
            yield f"disorder: {row.path} goes from v{versions[row.pad]} to v{row.version}"
        versions[row.pad] = row.version
        if call := calls.get(row.author):
            if call.arguments.get("if_version", row.version - 1) != row.version - 1:
                yield f"lost write: {call.mark} replaced a version of {row.path} that it had not seen"
            if call.outcome == "acknowledged" and call.ended < latest_start:
                yield f"disorder: {call.mark} follows a call that began after it was acknowledged"
            latest_start = max(latest_start, call.started)


def _texts(pads, feed, calls):
    """Make the calls again on plain strings, in the feed's order."""
    texts, step = defaultdict(str), len(feed) // _SAMPLES + 1
    for row in feed:
        if not (call := calls.get(row.author)):
            continue
        arguments = call.arguments
        path = arguments["path"]
        match call.kind:
            case "append":
                texts[path] += arguments["content"]
            case "write":
                texts[path] = arguments["content"]
            case "edit":
                texts[path] = texts[path].replace(arguments["old_text"], arguments["new_text"])
            case "move":
                texts[arguments["to"]] = texts.pop(path, "")
        if row.seq % step == 0 and not path.startswith("own/"):
            yield from _compared(pads, path, row.version, texts[path])
    for path in sorted({*texts, *(pad.path for pad in pads.list())}):
        yield from _compared(pads, path, None, texts.get(path))


def _compared(pads, path, version, expected):
    try:
        text = pads.read(path, version=version).text
    except NotFoundError:
        text = None
    if text != expected:
        wanted, found = (Counter(MARK.findall(each or "")) for each in (expected, text))
        kind = "lost write" if wanted - found else "doubled write" if found - wanted else "wrong text"
        marks = " ".join(list((wanted - found) + (found - wanted))[:3])
        yield f"{kind}: {path} at {f'v{version}' if version else 'the end'} differs {marks}"


def _index_and_rows(pads):
    """A search reads text that is not yet indexed, so first let the index catch up."""
    while pads.maintain():
        pass
    for problem in health.check(pads).problems:
        yield f"{'stale index' if problem.kind == 'index' else 'damage'}: {problem.message}"
    chunks = pads.handle.read(lambda session: session.tx.scan(CHUNKS))
    for chunk in chunks[:: len(chunks) // _SAMPLES + 1]:
        for mark in MARK.findall(chunk.text)[-1:]:
            if not any(mark in line.text for hit in pads.search(mark).items for line in hit.snippets):
                yield f"stale index: a search does not find {mark}"
