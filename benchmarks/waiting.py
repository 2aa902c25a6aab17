"""How soon a waiting agent hears of another process's write, and what idle waiters cost."""

import argparse
import random
import statistics
import time

import psutil
from harness import SCRATCHPAD, StdioClient, add_backend_option, median_ms, new_stores, print_table

from scratchpad import Scratchpad

WAITERS = 200
IDLE_SECONDS = 5


def start_waiting(client: StdioClient, **arguments: str) -> None:
    client.start("tools/call", name="pad_changes", arguments={**arguments, "wait_seconds": 600})


def wake_ms(client: StdioClient, writer: Scratchpad, number: int) -> float:
    """From the start of the write to the waiter's answer."""
    start_waiting(client, path="news", cursor=writer.feed.cursor_now())
    time.sleep(random.uniform(0.03, 0.06))  # Out of step with any polling.
    started = time.perf_counter()
    writer.append("news", f"item {number}")
    if f"item {number}\n" not in client.reply()["content"][0]["text"]:
        raise RuntimeError("The waiter missed the write.")
    return (time.perf_counter() - started) * 1000


def append_ms(client: StdioClient) -> float:
    def sample() -> float:
        client.call("pad_append", path="notes", content="A line.")
        return client.elapsed_ms

    return median_ms(sample, most=300)


def measure(client: StdioClient, writer: Scratchpad, control: StdioClient) -> list[object]:
    """`control` is a server on a store of its own, with no waiters."""
    wake = statistics.median(wake_ms(client, writer, number) for number in range(40))
    for number in range(WAITERS):
        start_waiting(client, path=f"quiet/{number}")
    time.sleep(3)
    idle = psutil.Process(client.process.pid).cpu_percent(IDLE_SECONDS)
    rounds = [(append_ms(control), append_ms(client)) for _ in range(7)]
    return [wake, f"{idle:.1f}%", *map(statistics.median, zip(*rounds, strict=True))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_backend_option(parser)
    backend = parser.parse_args().backend
    with new_stores(backend) as new_store:
        store = new_store()
        command = [*SCRATCHPAD, "serve", "--project", "bench", "--db-path"]
        with (
            Scratchpad.open(store, project="bench") as writer,
            StdioClient([*command, store]) as client,
            StdioClient([*command, new_store()]) as control,
        ):
            row = [backend, *measure(client, writer, control)]
    header = ["", "Wake (ms)", f"CPU of {WAITERS} idle waiters", "Append (ms)", "Append beside them (ms)"]
    print_table("Waiting", header, [row])


if __name__ == "__main__":
    main()
