"""Migrations reach the schema, and leave all of their work or none."""

import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import stand_ins

from fusiform.errors import StoreError
from fusiform.memory.store import Store, database, migrations

LATEST = max(migrations.MIGRATIONS)
OPEN_AND_DIE = """
import os, signal, sys
from fusiform.memory.store import Store, migrations

def doomed(database, migrate=migrations.MIGRATIONS[2]):
    database.execute("PRAGMA cache_size = 1")  # Half-done work then reaches the file.
    database._connection.set_trace_callback(
        lambda sql: sys.argv[2] in sql and os.kill(os.getpid(), signal.SIGKILL)
    )
    migrate(database)

migrations.MIGRATIONS[2] = doomed
Store(sys.argv[1], create=False)
"""


def query(path, sql):
    with closing(sqlite3.connect(path)) as file:
        return file.execute(sql).fetchall()


def schema(path):
    """Without comments, quotes or spaces."""
    rows = query(path, "SELECT name, sql FROM sqlite_schema WHERE sql NOTNULL")
    return {name: re.sub(r'--.*|"|\s', "", sql) for name, sql in rows}


def count_faces(path):
    with closing(Store(path, create=False)) as store, store.transaction(write=False):
        return store.listings.totals().faces


@pytest.fixture
def first_release(format1, tmp_path):
    with closing(sqlite3.connect(tmp_path / "first.db")) as file:
        file.executescript((format1 / "release-0.1.0.sql").read_text())
    return tmp_path / "first.db"


def test_migrations_are_numbered_without_gaps():
    assert list(migrations.MIGRATIONS) == list(range(2, LATEST + 1))


def test_migrated_and_new_files_have_one_schema(old_file, first_release, tmp_path):
    for path in (tmp_path / "new.db", old_file, first_release):
        Store(path, create=True).close()
        assert query(path, "PRAGMA user_version") == [(LATEST,)]
        assert schema(path) == schema(tmp_path / "new.db")


def test_a_memory_from_the_first_release_opens_whole(open_memory, first_release):
    memory = open_memory(first_release.name)
    assert [(one.person, one.faces) for one in memory.people()] == [
        ("Ada", 1),
        ("stranger-1", 1),
        ("stranger-2", 1),
    ]
    assert memory.identify(stand_ins.picture((1, 5)))[0].person == "Ada"
    assert memory.undo() == "reject 2" and memory.people()[0].faces == 2


@pytest.mark.parametrize("statement", ["UPDATE history", "PRAGMA user_version =", "COMMIT"])
def test_a_killed_migration_leaves_the_old_file(old_file, statement):
    before = old_file.read_bytes()
    process = subprocess.run([sys.executable, "-c", OPEN_AND_DIE, old_file, statement])
    assert process.returncode == -signal.SIGKILL
    assert old_file.read_bytes() != before

    assert query(old_file, "PRAGMA user_version") == [(1,)]  # Reading plays the journal back.
    assert old_file.read_bytes() == before
    assert count_faces(old_file) == 21


def test_the_next_open_recovers_from_a_killed_migration_by_itself(old_file):
    subprocess.run([sys.executable, "-c", OPEN_AND_DIE, old_file, "COMMIT"])
    assert old_file.with_name("old.db-journal").exists()
    assert count_faces(old_file) == 21
    assert query(old_file, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize(
    ("sql", "reason"), [("DROP TABLE absent", "no such table"), ("DELETE FROM people", "damaged")]
)
def test_a_failed_migration_takes_back_the_earlier_ones(old_file, monkeypatch, sql, reason):
    before = old_file.read_bytes()
    monkeypatch.setitem(migrations.MIGRATIONS, LATEST + 1, lambda file: file.execute(sql))
    with pytest.raises(StoreError, match=reason):
        Store(old_file, create=False)
    assert old_file.read_bytes() == before


def test_an_old_file_that_cannot_be_written_is_still_read(old_file, monkeypatch):
    before, connect = old_file.read_bytes(), sqlite3.connect

    def read_only(path, **options):  # Permissions would not stop root.
        return connect(f"file:{path}?mode=ro" if path == old_file else path, uri=True, **options)

    monkeypatch.setattr(database.sqlite3, "connect", read_only)
    assert count_faces(old_file) == 21
    with (
        closing(Store(old_file, create=False)) as store,
        pytest.raises(StoreError, match="readonly"),
        store.transaction(write=True),
    ):
        pass
    assert old_file.read_bytes() == before


def test_a_file_that_a_newer_release_migrates_while_it_is_open_is_refused(memory, tmp_path):
    query(tmp_path / "memory.db", f"PRAGMA user_version = {LATEST + 1}")
    with pytest.raises(StoreError, match=f"moved to format {LATEST + 1}"):
        memory.people()
