"""Photos on their way into a memory: those it knows are passed by, and the rest are perceived."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from fusiform.errors import PhotoError
from fusiform.memory.catalogue import Catalogue, File, KnownPhoto, Sighting
from fusiform.memory.mind import Mind
from fusiform.parallel import ordered_map
from fusiform.photos import Source, usual_min_face
from fusiform.pipeline.perception import Perception
from fusiform.pipeline.sightings import digest_of, file_of, sight

BATCH = 256
COMMIT_SECONDS = 1.0
_Item = TypeVar("_Item")


@dataclass
class Arrival:
    source: Source
    file: File | None = None
    digest: bytes = b""
    """Empty if the file is unchanged since it was last met."""
    known: KnownPhoto | None = None
    sighting: Sighting | None = None
    error: PhotoError | None = None


def arrivals(catalogue: Catalogue, sources: Iterable[Source]) -> Iterator[Arrival]:
    """Look each photo up: by its file's stamp, or failing that by its content."""
    store = catalogue.store
    remaining = iter(sources)
    while batch := [Arrival(source) for source in islice(remaining, BATCH)]:
        for arrival in batch:
            try:
                arrival.file = file_of(arrival.source)
            except PhotoError as error:
                arrival.error = error.detached()
        with store.transaction(write=False):
            for arrival in batch:
                arrival.known = catalogue.unchanged(arrival.file) if arrival.file else None
        for arrival in batch:
            if not (arrival.known or arrival.error):
                try:
                    arrival.digest = digest_of(arrival.source)
                    with store.transaction(write=False):
                        arrival.known = catalogue.with_content(arrival.digest)
                except PhotoError as error:
                    arrival.error = error.detached()
            yield arrival


def is_searched(photo: KnownPhoto | None, min_face: float | None) -> bool:
    if photo is None or photo.searched_from is None:
        return False
    return photo.searched_from <= (min_face or usual_min_face(photo.width, photo.height))


def perceived(
    incoming: Iterable[Arrival],
    is_wanted: Callable[[Arrival], bool],
    perception: Callable[[], Perception],
    *,
    main_face: bool,
    jobs: int | None,
) -> Iterator[Arrival]:
    """Add a sighting to each wanted arrival. The encoder is loaded only if one is."""

    def look(task: tuple[Arrival, Perception | None]) -> Arrival:
        arrival, eyes = task
        try:
            if eyes:
                arrival.sighting = sight(eyes, arrival.source, main_face=main_face)
        except PhotoError as error:
            arrival.error = error.detached()
        return arrival

    tasks = ((one, perception() if not one.error and is_wanted(one) else None) for one in incoming)
    return ordered_map(look, tasks, jobs, trivial=lambda task: task[1] is None)


def record(
    mind: Mind, arrival: Arrival, *, despite_forgetting: bool = False
) -> tuple[int, list[int]]:
    """Store whatever is new about an arrival. Returns its photo, and the faces of its sighting."""
    known = arrival.known
    if arrival.sighting:
        digest = known.digest if known else arrival.digest
        return mind.catalogue.record(
            digest, arrival.file, arrival.sighting, despite_forgetting=despite_forgetting
        )
    assert known
    if arrival.file and arrival.digest:
        mind.catalogue.link(arrival.file, known.id)
    return known.id, []


def in_batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    """Batches large enough to share a commit, and brief enough that a kill loses little."""
    batch: list[_Item] = []
    started = time.monotonic()
    for item in items:
        batch.append(item)
        if len(batch) >= BATCH or time.monotonic() - started > COMMIT_SECONDS:
            yield batch
            batch, started = [], time.monotonic()
    if batch:
        yield batch
