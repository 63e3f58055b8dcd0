"""A folder for each person, of links to their photos or of their faces."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from fusiform.api import inventory
from fusiform.api.inventory import IsWanted, OutOfReach, PhotoRecord
from fusiform.api.memory import Memory
from fusiform.errors import PhotoError
from fusiform.geometry import arcface
from fusiform.geometry.crops import crop
from fusiform.io.output_folder import OutputFolder, safe_name
from fusiform.io.photos import PathLike, read
from fusiform.io.resolution import SMALLEST_MIN_FACE
from fusiform.memory.store.photos import File
from fusiform.parallel import ordered_map
from fusiform.results import RecognisedFace

CROP_SIDE = 256
CROP_ALIGNMENT = np.array([128 + 140j, 140])
"""Where a face lies in its crop, which has room for the hair and the chin."""

Outcome = str | OutOfReach | PhotoError
_Entries = dict[str, RecognisedFace]


def write_folders(
    memory: Memory,
    kind: Literal["albums", "crops"],
    out: PathLike,
    is_wanted: IsWanted,
) -> Iterator[Outcome]:
    """Bring the folders of a memory's named people up to date.

    Parameters
    ----------
    memory, is_wanted
        As for `write_sidecars`.
    kind
        "albums" holds a link for each photo, and "crops" a picture of each face.
    out
        The folder that holds theirs.

    Yields
    ------
    str, OutOfReach or PhotoError
        The path of each link or crop, or why there is none. A photo that is out of reach keeps
        those that it has, as its drive may only be unplugged.
    """
    with OutputFolder(out, kind) as folder:
        claims = _claims(memory, folder, kind, is_wanted)
        if kind == "albums":
            for photo, entries in claims:
                yield from _links(folder, photo, entries)
        else:
            for outcomes, crops in ordered_map(lambda own: _crops(folder, *own), claims):
                for entry, picture in crops.items():
                    with folder.writing(entry) as file:
                        picture.save(file, "JPEG", quality=92)
                yield from outcomes
        folder.remove_unclaimed()


def _claims(
    memory: Memory,
    folder: OutputFolder,
    kind: str,
    is_wanted: IsWanted,
) -> Iterator[tuple[PhotoRecord, _Entries]]:
    homes: dict[str, str] = {}
    for photo in inventory.every_photo(memory):
        named = [face for face in photo.named(is_wanted) if photo.files]
        if kind == "albums":
            named = list({face.person: face for face in named}.values())
        entries = {}
        for face in named:
            if (person := face.person or "") not in homes:
                homes[person] = folder.claim(safe_name(person), is_folder=True)
            name = Path(photo.files[0].path)
            stem = f"{homes[person]}/{safe_name(name.stem)}"
            if kind == "albums":
                entries[folder.claim(stem, name.suffix[:12])] = face
            else:
                entries[folder.claim(f"{stem}-{face.id}", ".jpg")] = face
        if entries:
            yield photo, entries


def _links(folder: OutputFolder, photo: PhotoRecord, entries: _Entries) -> Iterator[Outcome]:
    file = _best_file(photo)
    if not isinstance(file, File):
        yield file
        return
    for entry in entries:
        folder.link(entry, os.path.realpath(file.path))
        yield str(folder.folder / entry)


def _crops(
    folder: OutputFolder, photo: PhotoRecord, entries: _Entries
) -> tuple[list[Outcome], dict[str, Image.Image]]:
    """What to report, and the crops that the folder lacks."""
    paths: list[Outcome] = [str(folder.folder / entry) for entry in entries]
    missing = {entry: face for entry, face in entries.items() if not folder.has(entry)}
    if not missing:
        return paths, {}
    file = _best_file(photo)
    if not isinstance(file, File):
        return [file], {}
    frames: dict[tuple[int | None, float | None], _Entries] = defaultdict(dict)
    for entry, face in missing.items():
        frames[face.page, face.time][entry] = face
    try:
        each = [_crops_of_frame(file.path, *frame, own) for frame, own in frames.items()]
    except PhotoError as error:
        return [error.detached()], {}
    return paths, {entry: picture for own in each for entry, picture in own.items()}


def _crops_of_frame(
    path: str, page: int | None, time: float | None, entries: _Entries
) -> dict[str, Image.Image]:
    alignments = arcface.align(np.array([face.landmarks for face in entries.values()]) @ [1, 1j])
    # `read` keeps a third of the pixels that a crop needs across the narrowest face.
    narrowest = max(abs(alignments[:, 1]).min() / 3, SMALLEST_MIN_FACE)
    decoded = read(path, colour=True, min_face=narrowest, page=page, time=time)
    decoded = decoded.sharper() if decoded.sharper else decoded
    crops = (
        crop(decoded.pixels, own / decoded.reduction, CROP_SIDE, CROP_ALIGNMENT)
        for own in alignments
    )
    return dict(zip(entries, map(Image.fromarray, crops), strict=True))


def _best_file(photo: PhotoRecord) -> File | OutOfReach | PhotoError:
    """A file that still holds the photo, or why there is none."""
    failure: OutOfReach | PhotoError = OutOfReach(photo.files[0].path)
    for file in photo.files_in_reach():
        try:
            photo.require_unchanged(file)
        except PhotoError as error:
            failure = error.detached()
        else:
            return file
    return failure
