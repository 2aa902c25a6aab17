"""Times every feature through every interface, on each shape of data at its several sizes."""

import time
from collections.abc import Sequence
from pathlib import Path

from harness import add_backend_option, new_stores, parser_with_data, print_table
from interfaces import INTERFACES, MEMORY, measure
from jobs import PROJECT, pad_jobs, store_jobs
from shapes import SHAPES, Shape

from scratchpad import Scratchpad


def run(shape: Shape, size: int, location: str, data: Path, interfaces: Sequence[str]) -> None:
    with Scratchpad.open(location, project=PROJECT) as pads:
        started = time.perf_counter()
        shape.make(pads, data, size)
        while pads.maintain():
            pass
        seconds, store = time.perf_counter() - started, pads.handle.store.describe()
        jobs = pad_jobs(pads) | (store_jobs(pads, data) if shape.is_of_the_store else {})
        times = measure(location, jobs, interfaces)
    title = f"{store.kind}, {size:,} {shape.unit}: {seconds:.1f} s to make, {store.size_bytes / 1e6:.1f} MB"
    rows = ([name, *(times[interface].get(name, "") for interface in interfaces)] for name in [*jobs, MEMORY])
    print_table(title, ["Median ms", *interfaces], rows)


def main() -> None:
    parser = parser_with_data(__doc__)
    add_backend_option(parser)
    parser.add_argument("--interfaces", nargs="+", default=list(INTERFACES), choices=INTERFACES)
    parser.add_argument("--shapes", nargs="+", default=list(SHAPES), choices=SHAPES)
    parser.add_argument("--largest", action="store_true", help="only each shape's largest size")
    options = parser.parse_args()
    with new_stores(options.backend) as new_store:
        for shape in map(SHAPES.get, options.shapes):
            for size in shape.sizes[-1:] if options.largest else shape.sizes:
                run(shape, size, new_store(), options.data, options.interfaces)


if __name__ == "__main__":
    main()
