"""The memory's SQLite file. All of the package's SQL is in this folder.

`schema.sql` is the whole schema, and `migrations.py` brings older files to it. Each other module
holds the named operations on a few tables, and is reached as an attribute of `Store`.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from fusiform.errors import StoreError
from fusiform.memory.store import migrations
from fusiform.memory.store.assignments import Assignments
from fusiform.memory.store.browsing import Browsing
from fusiform.memory.store.database import Database
from fusiform.memory.store.faces import FaceTables
from fusiform.memory.store.facts import Facts
from fusiform.memory.store.heads import Heads
from fusiform.memory.store.history import History
from fusiform.memory.store.listings import Listings
from fusiform.memory.store.photos import Photos
from fusiform.memory.store.settings import Settings
from fusiform.memory.store.snapshots import Snapshots
from fusiform.memory.store.sums import Groups, Looks, Prototypes


class Store:
    """An open memory file, in the current format. Call its operations inside `transaction`.

    Parameters
    ----------
    path
        The file. One in an older format is migrated.
    create
        Whether to make the file if there is none.

    Raises
    ------
    StoreError
        If the file is missing, damaged, not a memory, or from a newer release.
    """

    def __init__(self, path: str | os.PathLike[str], *, create: bool) -> None:
        self._database = database = Database(path, create=create)
        self.path = database.path
        self.settings = Settings(database)
        self.photos = Photos(database)
        self.faces = FaceTables(database)
        self.facts = Facts(database)
        self.history = History(database)
        self.snapshots = Snapshots(database)
        self.assignments = Assignments(database)
        self.prototypes = Prototypes(database)
        self.looks = Looks(database)
        self.groups = Groups(database)
        self.heads = Heads(database)
        self.listings = Listings(database)
        self.browsing = Browsing(database)
        try:
            migrations.bring_up_to_date(database)
            with suppress(StoreError):  # A full or read-only disk must not stop reading.
                self.scrub()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Release the file."""
        self._database.close()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        """Return a context that sees one state of the file and, to `write`, saves all or nothing.

        It raises `StoreError` for any failure of SQLite inside it.
        """
        guard = self.snapshots.guarded() if write else nullcontext()
        with self._database.transaction(write=write), guard:
            yield

    def outside_writes(self) -> int:
        """Return a number that changes whenever another connection has written."""
        return self._database.value("PRAGMA data_version")

    def scrub(self) -> None:
        """Rewrite the file if an erasure asked for it, as moved rows leave stale copies.

        Call it outside a transaction. It raises `StoreError` if the disk has no room.
        """
        with self.transaction(write=False):
            request = self.settings.scrub_request()
        if request:
            self._database.execute_patiently("VACUUM")
            with self.transaction(write=True):
                self.settings.clear_scrub_request(request)
