"""Making a new memory file, and bringing an older one to the format of `schema.sql`.

To change the format, edit `schema.sql`, write a function that turns the previous format into it,
and give that the next number in `MIGRATIONS`. A released migration never changes, so it uses
nothing from the rest of the store. A test checks that migrated and new files have one schema.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files

from fusiform.errors import StoreError
from fusiform.io.model_migration import ratio_terms
from fusiform.memory.store.database import PLACEHOLDER, Database, UnwritableError

APPLICATION_ID = int.from_bytes(b"Fusi")


def _rename_tables_and_add_heads(database: Database) -> None:
    # Format 1 gained `heads` only with its first fit.
    database.execute_script("""
        CREATE TABLE IF NOT EXISTS heads (
            id INTEGER PRIMARY KEY,
            face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
            model TEXT NOT NULL,
            evidence BLOB NOT NULL,
            UNIQUE (face, model)
        );
        ALTER TABLE labels RENAME TO confirmations;
        ALTER TABLE strangers RENAME TO stranger_groups;
        ALTER TABLE placements RENAME TO assignments;
        ALTER TABLE assignments RENAME COLUMN stranger TO stranger_group;
        ALTER TABLE photos RENAME COLUMN searched_from TO min_face;
        DROP INDEX labels_by_person;
        DROP INDEX placements_by_person;
        CREATE INDEX confirmations_by_person ON confirmations (person);
        CREATE INDEX assignments_by_person ON assignments (person, stranger_group);
    """)
    actions = {"add": "added", "remove": "removed", "seat": "moved", "meet": "created"}
    kinds = {
        "people": ["name"],
        "labels": ["confirmation"],
        "rejections": ["rejection"],
        "separations": ["separation"],
    }
    for step, changes in database.rows("SELECT id, changes FROM history"):
        renamed = [
            [actions[action], *kinds.get(table, []), *row]
            for action, table, row in json.loads(changes)
        ]
        database.execute("UPDATE history SET changes = ? WHERE id = ?", json.dumps(renamed), step)


def _add_finders_qualities_and_landmarks(database: Database) -> None:
    database.execute_script("""
        ALTER TABLE photos ADD COLUMN finder TEXT;
        ALTER TABLE faces ADD COLUMN quality REAL NOT NULL DEFAULT 0;
        ALTER TABLE faces ADD COLUMN landmarks BLOB;
        UPDATE photos
        SET finder = (SELECT json_extract(value, '$') FROM settings WHERE name = 'finder')
        WHERE min_face NOTNULL;
        UPDATE faces SET quality = score * min(width / 48, 1);
    """)


def _add_dismissals_redo_and_pixel_digests(database: Database) -> None:
    database.execute_script("""
        ALTER TABLE photos ADD COLUMN pixel_digest BLOB;
        ALTER TABLE photos ADD COLUMN miniature BLOB;
        CREATE INDEX photos_by_pixels ON photos (pixel_digest);
        CREATE TABLE dismissals (face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE);
        ALTER TABLE history ADD COLUMN is_undone INTEGER NOT NULL DEFAULT 0;
        CREATE TABLE snapshots (
            step INTEGER PRIMARY KEY REFERENCES history ON DELETE CASCADE,
            content BLOB NOT NULL
        );
    """)


def _add_looks_and_the_calibration(database: Database) -> None:
    database.execute_script("""
        ALTER TABLE stranger_groups ADD COLUMN support REAL NOT NULL DEFAULT 0;
        UPDATE stranger_groups SET support = size;
        ALTER TABLE stranger_groups DROP COLUMN size;
        CREATE TABLE looks (
            id INTEGER PRIMARY KEY,
            person INTEGER NOT NULL,
            support REAL NOT NULL,
            total BLOB NOT NULL
        );
        CREATE INDEX looks_by_person ON looks (person);
        INSERT INTO looks (person, support, total) SELECT id, size, total FROM prototypes;
        CREATE TABLE exemplars (face INTEGER PRIMARY KEY, person INTEGER NOT NULL);
        CREATE INDEX exemplars_by_person ON exemplars (person);
        DELETE FROM settings WHERE name IN ('shift', 'shift measured at');
    """)
    for text in database.column("SELECT value FROM settings WHERE name = 'encoder'"):
        encoder = json.loads(text)
        settings = {"calibration": ratio_terms(encoder.pop("likeness")), "encoder": encoder}
        rows = ((name, json.dumps(value)) for name, value in settings.items())
        database.execute_many("REPLACE INTO settings VALUES (?, ?)", rows)


def _add_dates_and_what_sleep_has_settled(database: Database) -> None:
    database.execute_script("""
        ALTER TABLE photos ADD COLUMN taken TEXT;
        ALTER TABLE photos ADD COLUMN is_date_read INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX photos_by_date ON photos (taken);
        ALTER TABLE assignments ADD COLUMN membership REAL NOT NULL DEFAULT 1;
        ALTER TABLE assignments ADD COLUMN is_settled INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX unsettled_assignments ON assignments (face) WHERE NOT is_settled;
        ALTER TABLE stranger_groups ADD COLUMN is_settled INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE looks ADD COLUMN is_settled INTEGER NOT NULL DEFAULT 0;
    """)


def _add_moments(database: Database) -> None:
    for table in "faces", "forgotten":
        for column in "start_time REAL", "end_time REAL", "time REAL", "page INTEGER":
            database.execute(f"ALTER TABLE {table} ADD COLUMN {column}")


MIGRATIONS: dict[int, Callable[[Database], None]] = {
    2: _rename_tables_and_add_heads,
    3: _add_finders_qualities_and_landmarks,
    4: _add_dismissals_redo_and_pixel_digests,
    5: _add_looks_and_the_calibration,
    6: _add_dates_and_what_sleep_has_settled,
    7: _add_moments,
}
"""Each format's number, and what makes it from the one before."""


def bring_up_to_date(database: Database) -> None:
    """Give an empty file the schema, or run the migrations that an older one lacks.

    All of them are one transaction, so a kill leaves the file as it was. An older file that cannot
    be written is migrated in RAM, so that it can still be read.

    Parameters
    ----------
    database
        A connection that has not been used yet.

    Raises
    ------
    StoreError
        If the file is damaged, not a memory, or from a newer release. It is then left alone.
    """
    latest = max(MIGRATIONS)
    with database.transaction(write=False):
        version = _version(database)
    # Under the default, a power cut can bring the journal back and undo the last commit.
    database.execute_patiently("PRAGMA synchronous = EXTRA")
    if version < latest:
        try:
            _migrate(database)
        except UnwritableError as error:
            if not version:
                raise
            with database.switched_to_copy(str(error)):
                _migrate(database)
    # Not sooner: a migration that rebuilds a table must not cascade its deletion.
    database.execute_patiently("PRAGMA foreign_keys = ON")
    # Changes that spill into the file lock readers out, so up to 240 MB of them wait in RAM.
    database.execute_patiently("PRAGMA cache_spill = 60000")
    database.version = latest


def _version(database: Database) -> int:
    """Return the file's format, or 0 if it is empty."""
    if database.path.stat().st_size <= len(PLACEHOLDER):
        return 0
    version = database.value("PRAGMA user_version")
    if database.value("PRAGMA application_id") != APPLICATION_ID or version < 1:
        raise StoreError(f"{database.path} is not a fusiform memory")
    if version > max(MIGRATIONS):
        raise StoreError(
            f"{database.path} has memory format {version}, and this fusiform reads up to format "
            f"{max(MIGRATIONS)}; upgrade fusiform"
        )
    return version


def _migrate(database: Database) -> None:
    latest = max(MIGRATIONS)
    with database.transaction(write=True):
        version = _version(database)  # Another process may have come first.
        if version:
            for number in range(version + 1, latest + 1):
                MIGRATIONS[number](database)
            database.execute("DELETE FROM snapshots")  # They hold rows of the old format.
            if database.rows("PRAGMA foreign_key_check"):
                raise StoreError(f"{database.path} is damaged: some of its rows refer to nothing")
        else:
            with suppress(OSError):  # FAT has no permissions.
                database.path.chmod(0o600)
            database.execute_script((files(__package__) / "schema.sql").read_text())
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {latest}")
