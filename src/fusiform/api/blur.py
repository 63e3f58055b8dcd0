"""`blur`: copies of photos for publishing, with their faces hidden."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from fusiform.api.memory import Memory, transaction
from fusiform.batch import attempts
from fusiform.errors import PhotoError
from fusiform.finders.builtin.finder import BuiltinFinder
from fusiform.geometry.alignments import coincidences, from_box, to_boxes
from fusiform.geometry.hiding import hidden
from fusiform.geometry.listing import MOST_OVERLAP
from fusiform.geometry.scene import Scene
from fusiform.io.folders import Sources, expand
from fusiform.io.metadata import metadata
from fusiform.io.output_folder import OutputFolder, safe_name
from fusiform.io.photos import PathLike, Source, name_of, read
from fusiform.io.resolution import FINE, SMALLEST_MIN_FACE
from fusiform.memory.names import resolve_person
from fusiform.results import Faces, RecognisedFace

LEAST_SCORE = 0.08
NARROWEST = 12
"""It hides fainter and smaller faces than `find` reports: a miss costs more than a false alarm."""
SURE = 0.99
"""A face is left showing only if its name is at least this likely."""

_Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class BlurredCopy:
    """One `photo`, the path of its `copy`, and the boxes that are `hidden` and `shown` in that."""

    photo: str
    copy: str
    hidden: tuple[_Box, ...]
    shown: tuple[_Box, ...]


@dataclass(frozen=True)
class Blurring:
    """The `copies` that `blur` wrote, and the `errors` of the photos that got none."""

    copies: tuple[BlurredCopy, ...]
    errors: tuple[PhotoError, ...]


def blur(
    photos: Sources,
    out: PathLike,
    *,
    memory: Memory | None = None,
    except_for: Sequence[str] = (),
    jobs: int | None = None,
) -> Blurring:
    """Save copies of photos in which each head is painted over with one flat colour.

    The copies are upright and hold no metadata but the colour profile.

    Parameters
    ----------
    photos
        One or more photos, or folders to read recursively.
    out
        The folder for the copies. Nothing in it is overwritten but earlier copies.
    memory, except_for
        A memory, and the people in it whose faces may show.
    jobs
        Threads; all cores by default.

    Returns
    -------
    Blurring

    Raises
    ------
    RequestError
        If the memory does not know someone in `except_for`.
    ValueError
        If there are such people, and no memory.
    """
    outcomes = list(blur_each(photos, out, memory=memory, except_for=except_for, jobs=jobs))
    return Blurring(
        tuple(one for one in outcomes if isinstance(one, BlurredCopy)),
        tuple(one for one in outcomes if isinstance(one, PhotoError)),
    )


def blur_each(
    photos: Sources,
    out: PathLike,
    *,
    memory: Memory | None,
    except_for: Sequence[str],
    jobs: int | None,
) -> Iterator[BlurredCopy | PhotoError]:
    """Do as `blur`, and yield each photo's outcome in turn."""
    sources = list(expand(photos))
    spared = _spared(memory, except_for, sources)
    finder = BuiltinFinder(least_score=LEAST_SCORE)
    tasks = ((one, partial(_copies, finder, own)) for one, own in zip(sources, spared, strict=True))
    with OutputFolder(out, "blur") as folder:
        for source, outcome in zip(sources, attempts(tasks, jobs, None), strict=True):
            if isinstance(outcome, PhotoError):
                yield outcome
            elif outcome:
                content, suffix, boxes = outcome
                entry = folder.claim(safe_name(Path(name_of(source)).stem), suffix)
                with folder.writing(entry) as file:
                    file.write(content)
                yield BlurredCopy(name_of(source), str(folder.folder / entry), *boxes)


def _spared(
    memory: Memory | None, people: Sequence[str], sources: list[Source]
) -> list[list[_Box]]:
    """For each photo, where those people surely are."""
    if not people:
        return [[] for _ in sources]
    if memory is None:
        raise ValueError("except_for needs the memory that knows those people")
    with transaction(memory, write=False) as state:
        found = [state.store.facts.name_of(resolve_person(state.store, who)) for who in people]
    names = {name.name for name in found if name}

    def boxes(faces: Faces[RecognisedFace] | PhotoError) -> list[_Box]:
        known = () if isinstance(faces, PhotoError) else faces
        return [face.box for face in known if face.person in names and face.confidence >= SURE]

    return list(map(boxes, memory.identify_each(sources)))


def _copies(
    finder: BuiltinFinder, spared: list[_Box], sources: list[Source]
) -> list[tuple[bytes, str, tuple[tuple[_Box, ...], tuple[_Box, ...]]]]:
    (source,) = sources
    photo = read(source, colour=True, min_face=SMALLEST_MIN_FACE)
    narrowest = min(max(FINE.min_face(photo.width, photo.height) / 3, NARROWEST), photo.min_face)
    faces = finder.find(Scene(replace(photo, min_face=narrowest)), False).alignments
    shows = np.zeros(len(faces), bool)
    for box in spared if len(faces) else ():
        shares = coincidences(faces, from_box(box))
        shows[shares.argmax()] |= shares.max() > MOST_OVERLAP
    picture, file = Image.fromarray(hidden(photo.pixels, faces[~shows], faces[shows])), io.BytesIO()
    is_png = name_of(source).lower().endswith(".png")
    profile = metadata(source).colour_profile
    picture.save(file, "PNG" if is_png else "JPEG", quality=92, icc_profile=profile)
    covered, shown = (
        tuple(map(tuple, to_boxes(own).round().astype(int).tolist()))
        for own in (faces[~shows], faces[shows])
    )
    return [(file.getvalue(), ".png" if is_png else ".jpg", (covered, shown))]
