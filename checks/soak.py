"""Work many servers hard on one store while things break, then check that nothing was lost.

    python checks/soak.py [--minutes 10] [--backend sqlite|postgres|mongo] [--plant FAULT]

It makes its own store and database server, and needs Linux. See docs/testing.md.
"""

import argparse
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from soaking import planting, trial, verdict
from support.databases import SERVERS

from scratchpad import Scratchpad


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--backend", choices=["sqlite", *SERVERS], default="sqlite")
    parser.add_argument("--servers", type=int, default=8, help="how many server processes work at once")
    parser.add_argument("--seed", type=int, default=0, help="for the choice of calls and mishaps")
    parser.add_argument("--plant", choices=planting.FAULTS, help="damage the store before it is checked")
    options = parser.parse_args()
    if options.backend in SERVERS and (reason := SERVERS[options.backend].missing()):
        parser.error(f"cannot use {options.backend}, because {reason}")
    if options.servers < 2:
        parser.error("--servers must be 2 or more")
    return options


def report(record):
    outcomes = Counter((call.kind, call.outcome) for call in record.calls)
    print(f"{'':8}{'acknowledged':>14}{'refused':>10}{'unknown':>10}")
    for kind in sorted({kind for kind, _ in outcomes}):
        done, refused, unknown = (outcomes[kind, name] for name in ("acknowledged", "refused", "unknown"))
        print(f"{kind:8}{done:14,}{refused:10,}{unknown:10,}")
    print("Mishaps:", ", ".join(f"{name} {number:,}" for name, number in sorted(record.mishaps.items())))
    for name, peak in record.peaks.items():
        print(f"Peak {name}: {peak:,.0f} (bound {trial.BOUNDS[name]:,})")


def main():
    options = parse_options()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="scratchpad-soak-")))
        database = stack.enter_context(SERVERS[options.backend]()) if options.backend in SERVERS else None
        location = database.new_store() if database else str(folder / "store.db")
        record = trial.run(location, folder, options.minutes * 60, options.servers, options.seed, database)
        report(record)
        with Scratchpad.open(location, project=trial.PROJECT) as pads:
            if options.plant:
                planting.FAULTS[options.plant](pads, record.calls)
            problems = [*record.problems, *trial.untried(record), *verdict.problems(pads, record)]
    for problem in problems[:20]:
        print(problem)
    print(f"FAILED: {len(problems):,} problems" if problems else "Passed")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
