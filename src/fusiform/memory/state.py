"""The memory's working state: everyone's mean signatures and the gate, read from the store."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.errors import RequestError
from fusiform.memory import classifier
from fusiform.memory.catalogue import Catalogue
from fusiform.memory.centroids import Centroids
from fusiform.memory.familiarity import Familiar
from fusiform.memory.gate import Gate, collection_shift
from fusiform.memory.store import Store, from_blobs, to_blob
from fusiform.scoring.calibration import Likeness

GateName = Literal["calibrated", "entropy"]
SHIFT_SAMPLE = 300
ENTROPY_VIEWS = 2000


class MemoryState:
    """It is loaded piece by piece as needed, and holds until another connection writes."""

    def __init__(self, store: Store, gate_name: GateName) -> None:
        self.store = store
        self.gate_name = gate_name
        encoder = store.setting("encoder")
        self.dimensions: int = encoder["dimensions"]
        self.gate = Gate(Likeness(**encoder["likeness"]), store.setting("shift") or 0.0)
        self.catalogue = Catalogue(store, self.dimensions)

    @cached_property
    def strangers(self) -> Centroids:
        return self._centroids("strangers")

    @cached_property
    def familiar(self) -> Familiar:
        people = self._centroids("prototypes")
        weights = classifier.imprinted(people.totals)
        for person, learned in self.store.run(
            "SELECT id, weights FROM prototypes WHERE weights NOTNULL"
        ):
            weights[people.rows[person]] = from_blobs([learned], self.dimensions)
        if self.gate_name == "calibrated" or not len(people):
            return Familiar(people, weights)
        views, rows = self.views(people, dict.fromkeys(people.ids, classifier.OLD_VIEWS))
        usable = np.flatnonzero(people.sizes[rows] > 1)[:ENTROPY_VIEWS]
        if len(people) < 3 or not len(usable):
            raise RequestError("the entropy gate needs three known people, one with two photos")
        most = classifier.entropy_threshold(weights, people.totals, views[usable], rows[usable])
        return Familiar(people, weights, most)

    def views(self, people: Centroids, counts: dict[int, int]) -> tuple[Floats, Ints]:
        """Labelled signatures, spread evenly over each person's, and their rows in `people`."""
        faces, rows = [], []
        for person, count in counts.items():
            own = self.store.column(
                "SELECT face FROM labels WHERE person = ? ORDER BY face", person
            )
            count = min(count, len(own))
            faces += [own[index * len(own) // count] for index in range(count)]
            rows += [people.rows[person]] * count
        return self.catalogue.signatures(faces), np.array(rows, np.intp)

    def join(self, group: int | None, signature: Floats) -> int:
        """Add a face to a group's mean, or start a group with it."""
        strangers = self.strangers
        group = group or self.new_group()
        row = strangers.add(group, signature)
        self.save_sum("strangers", group, int(strangers.sizes[row]), strangers.totals[row])
        return group

    def save_sum(self, table: str, owner: int, size: int, total: Floats) -> None:
        query = f"REPLACE INTO {table} (id, size, total) VALUES (?, ?, ?)"
        self.store.run(query, owner, size, to_blob(total))

    def new_group(self) -> int:
        """A label that no group has had before."""
        return self.store.insert("INSERT INTO strangers (size, total) VALUES (0, x'')")

    def recount_strangers(self, groups: Iterable[int | None]) -> None:
        members = "SELECT face FROM placements WHERE person IS NULL AND stranger = ?"
        for group in filter(None, set(groups)):
            self._recount("strangers", group, self.store.column(members, group))
            self.reload_strangers()

    def recount_people(self, people: Iterable[int]) -> None:
        """This also drops their classifier weights, so that a correction counts at once."""
        members = "SELECT face FROM labels WHERE person = ?"
        for person in set(people):
            self._recount("prototypes", person, self.store.column(members, person))
        self.reload_people()

    def reload_strangers(self) -> None:
        vars(self).pop("strangers", None)

    def reload_people(self) -> None:
        vars(self).pop("familiar", None)

    def measure_shift(self) -> None:
        """Sampling by digest makes the measure independent of the order of the scan."""
        query = """
            SELECT faces.id, coalesce(person, -1) FROM photos
            CROSS JOIN faces ON photo = photos.id LEFT JOIN labels ON face = faces.id
            WHERE (person IS NULL) = ? ORDER BY digest, x LIMIT ?"""
        rows = [row for unnamed in (0, 1) for row in self.store.run(query, unnamed, SHIFT_SAMPLE)]
        faces, people = np.array(rows, np.int64).reshape(-1, 2).T
        shift = collection_shift(
            self.gate.likeness, self.catalogue.signatures(faces.tolist()), people
        )
        self.store.set("shift", shift)
        self.gate = Gate(self.gate.likeness, shift)

    def _centroids(self, table: str) -> Centroids:
        rows = self.store.run(f"SELECT id, size FROM {table} ORDER BY id").fetchall()
        totals = (row[0] for row in self.store.run(f"SELECT total FROM {table} ORDER BY id"))
        ids, sizes = [row[0] for row in rows], [row[1] for row in rows]
        return Centroids(ids, sizes, from_blobs(totals, self.dimensions))

    def _recount(self, table: str, owner: int, faces: list[int]) -> None:
        if faces:
            self.save_sum(table, owner, len(faces), self.catalogue.signatures(faces).sum(axis=0))
        else:
            self.store.run(f"DELETE FROM {table} WHERE id = ?", owner)
