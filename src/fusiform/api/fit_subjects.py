"""The face that `fit` is to explain, and what a memory knows of its person's head."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from fusiform.api.memory import Memory, transaction
from fusiform.errors import NoFaceError, PhotoError
from fusiform.face3d.inference.found_face import FoundFace
from fusiform.face3d.inference.gaussian import Gaussian, person_posterior
from fusiform.face3d.inference.initialisation import EarlierFits, KnownHead
from fusiform.geometry.detections import Detections
from fusiform.geometry.scene import Scene
from fusiform.io.photos import Photo, Source, read
from fusiform.memory.file_identity import digest_of
from fusiform.memory.names import group_label
from fusiform.perception import Perception
from fusiform.results import Face, RecognisedFace, faces_of


@dataclass(frozen=True, eq=False)
class Subject:
    """A face in a photo, as the user is told of it and as inference takes it."""

    photo: Photo
    face: Face
    found: FoundFace
    id: int = 0
    """In the memory, if there is one."""


def found_subject(perception: Perception, source: Source, index: int) -> Subject:
    """Return the face with this `index` in `source`."""
    photo = perception.read(source, colour=True)
    detections = perception.detect(Scene(photo), main_face=index == 0)
    _require_face(photo.name, index, len(detections))
    face = faces_of(photo, detections)[index]
    return Subject(photo, face, FoundFace.of(photo.pixels, detections[index]))


def scanned_subject(memory: Memory, source: Source, index: int, min_face: float | None) -> Subject:
    """Scan `source` into `memory`, and return its face with this `index`."""
    (faces,) = memory.scan_each([source])
    if isinstance(faces, PhotoError):
        raise faces
    _require_face(faces.photo, index, len(faces))
    face, number = faces[index], faces[index].id or 0
    photo = read(source, colour=True, min_face=min_face, page=face.page, time=face.time)
    with transaction(memory, write=False) as state:
        detection = state.store.faces.detection(number)
    if not detection:
        raise NoFaceError(faces.photo)
    return Subject(photo, face, _in_reduced(photo, detection), number)


def outdated_faces(memory: Memory, face: int, model: str) -> Iterator[tuple[int, FoundFace]]:
    """Yield the person's other faces that only an earlier version of `model` has fitted.

    One whose photo is out of reach is passed over, and waits for a later fit.
    """
    with transaction(memory, write=False) as state:
        store = state.store
        stored = [
            (
                number,
                store.faces.detection(number),
                moment,
                store.photos.with_id(photo).digest,
                path,
            )
            for number, (photo, moment) in store.faces.moments(
                store.heads.outdated(face, model)
            ).items()
            for path in store.photos.paths(photo)
        ]
    done = set()
    for number, detection, moment, digest, path in stored:
        with suppress(PhotoError):
            if number not in done and digest_of(path) == digest:
                pixels = read(path, colour=True, page=moment.page, time=moment.time)
                done.add(number)
                yield number, _in_reduced(pixels, detection)


def earlier_fits(
    memory: Memory | None, subject: Subject, model: str, given: Sequence[bytes]
) -> EarlierFits:
    """Return what is known of the subject's head, from `memory` and from the `given` evidence."""
    face, own, strangers = subject.face, list(given), {}
    is_familiar, name = bool(given), "the other photos"
    if memory and isinstance(face, RecognisedFace):
        is_familiar, name = is_familiar or face.familiar, face.person or name
        with transaction(memory, write=False) as state:
            own += state.store.heads.of_same_person(subject.id, model)
            strangers = {} if is_familiar else state.store.heads.of_strangers(subject.id, model)
    return EarlierFits(
        own=_known_head(name, list(dict.fromkeys(own))) if own else None,
        is_familiar=is_familiar,
        strangers=[_known_head(group_label(group), fits) for group, fits in strangers.items()],
    )


def _in_reduced(photo: Photo, detection: Detections) -> FoundFace:
    return FoundFace.of(photo.pixels, detection.scaled(1 / photo.reduction))


def _known_head(label: str, evidence: list[bytes]) -> KnownHead:
    return KnownHead(label, person_posterior(map(Gaussian.from_bytes, evidence)), len(evidence))


def _require_face(photo: str, index: int, count: int) -> None:
    if not count:
        raise NoFaceError(photo)
    if index >= count:
        raise PhotoError(photo, f"there is no face {index}; its faces are 0 to {count - 1}")
