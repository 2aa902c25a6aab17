"""Timing a job through each way into a store."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
from harness import SCRATCHPAD, StdioClient, elapsed_ms, median_ms
from jobs import PROJECT, Job, Jobs

Timer = Callable[[Job], float]

MEMORY = "memory after all that (MB)"
_SERVERS = {"serve --project": "MCP", "serve --http": "HTTP", "web --port": "Viewer"}


def _settings(location: str) -> dict[str, str]:
    name = "SCRATCHPAD_DATABASE_URL" if "://" in location else "SCRATCHPAD_DB_PATH"
    return {name: location, "SCRATCHPAD_RATE_LIMIT": "0"}


@contextmanager
def _serving(location: str, *command: str) -> Iterator[str]:
    """The address that the command prints first."""
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    environment = os.environ | _settings(location)
    with subprocess.Popen([*SCRATCHPAD, *command, "--port", "0"], env=environment, **output) as process:
        try:
            yield next(word for line in process.stdout for word in line.split() if word.startswith("http"))
        finally:
            process.terminate()


def _exchange(connection: HTTPConnection, route: str, headers: dict[str, str], body: bytes | None) -> bytes:
    connection.request("POST" if body else "GET", route, body, headers | {"Content-Type": "application/json"})
    with connection.getresponse() as response:
        answer = response.read()
    if response.status != 200:
        raise RuntimeError(f"{route}: {response.status} {answer[:300]}")
    return answer


@contextmanager
def python(location: str) -> Iterator[Timer]:
    yield lambda job: elapsed_ms(job.api)


@contextmanager
def stdio(location: str) -> Iterator[Timer]:
    with StdioClient([*SCRATCHPAD, "serve", "--project", PROJECT], **_settings(location)) as client:

        def time(job: Job) -> float:
            client.call(job.tool[0], **job.tool[1])
            return client.elapsed_ms

        yield time


@contextmanager
def http(location: str) -> Iterator[Timer]:
    def time(job: Job) -> float:
        tool, arguments = job.tool
        version = "2026-07-28"
        headers = {"MCP-Protocol-Version": version, "Mcp-Method": "tools/call", "Mcp-Name": tool}
        headers |= {"Accept": "application/json", "X-Project": PROJECT}
        meta = {"protocolVersion": version, "clientCapabilities": {}}
        envelope = {f"io.modelcontextprotocol/{name}": value for name, value in meta.items()}
        params = {"name": tool, "arguments": arguments, "_meta": envelope}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).encode()
        answers = []
        took_ms = elapsed_ms(lambda: answers.append(_exchange(connection, "/mcp", headers, body)))
        if json.loads(answers[0])["result"].get("isError"):
            raise RuntimeError(answers[0])
        return took_ms

    with (
        _serving(location, "serve", "--http", "--no-auth") as url,
        closing(HTTPConnection(urlsplit(url).netloc)) as connection,
    ):
        yield time


@contextmanager
def cli(location: str) -> Iterator[Timer]:
    def run(job: Job) -> None:
        command, environment = [*SCRATCHPAD, *job.cli, "--project", PROJECT], os.environ | _settings(location)
        done = subprocess.run(command, input=job.stdin.encode(), env=environment, capture_output=True)
        if done.returncode > (job.cli[0] == "search"):  # A search that finds nothing exits with 1.
            raise RuntimeError(done.stderr.decode())

    yield lambda job: elapsed_ms(lambda: run(job))


@contextmanager
def signed_in_viewer(location: str) -> Iterator[tuple[str, Callable[..., float]]]:
    """Its address with the token, and what times a route, given a form if it takes one."""

    def time(route: str, form: dict[str, object] | None = None) -> float:
        body = form and json.dumps({name: str(value) for name, value in form.items()}).encode()
        connection.close()  # The viewer ends a connection that has been idle.
        connection.connect()
        return elapsed_ms(lambda: _exchange(connection, route, {"Cookie": cookie}, body))

    with _serving(location, "web") as url, closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("GET", f"/?{urlsplit(url).query}")
        with connection.getresponse() as response:
            cookie = response.getheader("Set-Cookie").partition(";")[0]
        yield url, time


@contextmanager
def viewer(location: str) -> Iterator[Timer]:
    with signed_in_viewer(location) as (_, time):
        yield lambda job: time(job.route, job.form)


INTERFACES = {"Python": python, "MCP": stdio, "HTTP": http, "CLI": cli, "Viewer": viewer}


def measure(location: str, jobs: Jobs, interfaces: Sequence[str]) -> dict[str, dict[str, float]]:
    """By interface and job, the median time. A job that an interface lacks is left out."""

    def sample(timer: Timer, prepare: Callable[[], Job]) -> float:
        return timer(prepare())

    times: dict[str, dict[str, float]] = {interface: {} for interface in interfaces}
    with ExitStack() as stack:
        timers = {interface: stack.enter_context(INTERFACES[interface](location)) for interface in interfaces}
        for name, prepare in jobs.items():
            job = prepare()
            for interface, timer in timers.items():
                if {"CLI": job.cli, "Viewer": job.route}.get(interface, True):
                    times[interface][name] = median_ms(partial(sample, timer, prepare), most=30, seconds=0.2)
        for child in psutil.Process().children():
            for interface in times.keys() & {_SERVERS.get(" ".join(child.cmdline()[2:4]))}:
                times[interface][MEMORY] = child.memory_info().rss / 1e6
    return times
