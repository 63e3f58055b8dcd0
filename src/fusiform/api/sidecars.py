"""Names between a memory and XMP: out to sidecars, and in from sidecars and photos."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fusiform.api import inventory
from fusiform.api.inventory import IsWanted, OutOfReach
from fusiform.api.memory import Memory, transaction
from fusiform.errors import PhotoError, RequestError
from fusiform.io import orientation, sidecars, xmp
from fusiform.io.folders import Sources, expand
from fusiform.io.orientation import area_of
from fusiform.io.photos import metadata, name_of
from fusiform.io.xmp import Packet, Region
from fusiform.memory import corrections
from fusiform.memory.history import recorded
from fusiform.memory.names import clean_name
from fusiform.memory.store.photos import File
from fusiform.results import Enrolment, RecognisedFace


@dataclass(frozen=True)
class XmpEnrolment:
    """The `people` whom `enroll_xmp` learned, and the `errors` of what it could not use."""

    people: tuple[Enrolment, ...]
    errors: tuple[PhotoError, ...]


def write_sidecars(memory: Memory, is_wanted: IsWanted) -> Iterator[str | OutOfReach | PhotoError]:
    """Bring the sidecars of a memory's photos up to date.

    Parameters
    ----------
    memory
        An open memory.
    is_wanted
        Given a named face and whether it is confirmed, says whether to write it.

    Yields
    ------
    str, OutOfReach or PhotoError
        The path of each photo whose sidecar changed, or why it could not.
    """
    for photo in inventory.every_photo(memory):
        named, files = photo.named(is_wanted), photo.files_in_reach()
        if photo.files and not files and any(face.familiar for face in photo.faces):
            yield OutOfReach(photo.files[0].path)
        for file in files:
            if named or sidecars.path_of(file.path).exists():
                try:
                    with sidecars.blamed(file.path):
                        has_changed = _write(file, photo, named)
                except PhotoError as error:
                    yield error.detached()
                else:
                    yield from [file.path] if has_changed else []


def remove_names(photos: Sources, names: Sequence[str]) -> Iterator[str | PhotoError]:
    """Take names that fusiform wrote out of sidecars, whether or not a memory knows them.

    Parameters
    ----------
    photos
        Paths of photos or folders.
    names
        In any case or Unicode form.

    Yields
    ------
    str or PhotoError
        The path of each photo whose sidecar changed, or why it could not.
    """
    for path in map(name_of, expand(photos)):
        try:
            if sidecars.remove_ours(path, names):
                yield path
        except PhotoError as error:
            yield error.detached()


def _write(scanned: File, photo: inventory.PhotoRecord, faces: Sequence[RecognisedFace]) -> bool:
    path = scanned.path
    if faces:
        photo.require_unchanged(scanned)
    turn = metadata(path).orientation
    packet = Packet(sidecars.content_of(sidecars.path_of(path)) or xmp.BLANK)
    regions = [
        Region(
            face.person or "",
            orientation.as_stored(area_of(face.box, *photo.size), turn),
            face.id not in photo.confirmed,
        )
        for face in faces
    ]
    width, height = photo.size
    stored_size = (height, width) if orientation.swaps_axes(turn) else photo.size
    if has_changed := packet.replace_ours(regions, stored_size):
        sidecars.save(path, packet)
    return has_changed


def enroll_xmp(memory: Memory, photos: Sources) -> XmpEnrolment:
    """Scan the photos that carry names, and enrol the faces under those regions as one step.

    What the memory was already told about a face stands, and fusiform's guesses are left out.

    Parameters
    ----------
    memory
        An open memory.
    photos
        Paths of photos or folders. Names are read from each photo and from its sidecar.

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
    carried: dict[str, list[Region]] = {}
    for path in map(name_of, expand(photos)):
        try:
            carried[path] = _confirmed_regions(path)
        except PhotoError as error:
            errors.append(error.detached())
    claims: list[tuple[str, int]] = []
    for faces in memory.scan_each([path for path, regions in carried.items() if regions]):
        if isinstance(faces, PhotoError):
            errors.append(faces)
            continue
        size = inventory.size_of_photo(memory, faces[0]) if faces else (1, 1)
        free = {face.id or 0: area_of(face.box, *size) for face in faces}
        for region in carried[faces.photo]:
            shares = {face: orientation.overlap(region.area, area) for face, area in free.items()}
            best = max(shares, key=shares.__getitem__, default=0)
            if shares.get(best, 0) > xmp.SAME_FACE:
                claims.append((region.name, best))
                del free[best]
            else:
                errors.append(
                    PhotoError(faces.photo, f"no face was found where {region.name} is marked")
                )
    return XmpEnrolment(_enrol(memory, claims), tuple(errors))


def _enrol(memory: Memory, claims: Sequence[tuple[str, int]]) -> tuple[Enrolment, ...]:
    learned = defaultdict(list)
    with transaction(memory, write=True) as state, recorded(state, "enroll from XMP") as step:
        for name, face in claims:
            if corrections.confirm_if_open(step, face, name):
                learned[name].append(face)
    return tuple(Enrolment(name, tuple(faces), ()) for name, faces in learned.items())


def _confirmed_regions(path: str) -> list[Region]:
    """The names that people gave, on the photo as displayed. A sidecar overrules the photo."""
    inside = metadata(path)
    stems = path, os.path.splitext(path)[0]
    beside = [Path(stem + ending) for stem in stems for ending in (".xmp", ".XMP")]
    regions: list[Region] = []
    for source in [*filter(os.path.isfile, beside), None]:
        try:
            content = sidecars.content_of(source) if source else inside.xmp
            own = Packet(content).regions() if content else []
            own = [Region(clean_name(one.name), one.area, one.is_guess) for one in own]
        except (OSError, ValueError, RequestError) as error:
            raise PhotoError(
                str(source or path), getattr(error, "strerror", None) or str(error)
            ) from error
        confirmed = [one.area for one in regions if not one.is_guess]
        guesses = [one for one in regions if one.is_guess]
        regions += [
            one
            for one in own
            if all(orientation.overlap(one.area, area) <= xmp.SAME_FACE for area in confirmed)
            and not any(map(one.repeats, guesses))
        ]
    return [
        Region(one.name, orientation.as_displayed(one.area, inside.orientation))
        for one in regions
        if not one.is_guess
    ]
