"""What the stores on database servers add: tenants side by side, restarts, and URLs with secrets."""

import itertools
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from support.backends import private_server, require, shared_server
from support.databases import SERVERS, StandaloneMongo, free_port
from support.stores import PATIENCE_SECONDS, count, increment, watching, writing

from scratchpad import Scratchpad
from scratchpad.core import health
from scratchpad.errors import InvalidInputError, ScratchpadError, StoreError
from scratchpad.store.tables import CLAIMS, UNDOS, ClaimRow, UndoRow
from scratchpad.transfer.rehearsal import stand_in

SCHEMES = {"postgres": "postgresql", "mongo": "mongodb"}


@pytest.fixture(params=SERVERS)
def backend(request):
    return request.param


@pytest.fixture
def server(backend, pytestconfig):
    return shared_server(pytestconfig, backend)


def only_on(kind):
    return pytest.mark.parametrize("backend", [kind])


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_crowd_waiting_on_one_tenant_does_not_hold_up_another(store, location, opened):
    with ThreadPoolExecutor(30) as pool, writing(opened(location), "busy"):
        crowd = [pool.submit(store.write, "busy", increment) for _ in range(30)]
        store.write("free", increment)
        assert store.read("free", count) == 1
        assert not any(write.done() for write in crowd)
    assert store.read("busy", count) == 31


def test_a_crash_of_the_database_loses_no_acknowledged_write(backend, opened):
    # PostgreSQL is set to acknowledge commits long before it saves them, and MongoDB is asked to by the URL.
    careless = ["--synchronous_commit=off", "--wal_writer_delay=10s"] if backend == "postgres" else []
    careless_url = "?w=1&journal=false&serverSelectionTimeoutMS=500" if backend == "mongo" else ""
    acknowledged, unknown, stop = [], [], threading.Event()

    def append_until_stopped(me):
        for line in (f"{me} {number}" for number in itertools.count()):
            try:
                pads.append("log.md", line)
                acknowledged.append(line)
            except StoreError as error:
                if "Nothing was changed" not in str(error):
                    assert "may or may not have been saved" in str(error)
                    unknown.append(line)
                stop.wait(0.05)
            if stop.is_set():
                return

    with private_server(backend, *careless) as server:
        url = server.new_store() + careless_url
        idle = opened(url)
        with Scratchpad.open(url, project="p") as pads, watching(opened(url)) as wait_for:
            with ThreadPoolExecutor(4) as pool:
                writers = [pool.submit(append_until_stopped, me) for me in range(4)]
                try:
                    eventually(lambda: len(acknowledged) >= 50)
                    server.crash()
                    with pytest.raises(StoreError, match=r"cannot be reached .* then retry"):
                        pads.read("log.md")
                    server.start()
                    before = len(acknowledged)
                    eventually(lambda: len(acknowledged) >= before + 50)
                finally:
                    stop.set()
            for writer in writers:
                writer.result()
            lines = pads.read("log.md").text.splitlines()
            idle.write("after", increment)
            wait_for("after", None)
            idle.write("later", increment)
            wait_for("later")
    assert len(lines) == len(set(lines))
    assert set(lines) - set(unknown) == set(acknowledged)


@only_on("postgres")
def test_postgres_says_when_a_commit_was_not_confirmed(store, server, location):
    server.execute(
        """CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(10); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON scratchpad_ledgers INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION hang_up()""",
        location,
    )
    with pytest.raises(StoreError, match="may or may not have been saved"):
        store.write("t", increment)
    assert store.read("t", count) == 0


@only_on("postgres")
def test_postgres_never_acknowledges_a_write_that_it_refused(store, server, location):
    def swallow_the_failure(tx):
        increment(tx)
        with suppress(Exception):
            count(tx)

    server.execute("ALTER TABLE scratchpad_ledgers ADD CHECK (pads = 0)", location)
    for body in (increment, swallow_the_failure):
        with pytest.raises(StoreError, match=r"refused the call .* Nothing was changed"):
            store.write("t", body)
    assert store.read("t", count) == 0


@only_on("mongo")
def test_mongo_asks_again_for_a_lost_commit_and_says_when_none_was_confirmed(store, server):
    def fail_commits(mode, **how):
        with server.client() as client:
            data = {"failCommands": ["commitTransaction"], **how}
            client.admin.command("configureFailPoint", "failCommand", mode=mode, data=data)

    try:
        fail_commits({"times": 1}, closeConnection=True)
        store.write("t", increment)
        fail_commits(
            "alwaysOn", writeConcernError={"code": 64, "errmsg": "waiting for replication timed out"}
        )
        with pytest.raises(StoreError, match="may or may not have been saved"):
            store.write("t", increment)
    finally:
        fail_commits("off")
    eventually(lambda: store.read("t", count) == 2)


@only_on("mongo")
def test_mongo_keeps_no_piece_of_a_large_row_that_has_gone(store, server, location):
    removals = (
        lambda: store.write("t", lambda tx: tx.put(UNDOS, UndoRow(1, 1, b""))),
        lambda: store.write("t", lambda tx: tx.delete(UNDOS, (1,), stop=2)),
        lambda: store.drop_tenant("t"),
    )
    with server.client() as client:
        pieces = client[location.rpartition("/")[2]].scratchpad_pieces
        for remove in removals:
            store.write("t", lambda tx: tx.put(UNDOS, UndoRow(1, 1, bytes(3 << 20))))
            assert pieces.count_documents({}) == 1
            remove()
            assert pieces.count_documents({}) == 0


def test_a_newer_format_is_refused(store, backend, server, location, opened):
    if backend == "postgres":
        server.execute("UPDATE scratchpad_format SET version = 99", location)
    else:
        with server.client() as client:
            client[location.rpartition("/")[2]].scratchpad_format.update_one({}, {"$set": {"version": 99}})
    with pytest.raises(StoreError, match=r"has format 99.*Upgrade"):
        opened(location)


def test_a_store_of_format_1_is_read_as_it_is_and_migrated_by_the_first_writer(
    backend, server, location, opened
):
    with Scratchpad.open(location, project="p") as pads:
        pads.write("a", "kept")
    if backend == "postgres":
        server.execute("DROP TABLE scratchpad_layouts; UPDATE scratchpad_format SET version = 1", location)
    else:
        with server.client() as client:
            client[location.rpartition("/")[2]].scratchpad_format.update_one({}, {"$set": {"version": 1}})
    with Scratchpad.open(location, project="p", read_only=True) as pads, stand_in(pads.handle) as copy:
        assert pads.read("a").text == Scratchpad(copy).read("a").text == "kept"
        assert not health.check(pads).problems and pads.handle.store.describe().format == 1
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(opened, [location] * 4))
    with Scratchpad.open(location, project="p") as pads:
        pads.write("b", long := "a line\n" * 100_000)
        assert (pads.read("a").text, pads.read("b").text) == ("kept", long)
        assert pads.handle.store.describe().format == 2


def test_everything_made_in_the_database_is_prefixed(store, backend, server, location):
    if backend == "postgres":
        sql = "SELECT relname FROM pg_class WHERE relnamespace = current_schema()::regnamespace"
        names = [name for (name,) in server.execute(sql, location)]
    else:
        with server.client() as client:
            names = client[location.rpartition("/")[2]].list_collection_names()
    assert {name.partition("_")[0] for name in names} == {"scratchpad"}


@only_on("postgres")
def test_postgres_orders_by_code_point_whatever_the_databases_collation(server, opened):
    server.execute("CREATE DATABASE english TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")
    store = opened(server.url.removesuffix("postgres") + "english")
    store.write("t", lambda tx: tx.put(CLAIMS, *(ClaimRow("p", path, "", 0, 0) for path in "aB_é~")))
    assert [row.path for row in store.read("t", lambda tx: tx.scan(CLAIMS))] == sorted("aB_é~")


@only_on("postgres")
def test_a_postgres_database_that_cannot_hold_every_script_is_refused(server, opened):
    server.execute("CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'")
    with pytest.raises(StoreError, match=r"LATIN1.*createdb"):
        opened(server.url.removesuffix("postgres") + "latin")


def test_a_standalone_mongo_is_refused_with_the_steps_to_convert_it(opened):
    require("mongo")
    with StandaloneMongo() as server, pytest.raises(StoreError, match=r"--replSet rs0.*rs\.initiate"):
        opened(server.new_store())


@pytest.mark.parametrize(
    "password", ["sesame", "ses@sesame", "sesame/ses", "sesame?ses", "sesame%zz", "a:sesame"]
)
def test_no_error_shows_the_password(backend, server, opened, password, caplog):
    caplog.set_level("INFO")
    options = "?serverSelectionTimeoutMS=100" if backend == "mongo" else f"?sslpassword={password}"
    for port in (server.port, free_port()):
        with pytest.raises(ScratchpadError) as caught:
            opened(f"{SCHEMES[backend]}://stranger:{password}@127.0.0.1:{port}/db{options}")
        assert "sesame" not in "".join(traceback.format_exception(caught.value)) + caplog.text


@only_on("postgres")
def test_a_description_leaves_out_the_password(server, location, opened):
    store = opened(location.replace("postgres@", "postgres:sesame@") + "&password=sesame")
    assert store.describe().location == server.url


@only_on("mongo")
def test_a_missing_tls_file_is_a_clear_error(location, opened):
    with pytest.raises(InvalidInputError, match="TLS file that the URL names"):
        opened(f"{location}?tlsCAFile=absent.pem")


def test_a_missing_driver_names_the_extra(backend, opened, monkeypatch):
    for name in [name for name in sys.modules if name.startswith(f"scratchpad.store.{backend}")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, SERVERS[backend].driver, None)
    with pytest.raises(StoreError, match=f"`{backend}` extra"):
        opened(f"{SCHEMES[backend]}://127.0.0.1:{free_port()}/db")


def test_an_unknown_kind_of_url_is_refused_without_showing_it(opened):
    with pytest.raises(InvalidInputError, match=r"^mysql:// is not a kind") as caught:
        opened("mysql://user:sesame@127.0.0.1/db")
    assert "sesame" not in str(caught.value)
