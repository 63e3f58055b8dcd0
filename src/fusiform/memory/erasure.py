"""Forgetting someone, down to the bytes, at no cost to anyone else."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from fusiform.errors import PhotoError
from fusiform.io import orientation, sidecars
from fusiform.io.folders import name_key
from fusiform.io.orientation import Area
from fusiform.io.xmp import NOWHERE, Region
from fusiform.memory import queries
from fusiform.memory.file_identity import describe_if_old
from fusiform.memory.history import Step
from fusiform.memory.moments import is_on_cover
from fusiform.memory.names import Who
from fusiform.memory.state import MemoryState
from fusiform.memory.store import Store
from fusiform.results import Erasure

SURE = 0.99
"""A guess with less confidence may be someone else, so later scans may find that face again."""


@dataclass(frozen=True)
class Plan:
    """What forgetting someone deletes."""

    faces: list[int]
    confirmed: int
    unsure: list[int]
    """Those of `faces` that are not barred from later scans."""
    names: list[str]
    """Of the people who have no other confirmed face."""
    areas: dict[int, list[Area]]
    """Where the `faces` are displayed, by photo."""
    others: dict[int, set[str]]
    """The names that stay in each of those photos."""


def plan(store: Store, who: Who) -> Plan:
    """Return what forgetting `who` would delete from `store`. A person's guessed faces go too."""
    faces = who.faces(store)
    wanted, photos = set(faces), store.photos.showing(faces)
    confirmed = wanted & store.facts.confirmed_in(photos)
    people = set(filter(None, map(store.facts.confirmed_person, confirmed)))
    gone = [one for one in people if wanted.issuperset(store.facts.confirmed_faces(one))]
    unsure, areas, others = [], {}, {}
    for photo, everyone in queries.remembered_faces(store, photos).items():
        stored, own = store.photos.with_id(photo), [face for face in everyone if face.id in wanted]
        boxes = [face.box for face in own if is_on_cover(face)]
        areas[photo] = [orientation.area_of(box, stored.width, stored.height) for box in boxes]
        others[photo] = {face.person or "" for face in everyone if face.id not in wanted}
        unsure += [face.id or 0 for face in own if who.kind == "person" and face.confidence < SURE]
    names = [name.name for name in map(store.facts.name_of, gone) if name]
    return Plan(faces, len(confirmed), unsure, names, areas, others)


def preview(store: Store, planned: Plan) -> Erasure:
    """Return what is `planned` for `store`, as users are told it."""
    paths = [file.path for files in store.photos.files(planned.areas).values() for file in files]
    return Erasure(
        names=tuple(planned.names),
        faces=len(planned.faces),
        confirmed=planned.confirmed,
        unsure=len(planned.unsure),
        photos=len(planned.areas),
        sidecars=sum(os.path.isfile(sidecars.path_of(path)) for path in paths),
        out_of_reach=tuple(sorted(path for path in paths if not os.path.exists(path))),
    )


def clean_sidecars(store: Store, planned: Plan) -> Iterator[PhotoError]:
    """Take what is `planned` out of the sidecars of the photos in `store`, and yield any failures.

    All are looked at, as an earlier export may have guessed the name elsewhere.
    """
    identity = store.settings.identity()

    def is_stale(photo: int, region: Region) -> bool:
        """A keyword has no place by which to tell that it is their former name."""
        is_ours = region.area == NOWHERE and region.author == identity
        return is_ours and photo in planned.others and region.name not in planned.others[photo]

    for path, photo, _ in store.photos.every_path():
        if planned.names or photo in planned.areas:
            try:
                areas = planned.areas.get(photo, [])
                sidecars.remove_ours(path, planned.names, areas, partial(is_stale, photo))
            except PhotoError as error:
                if photo in planned.areas:
                    yield error.detached()


def forget(state: MemoryState, planned: Plan) -> None:
    """Delete what is `planned` from `state`. `Store.scrub` must follow the commit."""
    store, step = state.store, Step(state)
    # A dismissed face may be theirs, and without the history no dismissal can be undone.
    faces = [*planned.faces, *store.facts.dismissed()]
    store.faces.mark_forgotten(barred := set(faces).difference(planned.unsure))
    for photo in store.photos.showing(barred):
        describe_if_old(store, store.photos.with_id(photo), store.photos.paths(photo))
    for photo in store.photos.showing(planned.unsure):
        store.photos.mark_unsearched(photo)
    step.delete(faces)
    step.finish()
    store.photos.erase_paths_if_faceless(planned.areas)
    for mentions in map(_mention_of, planned.names):
        for path, _, is_faceless in store.photos.every_path():
            if is_faceless and mentions(path):
                store.photos.erase_path(path)
    store.history.clear()  # Any step may name them, or a name they once had.
    store.settings.request_scrub()


def _mention_of(name: str) -> Callable[[str], bool]:
    """Finds the name as whole words, in any case and with any separators, or as in "AdaAndBob"."""
    words = r"[\W_]*".join(map(re.escape, re.split(r"[\s_-]+", name_key(name))))
    loose = re.compile(rf"(?<![^\W\d_]){words}(?![^\W\d_])")
    exact = re.compile(f"{re.escape(name)}(?![a-z])")
    return lambda path: bool(exact.search(path) or loose.search(name_key(path)))
