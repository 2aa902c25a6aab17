"""Times the Python API on awkward data, at one size and at ten times that size."""

import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

from harness import (
    add_backend_option,
    elapsed_ms,
    median_ms,
    new_stores,
    parser_with_data,
    print_table,
    prose,
    xquad,
)

from scratchpad import Budget, Scratchpad

PAGE = Budget(24_000, 8000)
BATCH = 500


def in_batches(pads: Scratchpad, total: int, change: Callable[[Scratchpad, int], object]) -> None:
    for first in range(0, total, BATCH):
        numbers = range(first, min(first + BATCH, total))
        pads.transaction(lambda pads, numbers=numbers: [change(pads, number) for number in numbers])


def shapes(data: Path) -> dict[str, tuple[int, Callable[[Scratchpad, int], object]]]:
    """Each shape's smaller size, and what makes the pad `pad` of a size."""
    chinese = "\n".join(passage["context"] for article in xquad(data)["zh"] for passage in article)

    def versions(pads: Scratchpad, size: int) -> None:
        pads.write("pad", prose(data, 20_000))
        in_batches(
            pads, size, lambda pads, n: pads.parts.replace_lines("pad", 1 + n % 50, 1 + n % 50, f"take {n}")
        )

    def many_pads(pads: Scratchpad, size: int) -> None:
        in_batches(pads, size, lambda pads, n: pads.write(f"space-{n // 50}/pad-{n}", prose(data, 300, n)))
        pads.write("pad", prose(data, 2000))

    return {
        "bytes on one line": (
            100_000,
            lambda pads, size: pads.write("pad", prose(data, size).replace("\n", " ")),
        ),
        "bytes of Chinese": (100_000, lambda pads, size: pads.write("pad", (chinese * 10)[: size // 3])),
        "tiny appends": (
            10_000,
            lambda pads, size: in_batches(pads, size, lambda p, n: p.append("pad", f"tick {n}")),
        ),
        "versions": (1000, versions),
        "pads": (10_000, many_pads),
    }


def calls(pads: Scratchpad) -> dict[str, Callable[[], object]]:
    numbers = count()
    pads.append("pad", "state 0.")

    def edit_by_text() -> None:
        number = next(numbers)
        pads.edit("pad", f"state {number + 1}.", old_text=f"state {number}.")

    def edit_last_line() -> None:
        pad = pads.stat("pad")
        pads.edit(
            "pad", f"line {next(numbers)}", start_line=pad.lines, end_line=pad.lines, if_version=pad.version
        )

    return {
        "First page": lambda: pads.read("pad", budget=PAGE),
        "Version 1": lambda: pads.read("pad", version=1, budget=PAGE),
        "Search": lambda: pads.search("the gas limit of a block, 大学 tick"),
        "Edit by text": edit_by_text,
        "Append": lambda: pads.append("pad", "The queue drains in order."),
        "Line edit": edit_last_line,
        "Tail": lambda: pads.read("pad", last_blocks=3),
        "Last change": lambda: pads.diff("pad"),
        "History": lambda: pads.history("pad", limit=50),
        "List": lambda: pads.list(limit=200),
        "Briefing": pads.briefing,
    }


def main() -> None:
    parser = parser_with_data(__doc__)
    add_backend_option(parser)
    parser.add_argument("--shrink", type=int, default=1, help="divide every size by this")
    options = parser.parse_args()
    rows, names = [], []
    with new_stores(options.backend) as new_store:
        for shape, (smaller, make) in shapes(options.data).items():
            for size in (smaller // options.shrink, 10 * smaller // options.shrink):
                with Scratchpad.open(new_store(), project="bench") as pads:
                    started = time.perf_counter()
                    make(pads, size)
                    while pads.maintain():
                        pass
                    seconds, megabytes = (
                        time.perf_counter() - started,
                        pads.handle.store.describe().size_bytes / 1e6,
                    )
                    names = calls(pads)
                    times = [
                        median_ms(lambda call=call: elapsed_ms(call), most=15, seconds=0.3)
                        for call in names.values()
                    ]
                rows.append([f"{size:,} {shape}", seconds, megabytes, *times])
    print_table(f"{options.backend} (ms)", ["", "To make (s)", "Store (MB)", *names], rows)


if __name__ == "__main__":
    main()
