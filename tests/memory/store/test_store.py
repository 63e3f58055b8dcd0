"""The file: privacy, erasure, refusals, and what survives a crash."""

import multiprocessing
import os
import random
import signal
import sqlite3
import time
from collections import Counter, defaultdict
from contextlib import closing

import numpy as np
import pytest
import stand_ins
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from kills import RandomMoment
from stand_ins import picture, signature, write

import fusiform
from fusiform.errors import RequestError, StoreError

pytestmark = pytest.mark.usefixtures("stand_in_finder")


def assert_consistent(memory):
    """Everything derived agrees with everything said and seen."""
    database = memory._store._database
    assert database.column("PRAGMA integrity_check") == ["ok"]
    assert database.column("PRAGMA foreign_key_check") == []
    assert not database.column(
        "SELECT face FROM confirmations l JOIN assignments p USING (face) "
        "WHERE l.person IS NOT p.person"
    )
    assert not database.column("SELECT face FROM rejections JOIN assignments USING (face, person)")
    assert not database.column(
        "SELECT face FROM assignments WHERE person NOT IN (SELECT id FROM people) "
        "AND person NOTNULL"
    )
    assert set(database.column("SELECT id FROM people")) == set(
        database.column("SELECT id FROM prototypes")
    )
    for table, members in [
        ("prototypes", "SELECT person, vector FROM confirmations JOIN signatures USING (face)"),
        (
            "stranger_groups",
            "SELECT stranger_group, vector FROM assignments JOIN signatures USING (face) "
            "WHERE person IS NULL",
        ),
    ]:
        vectors = defaultdict(Counter)
        for owner, vector in database.execute(members):
            vectors[owner][vector] += 1
        stored = dict(database.execute(f"SELECT id, total FROM {table}"))
        assert stored.keys() == vectors.keys()
        for owner, copies in vectors.items():
            rows = np.frombuffer(b"".join(copies), "<f4").reshape(len(copies), -1)
            total, counts = np.frombuffer(stored[owner], "<f4"), np.array(list(copies.values()))
            if table == "stranger_groups":  # There a copy of a face need not count again.
                counts = np.linalg.lstsq(rows.T, total)[0].round().clip(1, counts)
            np.testing.assert_allclose(total, counts @ rows, atol=1e-4)


def test_the_file_is_private_and_alone(memory, collection, tmp_path):
    memory.scan(collection)
    assert [path.name for path in tmp_path.glob("memory*")] == ["memory.db"]
    assert (tmp_path / "memory.db").stat().st_mode & 0o777 == 0o600


def test_forget_leaves_no_byte_and_a_rescan_brings_nothing_back(memory, tmp_path):
    folder = tmp_path / "photos"
    write(folder / "Wilhelmina Q" / "1.png", (1, 0))
    write(folder / "Wilhelmina Q" / "empty.png")
    write(folder / "bob and her.png", (2, 0), (1, 1))
    write(folder / "party.png", (2, 1), (1, 2))
    memory.enroll("Formerly Mina", folder / "Wilhelmina Q" / "1.png")
    memory.name("Formerly Mina", "Wilhelmina Q")
    memory.scan([folder, *(picture((person, 0)) for person in range(3, 40))])
    memory.sleep()
    theirs = "SELECT jpeg FROM thumbnails JOIN assignments USING (face) WHERE person NOTNULL"
    thumbnails = memory._store._database.column(theirs)
    secrets = [*thumbnails]
    secrets += [signature(1, shot).tobytes()[:64] for shot in range(3)]
    secrets += [b"Wilhelmina", b"wilhelmina", b"Formerly Mina"]
    secrets += [
        blob[:64]
        for blob in memory._store._database.execute(
            "SELECT total, weights FROM prototypes"
        ).fetchone()
    ]
    assert all(secret in (tmp_path / "memory.db").read_bytes() for secret in secrets)

    assert memory.forget("wilhelmina q") == 3
    for _ in range(2):
        content = b"".join(path.read_bytes() for path in tmp_path.glob("memory*"))
        assert [secret for secret in secrets if secret in content] == []
        assert not set(thumbnails) & set(
            memory._store._database.column("SELECT jpeg FROM thumbnails")
        )
        assert [len(faces) for faces in memory.scan(folder)] == [0, 0, 1, 1]
    assert [faces.photo for faces in memory.photos_of("stranger-1")] == [
        str(folder / name) for name in ("bob and her.png", "party.png")
    ]
    with pytest.raises(RequestError, match="nothing to undo"):
        memory.undo()
    assert_consistent(memory)


def test_the_byte_that_sqlite_writes_to_a_new_file_on_fat_is_no_obstacle(open_memory, tmp_path):
    (tmp_path / "fat.db").write_bytes(b"S")
    (tmp_path / "notes").write_bytes(b"x")
    assert open_memory("fat.db").people() == []
    with pytest.raises(StoreError, match="not a fusiform"):
        open_memory("notes")


def test_foreign_damaged_and_newer_files_are_refused_and_left_alone(
    memory, open_memory, collection, tmp_path
):
    memory.scan(collection)
    content = (tmp_path / "memory.db").read_bytes()
    (tmp_path / "cut").write_bytes(content[:20_000])
    (tmp_path / "newer").write_bytes(content[:60] + (9).to_bytes(4) + content[64:])
    (tmp_path / "text").write_text("not a database at all, but someone's notes" * 9)
    with closing(sqlite3.connect(tmp_path / "foreign")) as foreign:
        foreign.execute("CREATE TABLE theirs (x)")
    reasons = {
        "cut": "malformed",
        "newer": "format 9",
        "text": "not a fusiform",
        "foreign": "not a fusiform",
    }
    for name, reason in reasons.items():
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=f"{name}.*{reason}"):
            open_memory(name)
        assert (tmp_path / name).read_bytes() == before


def test_a_full_disk_loses_nothing_committed(memory, collection):
    memory.scan(collection)
    before = memory.people()
    memory._store._database.execute(
        f"PRAGMA max_page_count = {memory._store._database.value('PRAGMA page_count')}"
    )
    crowd = [picture((person, 3)) for person in range(30)]
    with pytest.raises(StoreError, match="disk is full"):
        memory.scan(crowd)
    assert memory.people() == before
    memory._store._database.execute("PRAGMA max_page_count = 100000")
    assert len(memory.scan(crowd)) == 30
    assert_consistent(memory)


def start_scan(path, photos):
    context = multiprocessing.get_context("spawn")
    saved = context.RawValue("i", 0)
    process = context.Process(target=stand_ins.scan_in_small_batches, args=(path, photos, saved))
    process.start()
    return process, saved


@pytest.fixture
def crowd(tmp_path):
    return [write(tmp_path / "crowd" / f"{n}.png", (n % 20, n // 20)) for n in range(400)]


def test_a_killed_scan_keeps_what_it_reported_and_resumes(open_memory, crowd, tmp_path):
    process, saved = start_scan(tmp_path / "memory.db", crowd)
    while saved.value < 30 and process.is_alive():
        time.sleep(0.001)
    os.kill(process.pid, signal.SIGKILL)
    process.join()
    memory = open_memory()
    assert 30 <= saved.value <= sum(person.faces for person in memory.people())
    assert_consistent(memory)
    memory.scan(crowd)
    assert [person.faces for person in memory.people()] == [20] * 20


def test_two_processes_scan_the_same_photos_into_a_new_file(open_memory, crowd, tmp_path):
    scans = [start_scan(tmp_path / "memory.db", photos) for photos in (crowd, crowd[::-1])]
    for process, _ in scans:
        process.join()
        assert process.exitcode == 0
    assert [person.faces for person in open_memory().people()] == [20] * 20
    assert_consistent(open_memory())


faces = st.tuples(st.integers(0, 3), st.integers(0, 2))
names, ids = st.sampled_from(["Ada", "Bob", "ada"]), st.integers(1, 8)
anyone = names | ids | ids.map("stranger-{}".format)
files = st.tuples(st.integers(0, 4), st.lists(faces, min_size=1, max_size=3))
operations = st.one_of(
    st.tuples(st.just("scan"), files),
    st.tuples(st.just("enroll"), names, files),
    st.tuples(st.just("name"), anyone, names),
    st.tuples(st.just("name"), st.lists(anyone, max_size=3), names),
    st.tuples(st.just("reject"), ids),
    st.tuples(st.just("reject"), ids, ids),
    st.tuples(st.just("answer"), names, st.lists(ids, max_size=2), st.lists(ids, max_size=2)),
    st.tuples(st.just("dismiss"), ids),
    st.tuples(st.just("forget"), anyone),
    st.tuples(st.sampled_from(["undo", "undo", "redo", "sleep"])),
)


def perform(memory, verb, *arguments):
    """Returns whether the memory accepted it."""
    if verb in ("scan", "enroll"):
        number, shown = arguments[-1]
        arguments = *arguments[:-1], write(memory._store.path.parent / f"{number}.png", *shown)
    try:
        if verb == "answer":
            memory.answer(arguments[0], yes=arguments[1], no=arguments[2])
        else:
            getattr(memory, verb)(*arguments)
    except (RequestError, fusiform.PhotoError):
        return False
    return True


def hasty(path):
    memory = fusiform.Memory(path, encoder=stand_ins.Encoder(), jobs=1)
    memory._store._database.execute("PRAGMA synchronous = OFF")
    return memory


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(operations, min_size=8, max_size=25))
def test_any_sequence_of_operations_stays_consistent(tmp_path_factory, sequence):
    with hasty(tmp_path_factory.mktemp("sequence") / "memory.db") as memory:
        for verb, *arguments in sequence:
            said = memory._store._database.execute("SELECT * FROM confirmations").fetchall()
            if not perform(memory, verb, *arguments) or verb in ("scan", "sleep"):
                assert (
                    memory._store._database.execute("SELECT * FROM confirmations").fetchall()
                    == said
                )
            assert_consistent(memory)


def contents(memory):
    tables = (
        "faces",
        "people",
        "confirmations",
        "rejections",
        "separations",
        "assignments",
        "history",
    )
    return [
        memory._store._database.execute(f"SELECT * FROM {table}").fetchall() for table in tables
    ]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(operations, st.integers(0, 10**6)), min_size=6, max_size=12))
def test_a_kill_at_any_statement_leaves_all_of_an_operation_or_none(tmp_path_factory, sequence):
    """A kill leaves just what is on disk at that moment, so the sequence goes on from a copy."""
    path = tmp_path_factory.mktemp("kills") / "memory.db"
    with hasty(path) as memory:
        perform(memory, "scan", (0, [(0, 0), (1, 0), (2, 0)]))
        perform(memory, "enroll", "Ada", (1, [(0, 1)]))
    for operation, when in sequence:
        with hasty(path) as memory:
            before, moment = contents(memory), RandomMoment(path, random.Random(when))
            # A tiny cache makes half-done work reach the file.
            memory._store._database.execute("PRAGMA cache_size = 1")
            memory._store._database.execute("PRAGMA cache_spill = 1")
            connection = memory._store._database._connection
            connection.set_trace_callback(moment.consider)
            perform(memory, *operation)
            connection.set_trace_callback(None)
            after = contents(memory)
        moment.consider()
        moment.restore()
        with hasty(path) as memory:
            assert contents(memory) in (before, after)
            assert_consistent(memory)
