"""Photos on their way into a memory: those it knows are passed by, and the rest are perceived."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, tee
from typing import TypeVar

from fusiform.batch import attempts
from fusiform.errors import PhotoError
from fusiform.io.photos import Source, usual_min_face
from fusiform.memory.catalogue import Catalogue, File, KnownPhoto, Sighting
from fusiform.memory.sightings import digest_of, file_of, sight
from fusiform.memory.state import MemoryState
from fusiform.perception import Perception
from fusiform.remote import Client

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


def arrivals(
    catalogue: Catalogue, sources: Iterable[Source], *, by_content: bool
) -> Iterator[Arrival]:
    """Look each photo up: by its file's stamp, and failing that `by_content`, which reads it."""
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
            if by_content and not (arrival.known or arrival.error):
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
    client: Client | None,
) -> Iterator[Arrival]:
    """Add a sighting to each wanted arrival. The encoder is loaded only if one is."""

    def task(arrival: Arrival) -> tuple[Source, Callable[[Source], tuple[bytes, Sighting]] | None]:
        if arrival.error or not is_wanted(arrival):
            return arrival.source, None
        must_hash = not (arrival.known or arrival.digest)
        return arrival.source, partial(_look, perception(), main_face, must_hash)

    waiting, sent = tee(incoming)
    for outcome, arrival in zip(attempts(map(task, sent), jobs, client), waiting, strict=False):
        if isinstance(outcome, PhotoError):
            arrival.error = outcome
        elif outcome:
            arrival.digest, arrival.sighting = outcome[0] or arrival.digest, outcome[1]
        yield arrival


def _look(
    perception: Perception, main_face: bool, must_hash: bool, source: Source
) -> tuple[bytes, Sighting]:
    return digest_of(source) if must_hash else b"", sight(perception, source, main_face=main_face)


def record(
    state: MemoryState, arrival: Arrival, *, despite_forgetting: bool = False
) -> tuple[int, list[int]]:
    """Store whatever is new about an arrival. Returns its photo, and the faces of its sighting."""
    known = arrival.known
    if arrival.sighting:
        digest = known.digest if known else arrival.digest
        return state.catalogue.record(
            digest, arrival.file, arrival.sighting, despite_forgetting=despite_forgetting
        )
    assert known
    if arrival.file and arrival.digest:
        state.catalogue.link(arrival.file, known.id)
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
