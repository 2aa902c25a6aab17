"""Run the official MCP conformance suite against `scratchpad serve --http`, in both protocol eras.

    npm install --prefix DIR @modelcontextprotocol/conformance@0.2.0-alpha.12
    PATH=DIR/node_modules/.bin:$PATH python checks/conformance.py

It needs Node 22 or later. conformance_baseline/ lists what is expected to fail, and why. Any other failure
fails the check, and so does a listed scenario that passes.
"""

import shutil
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.http_servers import http_server

BASELINES = sorted(Path(__file__).with_name("conformance_baseline").glob("*.yml"))


def passes(suite, url, baseline):
    options = ["--spec-version", baseline.stem, "--suite", "all", "--expected-failures", baseline]
    done = subprocess.run([suite, "server", "--url", url, *options], capture_output=True, encoding="utf-8")
    _, found, summary = done.stdout.partition("=== SUMMARY ===")
    print(f"{baseline.stem}: {'FAILED' if done.returncode else 'passed'}{summary if found else done.stderr}")
    return not done.returncode


def main():
    if not (suite := shutil.which("conformance")):
        sys.exit(f"The conformance suite is not on PATH.\n\n{__doc__}")
    # The suite cannot send a key.
    with http_server(None, "--no-auth", "--toolsets", "all") as server:
        results = [passes(suite, server.url, baseline) for baseline in BASELINES]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
