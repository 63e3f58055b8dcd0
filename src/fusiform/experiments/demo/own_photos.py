"""The demo on a user's own photos: their people grouped, and the commands to go on with."""

import io
import shlex
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from fusiform.api.fit import fit
from fusiform.api.memory import Memory, transaction
from fusiform.errors import PhotoError
from fusiform.experiments.report import Html, figure, row, section, strip, tag, write_page
from fusiform.io.photos import Source
from fusiform.results import Faces, RecognisedFace
from fusiform.wording import counted

MOST_PHOTOS = 500
SHOWN_PHOTOS, SHOWN_GROUPS, SHOWN_FACES = 8, 12, 10


def demo_on_own_photos(
    out: Path, folder: str, photos: Sequence[Source], seed: int
) -> tuple[Path, tuple[PhotoError, ...]]:
    """Scan photos into a memory that is then thrown away, and show what it made of them.

    Parameters
    ----------
    out
        The folder for `report.html`.
    folder, photos
        What the user named, and the photos in it. Only the first `MOST_PHOTOS` are read.
    seed
        Of the grouping and the fit.

    Returns
    -------
    tuple
        The report's path, and an error for each photo that could not be read.

    Raises
    ------
    DataError
        If the report cannot be written.
    """
    with TemporaryDirectory() as scratch, Memory(Path(scratch, "demo.db")) as memory:
        scan = memory.scan(photos[:MOST_PHOTOS])
        memory.sleep(seed=seed)
        people = _people(memory)
    shown = [faces for faces in scan if faces][:SHOWN_PHOTOS]
    found = (figure(faces.draw(), Path(faces.photo).name, height=240) for faces in shown)
    text = f"It found {counted(sum(map(len, scan)), 'face')}. Here are the first photos."
    sections = [
        section("Faces", text, row(found)),
        people,
        *_head(scan.photos, seed),
        _next(folder),
    ]
    introduction = (
        f"This is what fusiform made of {counted(len(scan), 'photo')} of yours. It remembers "
        "nothing of them, but this page holds copies."
    )
    return write_page(out / "report.html", "fusiform demo", introduction, sections), scan.errors


def _people(memory: Memory) -> Html:
    groups, strips = [one for one in memory.people() if one.faces > 1], []
    for group in groups[:SHOWN_GROUPS]:
        photos = memory.photos_of(group.person)
        ids = (face.id or 0 for faces in photos for face in faces if face.person == group.person)
        with transaction(memory, write=False) as state:
            jpegs = list(map(state.store.faces.thumbnail, islice(ids, SHOWN_FACES)))
        pictures = strip(Image.open(io.BytesIO(jpeg)) for jpeg in jpegs)
        strips.append(figure(pictures, f"{group.person}: {group.faces} faces", height=96))
    text = (
        f"Without being told any names, it made {counted(len(groups), 'group')} of faces that "
        "seem to be one person. The largest come first."
    )
    return section("People", text, row(strips))


def _head(photos: tuple[Faces[RecognisedFace], ...], seed: int) -> list[Html]:
    stills = [
        faces for faces in photos if faces and not (faces[0].time is not None or faces[0].page)
    ]
    if not stills:
        return []
    clearest = max(stills, key=lambda faces: faces[0].quality * min(faces[0].box[2], 150))
    head = fit(clearest.source, texture=True, seed=seed)
    pictures = figure(head.draw()), figure(head.draw_views(), height=600)
    return [section("In 3D", "The clearest face, explained as a head.", *pictures)]


def _next(folder: str) -> Html:
    commands = f"fusiform scan {shlex.quote(folder)}\nfusiform review"
    text = "The first command remembers all the faces, and the second opens a page to name them."
    return section("To go on", text, tag("pre", commands))
