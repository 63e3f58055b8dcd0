"""A memory's names, written to XMP sidecars."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from fusiform.api import inventory
from fusiform.api.inventory import IsWanted, OutOfReach
from fusiform.api.memory import Memory, transaction
from fusiform.errors import PhotoError, StoreError
from fusiform.io import orientation, rdf, sidecars
from fusiform.io.folders import Sources, expand, name_key
from fusiform.io.metadata import Metadata, metadata_of_file
from fusiform.io.orientation import Area, area_of
from fusiform.io.photos import name_of
from fusiform.io.xmp import NOWHERE, Packet, Region
from fusiform.memory.moments import is_on_cover
from fusiform.memory.store.photos import File
from fusiform.results import RecognisedFace


def write_sidecars(
    memory: Memory, is_wanted: IsWanted, removed: Sequence[str]
) -> Iterator[str | OutOfReach | PhotoError]:
    """Bring the sidecars of a memory's photos up to date.

    Parameters
    ----------
    memory
        An open memory.
    is_wanted
        Given a named face and whether it is confirmed, says whether to write it.
    removed
        Names to take out, whichever memory wrote them.

    Yields
    ------
    str, OutOfReach or PhotoError
        The path of each photo whose sidecar changed, or why it could not.
    """
    author = _author(memory)
    for photo in inventory.every_photo(memory):
        named, files = photo.named(is_wanted), photo.files_in_reach()
        if photo.files and not files and any(face.familiar for face in photo.faces):
            yield OutOfReach(photo.files[0].path)
        for file in files:
            if named or sidecars.path_of(file.path).exists():
                try:
                    with sidecars.blamed(sidecars.path_of(file.path)):
                        has_changed = _write(file, photo, named, author, removed)
                except PhotoError as error:
                    yield error.detached()
                else:
                    yield from [file.path] if has_changed else []


class _Author(NamedTuple):
    identity: str
    names: set[str]
    """The keys of everyone whom the memory knows."""


def _author(memory: Memory) -> _Author:
    with suppress(StoreError), transaction(memory, write=True) as state:  # It may be read-only.
        state.store.settings.set_identity()
    names = {name_key(one.person) for one in memory.people() if one.familiar}
    with transaction(memory, write=False) as state:
        return _Author(state.store.settings.identity() or "", names)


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


def _write(
    scanned: File,
    photo: inventory.PhotoRecord,
    faces: Sequence[RecognisedFace],
    author: _Author,
    removed: Sequence[str],
) -> bool:
    if faces:
        photo.require_unchanged(scanned)
    inside = metadata_of_file(scanned.path)
    each = (
        Region(
            face.person or "",
            _area(face, photo, inside),
            face.id not in photo.confirmed,
            author.identity,
        )
        for face in faces
    )
    regions = list(dict.fromkeys(each))

    def is_outdated(old: Region) -> bool:
        """What another memory wrote stays, unless this one knows better."""
        key = name_key(old.name)
        return (
            (old.author == author.identity if old.author else key in author.names)
            or key in map(name_key, removed)
            or any(old.is_at(new.area) and old.is_guess >= new.is_guess for new in regions)
        )

    before = Packet(sidecars.content_of(sidecars.path_of(scanned.path)) or rdf.BLANK)
    packet = sidecars.opened(scanned.path, inside)
    started = packet.names()
    packet.remove_ours(is_outdated)
    packet.add_ours(regions, inside.stored_size)
    had, has = ({key for key, _ in own.properties()} for own in (before, packet))
    if has_changed := packet.names() != started or bool(had and has - had):
        sidecars.save(scanned.path, packet)
    return has_changed


def _area(face: RecognisedFace, photo: inventory.PhotoRecord, inside: Metadata) -> Area:
    if not is_on_cover(face):
        return NOWHERE
    size = inside.displayed_size if face.page else photo.size  # That is of the largest page.
    return orientation.as_stored(area_of(face.box, *size), inside.orientation)
