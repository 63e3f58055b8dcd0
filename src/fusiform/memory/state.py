"""The memory's working state: everyone's mean signatures and the gate, read from the store."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.errors import RequestError
from fusiform.memory import classifier
from fusiform.memory.centroids import Centroids
from fusiform.memory.gallery import Gallery
from fusiform.memory.gate import Gate, collection_shift
from fusiform.memory.store import Store
from fusiform.memory.store.sums import Sums
from fusiform.scoring.calibration import Likeness

GateName = Literal["calibrated", "entropy"]
SHIFT_SAMPLE = 300
ENTROPY_VIEWS = 2000


class MemoryState:
    """It is loaded piece by piece as needed, and holds until another connection writes.

    Parameters
    ----------
    store
        Inside a transaction, now and whenever the state is used.
    gate_name
        Which rule tells familiar faces from unfamiliar ones.
    """

    def __init__(self, store: Store, gate_name: GateName) -> None:
        self.store = store
        self._gate_name = gate_name
        encoder = store.settings.encoder()
        self._dimensions = encoder.dimensions
        self.gate = Gate(Likeness(**encoder.likeness), store.settings.shift())

    @cached_property
    def groups(self) -> Centroids:
        """The groups of strangers."""
        return Centroids(*self.store.groups.load(self._dimensions))

    @cached_property
    def gallery(self) -> Gallery:
        """The named people. Raises `RequestError` if they are too few for the entropy gate."""
        people = Centroids(*self.store.prototypes.load(self._dimensions))
        weights = classifier.imprinted(people.totals)
        for person, learned in self.store.prototypes.weights(self._dimensions):
            weights[people.rows[person]] = learned
        if self._gate_name == "calibrated" or not len(people):
            return Gallery(people, weights)
        views, rows = self.views(people, dict.fromkeys(people.ids, classifier.OLD_VIEWS))
        usable = np.flatnonzero(people.sizes[rows] > 1)[:ENTROPY_VIEWS]
        if len(people) < 3 or not len(usable):
            raise RequestError("the entropy gate needs three known people, one with two photos")
        most = classifier.entropy_threshold(weights, people.totals, views[usable], rows[usable])
        return Gallery(people, weights, most)

    def signatures(self, faces: Sequence[int]) -> Floats:
        """Return a row for each of the stored `faces`, in that order."""
        return self.store.faces.signatures(faces, self._dimensions)

    def views(self, people: Centroids, counts: dict[int, int]) -> tuple[Floats, Ints]:
        """Return confirmed signatures, and the row in `people` that each belongs to.

        `counts` gives the most for each person; they are spread evenly over that person's faces.
        """
        faces, rows = [], []
        for person, count in counts.items():
            own = self.store.facts.confirmed_faces(person)
            count = min(count, len(own))
            faces += [own[index * len(own) // count] for index in range(count)]
            rows += [people.rows[person]] * count
        return self.signatures(faces), np.array(rows, np.intp)

    def add_to_group(self, group: int | None, signature: Floats) -> int:
        """Add a `signature` to the sum of `group`, or of a new one, and return the group."""
        groups = self.groups
        group = group or self.store.groups.add()
        row = groups.add(group, signature)
        self.store.groups.save(group, int(groups.sizes[row]), groups.totals[row])
        return group

    def recount_groups(self, groups: Iterable[int | None]) -> None:
        """Sum the signatures of `groups` afresh, and delete those left empty."""
        for group in filter(None, set(groups)):
            self._recount(self.store.groups, group, self.store.assignments.faces_of_group(group))
            self.reload_groups()

    def recount_people(self, people: Iterable[int]) -> None:
        """Do the same for `people`. Their weights go too, so that a correction counts at once."""
        for person in set(people):
            self._recount(self.store.prototypes, person, self.store.facts.confirmed_faces(person))
        self.reload_gallery()

    def reload_groups(self) -> None:
        """Have `groups` read from the store when it is next used."""
        vars(self).pop("groups", None)

    def reload_gallery(self) -> None:
        """Have `gallery` read from the store when it is next used."""
        vars(self).pop("gallery", None)

    def measure_shift(self) -> None:
        """Measure the gate's shift on a sample of the collection, and store it."""
        sample = self.store.faces.sample
        rows = sample(SHIFT_SAMPLE, confirmed=True) + sample(SHIFT_SAMPLE, confirmed=False)
        faces, people = np.array(rows, np.int64).reshape(-1, 2).T
        shift = collection_shift(self.gate.likeness, self.signatures(faces.tolist()), people)
        self.store.settings.set_shift(shift)
        self.gate = Gate(self.gate.likeness, shift)

    def _recount(self, sums: Sums, owner: int, faces: list[int]) -> None:
        if faces:
            sums.save(owner, len(faces), self.signatures(faces).sum(axis=0))
        else:
            sums.delete(owner)
