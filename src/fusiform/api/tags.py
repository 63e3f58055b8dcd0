"""`enroll_xmp`: learning the names that other tools have put on photos."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fusiform.api.memory import Memory, take_in_drawn, transaction
from fusiform.errors import PhotoError, RequestError
from fusiform.io import sidecars, tags
from fusiform.io.folders import Sources, expand
from fusiform.io.metadata import metadata_of_file
from fusiform.io.orientation import area_of, overlap
from fusiform.io.photos import name_of
from fusiform.io.xmp import Region
from fusiform.memory import corrections, enrolment
from fusiform.memory.history import recorded
from fusiform.memory.intake import IncomingPhoto
from fusiform.memory.moments import is_on_cover
from fusiform.memory.names import clean_name
from fusiform.memory.places import forgotten_marks, stored_faces
from fusiform.results import Enrolment, Faces, RecognisedFace
from fusiform.scoring.templates import POOR_QUALITY


@dataclass(frozen=True)
class XmpEnrolment:
    """The `people` whom `enroll_xmp` learned, and the `errors` of what it could not use."""

    people: tuple[Enrolment, ...]
    errors: tuple[PhotoError, ...]


class _Tags(NamedTuple):
    regions: list[Region]
    size: tuple[int, int]
    """Of the picture that they mark, as displayed."""
    lone_name: str | None
    """If Google Takeout lists just one."""


_Claim = tuple[str, int | tuple[IncomingPhoto, int]]
"""A name with its face's id, or with a face that is yet to be stored."""


def enroll_xmp(memory: Memory, photos: Sources) -> XmpEnrolment:
    """Scan the photos that carry names, and enrol the faces that those belong to as one step.

    What the memory was already told about a face stands, and fusiform's guesses are left out.

    Parameters
    ----------
    memory
        An open memory.
    photos
        Paths of photos or folders. Names are read from face regions in each photo and its sidecars,
        and from Google Takeout's notes if a photo has one name and one face. A region in
        which the finder saw nothing is tried as given.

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
    claims: list[_Claim] = []
    scan = memory.scan([path for path, own in carried.items() if own.regions or own.lone_name])
    errors += scan.errors
    for faces in scan:
        for claim in _claims(memory, faces, carried[faces.photo]):
            if isinstance(claim, PhotoError):
                errors.append(claim)
            else:
                claims.append(claim)
    return XmpEnrolment(_enrol(memory, claims), tuple(errors))


def _tags_of(path: str) -> _Tags:
    inside = metadata_of_file(path)
    regions = tags.confirmed_regions(path, inside) if all(inside.stored_size) else []
    names = [] if regions else tags.takeout_names(path)
    with sidecars.blamed(path):
        regions = [replace(region, name=clean_name(region.name)) for region in regions]
        return _Tags(
            regions, inside.displayed_size, clean_name(names[0]) if len(names) == 1 else None
        )


def _claims(
    memory: Memory, faces: Faces[RecognisedFace], carried: _Tags
) -> Iterator[_Claim | PhotoError]:
    if carried.lone_name and len(faces) == 1:
        yield carried.lone_name, faces[0].id or 0
    free = {face.id or 0: area_of(face.box, *carried.size) for face in faces if is_on_cover(face)}
    for region in carried.regions:
        best = max(free, key=lambda face: overlap(region.area, free[face]), default=None)
        if best is not None and region.is_at(free[best]):
            yield region.name, best
            del free[best]
        elif drawn := _as_given(memory, faces.photo, region, carried.size):
            yield region.name, drawn
        else:
            yield PhotoError(faces.photo, f"no face was found where {region.name} is marked")


def _as_given(
    memory: Memory, path: str, region: Region, size: tuple[int, int]
) -> tuple[IncomingPhoto, int] | None:
    """The face in a region, unless it is too poor to judge, dismissed, forgotten or another's."""
    x, y, width, height = (share * side for share, side in zip(region.area, 2 * size, strict=True))
    try:
        photo, index = take_in_drawn(memory, path, (x - width / 2, y - height / 2, width, height))
    except (PhotoError, RequestError):
        return None
    stored, encoded = photo.stored, photo.encoded
    if not (stored and encoded and encoded.detections.qualities[index] > POOR_QUALITY):
        return None
    with transaction(memory, write=False) as state:
        known = [
            own(state.store, stored.id, encoded)[index] for own in (stored_faces, forgotten_marks)
        ]
    return (photo, index) if known == [None, None] else None


def _enrol(memory: Memory, claims: Sequence[_Claim]) -> tuple[Enrolment, ...]:
    learned = defaultdict(list)
    with transaction(memory, write=True) as state, recorded(state, "enroll from XMP") as step:
        # Drawing a face brings the guesses up to date, which is quick while nobody has been named.
        faces = [
            own if isinstance(own, int) else enrolment.add_drawn(step, *own, None)
            for _, own in claims
        ]
        for (name, _), face in zip(claims, faces, strict=True):
            if corrections.confirm_if_open(step, face, name):
                learned[name].append(face)
    return tuple(Enrolment(name, tuple(faces), ()) for name, faces in learned.items())
