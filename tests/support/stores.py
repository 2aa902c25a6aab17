"""Small moves on a bare store, and crowds of threads and processes to make them."""

import queue
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from scratchpad.store.tables import LEDGERS, LedgerRow

PATIENCE_SECONDS = 60


def count(tx):
    row = tx.get(LEDGERS, "")
    return row.pads if row else 0


def increment(tx):
    tx.put(LEDGERS, LedgerRow("", pads=count(tx) + 1))


@contextmanager
def writing(store, tenant):
    """Hold a write open in another thread. It increments, and commits when the block ends."""
    entered, finish = threading.Event(), threading.Event()

    def body(tx):
        assert not entered.is_set(), "another writer cut this one short"
        increment(tx)
        count(tx)
        entered.set()
        assert finish.wait(PATIENCE_SECONDS)

    with ThreadPoolExecutor(1) as pool:
        write = pool.submit(store.write, tenant, body)
        try:
            assert entered.wait(PATIENCE_SECONDS)
            yield
        finally:
            finish.set()
            write.result()


@contextmanager
def watching(store):
    """Yields a function that waits until the watch names one of its arguments."""
    stop, named = threading.Event(), queue.Queue()

    def follow():
        for tenant in store.watch(stop):
            named.put(tenant)

    def wait_for(*tenants):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while named.get(timeout=max(0, deadline - time.monotonic())) not in tenants:
            pass

    with ThreadPoolExecutor(1) as pool:
        watch = pool.submit(follow)
        try:
            assert named.get(timeout=PATIENCE_SECONDS) is None
            yield wait_for
        finally:
            stop.set()
            watch.result(PATIENCE_SECONDS)


@contextmanager
def python(code, *arguments):
    """A Python process with text pipes, killed if it outlives the block."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def run_together(processes, set_up, code, *arguments):
    """Run `code` in several processes at the same moment, with `me` as each one's number. Their outputs."""
    script = f"import sys\nme = int(sys.argv.pop())\n{set_up}\nprint(flush=True)\ninput()\n{code}"
    with ExitStack() as stack:
        crowd = [stack.enter_context(python(script, *arguments, me)) for me in range(processes)]
        for process in crowd:
            process.stdout.readline()
        for process in crowd:
            print(file=process.stdin, flush=True)
        outputs = [process.communicate(timeout=3 * PATIENCE_SECONDS)[0] for process in crowd]
        assert [process.returncode for process in crowd] == [0] * processes
        return outputs
