"""`render`: a folder of invented people, with the truth about every picture."""

import json
from contextlib import suppress
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from fusiform.face3d.head import SIZES, TRUTH, Head
from fusiform.face3d.loading import FaceModelLike, load_face_model
from fusiform.face3d.render.ranges import Ranges
from fusiform.face3d.render.synthetic_people import SyntheticPeople
from fusiform.geometry.detections import Detections
from fusiform.io.files import replacing
from fusiform.io.photos import PathLike
from fusiform.parallel import ordered_map
from fusiform.results import face_fields

_SOFTWARE = "fusiform render"


def render(
    out: PathLike,
    *,
    people: int = 6,
    views: int = 4,
    size: int = 256,
    face_model: FaceModelLike = "builtin",
    ranges: Ranges | None = None,
    clutter: bool = True,
    noise: float = 0.0,
    seed: int = 0,
    jobs: int | None = None,
) -> list[dict[str, Any]]:
    """Write a subfolder per invented person, with their pictures, `mesh.ply` and `truth.json`.

    Parameters
    ----------
    out
        The folder. Earlier renders in it are removed, and nothing else.
    people
        How many people to invent.
    views
        How many pictures to make of each.
    size
        Each picture's side, from 32 to 2048 pixels.
    face_model
        As for `load_face_model`.
    ranges
        Of pose, camera and light; by default `Ranges()`.
    clutter
        Whether the background is random shapes, or plain grey.
    noise
        The deviation of each pixel's noise, from 0 to 1.
    seed
        It decides the people and their views.
    jobs
        Threads; all cores by default.

    Returns
    -------
    list of dict
        Each picture's `photo` (its path), `person`, `box`, `pose`, `camera`, `light` and
        `landmarks`.

    Raises
    ------
    ValueError
        If a count, the size or the noise is out of range.
    ModelError
        If the face model cannot be loaded.
    DataError
        If a picture would overwrite a photo, or a file cannot be written.
    """
    if min(people, views) < 1 or size not in SIZES or not 0 <= noise <= 1:
        raise ValueError(
            "give 1 or more people and views, a size of 32 to 2048 and noise of 0 to 1"
        )
    synthetic = SyntheticPeople(
        load_face_model(face_model), seed, size, ranges or Ranges(), clutter, noise
    )
    out = Path(out)
    _clear(out)

    def write_picture(job: tuple[int, int]) -> dict[str, Any]:
        person, shot = job
        portrait, path = (
            synthetic.portrait(person, shot),
            _folder(out, person) / f"{shot + 1:03}.png",
        )
        save_render(Image.fromarray(portrait.pixels), path)
        marks = np.column_stack([portrait.landmarks.real, portrait.landmarks.imag])
        return {
            "photo": str(path),
            "person": path.parent.name,
            "box": face_fields(
                Detections.estimated(portrait.alignment[None], np.ones(1)), size, size
            )[0]["box"],
            **asdict(portrait.view),
            "landmarks": marks.round(2).tolist(),
        }

    def write_truth(person: int, pictures: list[dict[str, Any]]) -> None:
        truth = Head(synthetic.model, synthetic.latents(person)).record() | {
            "pictures": [own | {"photo": Path(own["photo"]).name} for own in pictures],
        }
        with replacing(_folder(out, person) / TRUTH) as file:
            file.write(json.dumps(truth).encode())

    records: list[dict[str, Any]] = []
    for record in ordered_map(write_picture, product(range(people), range(views)), jobs):
        records.append(record)
        if len(records) % views == 0:
            person = len(records) // views - 1
            write_truth(person, records[-views:])
            synthetic.head(person).save(_folder(out, person) / "mesh.ply")
    return records


def save_render(picture: Image.Image, path: Path) -> None:
    """Write a PNG that is marked as a render. It may replace another such, but never a photo."""
    credit = PngInfo()
    credit.add_text("Software", _SOFTWARE)
    with replacing(path, over_photo=_is_rendered(path)) as file:
        picture.save(file, "PNG", compress_level=1, pnginfo=credit)


def _folder(out: Path, person: int) -> Path:
    return out / f"person-{person + 1:03}"


def _clear(out: Path) -> None:
    """Remove an earlier result, and nothing else."""
    for folder in out.glob("person-*"):
        rendered = [path for path in folder.glob("*.png") if _is_rendered(path)]
        for path in [*rendered, folder / TRUTH, folder / "mesh.ply"] if rendered else []:
            path.unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()


def _is_rendered(path: Path) -> bool:
    with suppress(OSError), Image.open(path, formats=["PNG"]) as picture:
        return picture.info.get("Software") == _SOFTWARE
    return False
