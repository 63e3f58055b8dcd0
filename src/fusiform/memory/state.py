"""The memory's working state: people's looks and the groups of strangers, read from the store."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.errors import RequestError
from fusiform.memory import classifier, looks
from fusiform.memory.centroids import Centroids
from fusiform.memory.face_index import FaceIndex
from fusiform.memory.gallery import EntropyGate, Gallery
from fusiform.memory.store import Store
from fusiform.scoring.calibration import ADAPTING_TEMPLATES, Calibration
from fusiform.scoring.templates import POOR_QUALITY, Templates

GateName = Literal["calibrated", "entropy"]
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
        self.gate_name = gate_name
        self._dimensions = store.settings.encoder().dimensions
        self.calibration = store.settings.calibration()
        self._sampled, self._for_strangers = range(0), self.calibration

    @property
    def strangers_calibration(self) -> Calibration:
        """The calibration that groups strangers, adapted to an even sample of all the faces."""
        newest = self.store.faces.newest()
        step = 2 ** (newest // ADAPTING_TEMPLATES).bit_length()
        if (sample := range(step, newest + 1, step)) != self._sampled:
            qualities = self.store.faces.qualities(sample)
            is_usable = qualities > POOR_QUALITY
            faces = np.compress(is_usable, sample).tolist()
            signatures = self.store.faces.signatures(faces, self._dimensions)
            templates = self.calibration.faces(signatures, qualities[is_usable])
            self._sampled, distinct = sample, self.calibration.distinct(templates)
            self._for_strangers = self.calibration.adapted_to_unnamed(distinct)
        return self._for_strangers

    @cached_property
    def groups(self) -> Centroids:
        """The groups of strangers."""
        return Centroids(self.calibration, *self.store.groups.load(self._dimensions))

    @cached_property
    def index(self) -> FaceIndex:
        """Every face, for searching."""
        return FaceIndex(self.store, self.calibration)

    @cached_property
    def gallery(self) -> Gallery:
        """The named people's looks."""
        owners, supports, totals = self.store.looks.load(self._dimensions)
        templates = self.calibration.templates(totals, supports)
        people = np.array(owners, np.int64)
        calibration = self.calibration.among(len(set(owners))).adapted(templates, people)
        return Gallery(calibration, templates, people)

    @cached_property
    def gate(self) -> Gallery | EntropyGate:
        """What names faces. Raises `RequestError` if people are too few for the entropy gate."""
        if self.gate_name == "calibrated":
            return self.gallery
        people, sizes, totals = self.store.prototypes.load(self._dimensions)
        if not people:
            return self.gallery
        views, rows = self.views(dict.fromkeys(people, classifier.OLD_VIEWS))
        usable = np.flatnonzero(sizes[rows] > 1)[:ENTROPY_VIEWS]
        if len(people) < 3 or not len(usable):
            raise RequestError("the entropy gate needs three known people, one with two photos")
        _, weights = self.classifier()
        most = classifier.entropy_threshold(weights, totals, views[usable], rows[usable])
        return EntropyGate(people, weights, most)

    def classifier(self) -> tuple[list[int], Floats]:
        """Return the named people by id, and the softmax classifier's weights for each."""
        people, _, totals = self.store.prototypes.load(self._dimensions)
        weights, rows = classifier.imprinted(totals), {one: at for at, one in enumerate(people)}
        for person, learned in self.store.prototypes.weights(self._dimensions):
            weights[rows[person]] = learned
        return people, weights

    def signatures(self, faces: Sequence[int]) -> Floats:
        """Return a row for each of the stored `faces`, in that order."""
        return self.store.faces.signatures(faces, self._dimensions)

    def templates(self, faces: Sequence[int]) -> Templates:
        """Return a template for each of the stored `faces`, in that order."""
        return self.calibration.faces(self.signatures(faces), self.store.faces.qualities(faces))

    def looks_of(self, people: Iterable[int]) -> Templates:
        """Return the stored looks of `people`."""
        _, supports, totals = self.store.looks.load(self._dimensions, people)
        return self.calibration.templates(totals, supports)

    def groups_among(self, groups: Iterable[int]) -> tuple[list[int], Templates]:
        """Return the ids and templates of some `groups`, without loading the rest."""
        ids, supports, totals = self.store.groups.load(self._dimensions, groups)
        return ids, self.calibration.templates(totals, supports)

    def resemblance(self, faces: Sequence[int], others: Sequence[int]) -> Floats:
        """Return the log LR that each of the stored `faces` is the person whom `others` show.

        It is 0 where either side is too poor to judge, and under -2 where `verify` would say
        "different".
        """
        own = looks.cluster(self.templates(others), self.calibration)
        return looks.log_ratios(self.templates(faces), own, self.calibration)

    def views(self, counts: dict[int, int]) -> tuple[Floats, Ints]:
        """Return confirmed signatures, and the place in `counts` of each one's person.

        `counts` gives the most for each person; they are spread evenly over that person's faces.
        """
        faces, rows = [], []
        for row, (person, count) in enumerate(counts.items()):
            own = self.store.facts.confirmed_faces(person)
            count = min(count, len(own))
            faces += [own[index * len(own) // count] for index in range(count)]
            rows += [row] * count
        return self.signatures(faces), np.array(rows, np.intp)

    def add_to_group(self, group: int | None, face: Templates) -> int:
        """Add a `face` to `group`, or to a new one, and return the group."""
        groups = self.groups
        group = group or self.store.groups.add()
        self._save_group(group, *groups.with_face(group, face))
        return group

    def recount_groups(self, groups: Iterable[int | None]) -> None:
        """Pool the faces of `groups` afresh, and delete those left empty."""
        for group in filter(None, set(groups)):
            members = self.store.assignments.faces_of_group(group)
            faces = self.calibration.distinct(self.templates(members))
            self._save_group(group, float(faces.supports.sum()), faces.totals.sum(axis=0))
            if not members:
                self.store.groups.delete(group)

    def recount_people(self, people: Iterable[int]) -> None:
        """Learn `people` afresh. Their classifier's weights go, so that a change counts at once."""
        count = self.store.prototypes.count()
        for person in set(people):
            if faces := self.store.facts.confirmed_faces(person):
                self.store.prototypes.save(person, len(faces), self.signatures(faces).sum(axis=0))
            else:
                self.store.prototypes.delete(person)
            self.learn_looks(person, self.store.looks.exemplars(person), count)

    def learn_looks(self, person: int, guesses: Sequence[int], people: int) -> None:
        """Cluster the confirmed faces of `person`, with those `guesses` that are beyond doubt.

        That is judged among this many `people` and by confirmed faces alone, so that one guess
        can never vouch for the next.
        """
        store, calibration = self.store, self.calibration
        faces = self.templates(store.facts.confirmed_faces(person))
        own, exemplars = looks.cluster(faces, calibration), []
        if guesses:
            guessed = self.templates(guesses)
            is_sure = looks.beyond_doubt(guessed, own, calibration, people)
            exemplars = np.compress(is_sure, guesses).tolist()
            own = looks.cluster(Templates.concatenate([faces, guessed[is_sure]]), calibration)
        store.looks.replace(person, own.supports, own.totals, exemplars)
        self.reload_gallery()

    def reload_groups(self) -> None:
        """Have `groups` read from the store when it is next used."""
        vars(self).pop("groups", None)

    def reload_gallery(self) -> None:
        """Have `gallery` and `gate` read from the store when they are next used."""
        vars(self).pop("gallery", None)
        vars(self).pop("gate", None)

    def _save_group(self, group: int, support: float, total: Floats) -> None:
        self.store.groups.save(group, support, total)
        if "groups" in vars(self):
            self.groups.put(group, support, total)
