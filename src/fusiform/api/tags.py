"""`enroll_xmp`: learning the names that other tools have put on photos."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fusiform.api import inventory
from fusiform.api.memory import Memory, transaction
from fusiform.errors import PhotoError
from fusiform.io import sidecars, tags
from fusiform.io.folders import Sources, expand
from fusiform.io.metadata import metadata
from fusiform.io.orientation import area_of, overlap
from fusiform.io.photos import name_of
from fusiform.io.xmp import Region
from fusiform.memory import corrections
from fusiform.memory.history import recorded
from fusiform.memory.names import clean_name
from fusiform.results import Enrolment, Faces, RecognisedFace


@dataclass(frozen=True)
class XmpEnrolment:
    """The `people` whom `enroll_xmp` learned, and the `errors` of what it could not use."""

    people: tuple[Enrolment, ...]
    errors: tuple[PhotoError, ...]


class _Tags(NamedTuple):
    regions: list[Region]
    lone_name: str | None
    """If Google Takeout lists just one."""


def enroll_xmp(memory: Memory, photos: Sources) -> XmpEnrolment:
    """Scan the photos that carry names, and enrol the faces that those belong to as one step.

    What the memory was already told about a face stands, and fusiform's guesses are left out.

    Parameters
    ----------
    memory
        An open memory.
    photos
        Paths of photos or folders. Names are read from face regions in each photo and its sidecars,
        and from Google Takeout's notes if a photo has one name and one face.

    Returns
    -------
    XmpEnrolment
        The faces learned for each name. Bad files, and regions with no face, are listed there.

    Raises
    ------
    StoreError
        If the memory cannot be written.
    """
    errors: list[PhotoError] = []
    carried: dict[str, _Tags] = {}
    for path in map(name_of, expand(photos)):
        try:
            carried[path] = _tags_of(path)
        except PhotoError as error:
            errors.append(error.detached())
    claims: list[tuple[str, int]] = []
    scan = memory.scan([path for path, own in carried.items() if any(own)])
    errors += scan.errors
    for faces in scan:
        for claim in _claims(memory, faces, carried[faces.photo]):
            if isinstance(claim, PhotoError):
                errors.append(claim)
            else:
                claims.append(claim)
    return XmpEnrolment(_enrol(memory, claims), tuple(errors))


def _tags_of(path: str) -> _Tags:
    regions = tags.confirmed_regions(path, metadata(path))
    names = [] if regions else tags.takeout_names(path)
    with sidecars.blamed(path):
        regions = [replace(region, name=clean_name(region.name)) for region in regions]
        return _Tags(regions, clean_name(names[0]) if len(names) == 1 else None)


def _claims(
    memory: Memory, faces: Faces[RecognisedFace], carried: _Tags
) -> Iterator[tuple[str, int] | PhotoError]:
    """Each name with its face's id."""
    if carried.lone_name and len(faces) == 1:
        yield carried.lone_name, faces[0].id or 0
    size = inventory.size_of_photo(memory, faces[0]) if faces else (1, 1)
    free = {face.id or 0: area_of(face.box, *size) for face in faces}
    for region in carried.regions:
        best = max(free, key=lambda face: overlap(region.area, free[face]), default=None)
        if best is not None and region.is_at(free[best]):
            yield region.name, best
            del free[best]
        else:
            yield PhotoError(faces.photo, f"no face was found where {region.name} is marked")


def _enrol(memory: Memory, claims: Sequence[tuple[str, int]]) -> tuple[Enrolment, ...]:
    learned = defaultdict(list)
    with transaction(memory, write=True) as state, recorded(state, "enroll from XMP") as step:
        for name, face in claims:
            if corrections.confirm_if_open(step, face, name):
                learned[name].append(face)
    return tuple(Enrolment(name, tuple(faces), ()) for name, faces in learned.items())
