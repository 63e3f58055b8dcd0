"""`encode`: the signatures of the faces in many photos."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fusiform.api.signature_files import row_type, rows_of
from fusiform.batch import attempts
from fusiform.encoders.interface import EncoderLike
from fusiform.errors import PhotoError
from fusiform.geometry.alignments import Box
from fusiform.geometry.scene import Scene
from fusiform.io.folders import Sources, expand
from fusiform.io.photos import Source, read
from fusiform.io.resolution import SMALLEST_MIN_FACE
from fusiform.perception import Perception
from fusiform.remote import Client
from fusiform.results import Encoding, Face, Faces, faces_of


def encode(
    photos: Sources,
    *,
    boxes: Sequence[Sequence[Box]] | None = None,
    main_face: bool = False,
    encoder: EncoderLike | None = None,
    finder: str | None = None,
    min_face: float | None = None,
    jobs: int | None = None,
    client: Client | None = None,
) -> Encoding:
    """Compute the signature of every face in photos and folders.

    Parameters
    ----------
    photos
        One or more photos, or folders to read recursively.
    boxes
        For each photo, the (x, y, width, height) of its faces, which are then not searched for.
        A lone photo may have its list as it is.
        Each gives a row, in order. A low score there says that no face was seen in the box.
    main_face
        Whether to keep only each photo's main face.
    encoder, finder, min_face
        As for `find_faces`.
    jobs
        Threads; all cores by default.
    client
        A Dask client, whose workers then read the photos.

    Returns
    -------
    Encoding
        A row per face. Photos that cannot be read stop nothing, and are listed in its `errors`.

    Raises
    ------
    ClusterError
        If the workers cannot do the work.
    ModelError
        If the encoder or the finder cannot be loaded.
    ValueError
        If the finder is unknown, `min_face` is under 20, or `boxes` do not fit the photos.
    """
    perception = Perception.load(encoder, finder, min_face)
    if boxes is None:
        outcomes = perception.see_all(photos, main_face=main_face, jobs=jobs, client=client)
    else:
        outcomes = _see_boxes(perception, list(expand(photos)), boxes, jobs, client)
    names, rows, errors = [], [], []
    for index, outcome in enumerate(outcomes):
        if isinstance(outcome, PhotoError):
            errors.append(outcome)
        else:
            names += [outcome.photo] * len(outcome)
            rows += rows_of(index, outcome)
    table = np.array(rows, row_type(perception.encoder))
    return Encoding(
        photos=np.array(names, np.str_),
        errors=tuple(errors),
        encoder=perception.encoder.name,
        fingerprint=perception.encoder.fingerprint,
        **{name: table[name].copy() for name in table.dtype.names or ()},
    )


def _see_boxes(
    perception: Perception,
    sources: list[Source],
    boxes: Sequence[Sequence[Box]],
    jobs: int | None,
    client: Client | None,
) -> Iterator[Faces[Face] | PhotoError]:
    if len(sources) == 1 and len(boxes) and np.ndim(boxes[0]) == 1 and len(boxes[0]):
        boxes = [boxes]  # type: ignore[list-item]
    if len(boxes) != len(sources):
        raise ValueError(f"give a list of boxes for each of the {len(sources)} photos")
    works = (partial(_faces_in_boxes, perception, own) for own in boxes)
    outcomes = attempts(zip(sources, works, strict=True), jobs, client)
    for source, outcome in zip(sources, outcomes, strict=True):
        yield outcome if isinstance(outcome, PhotoError) else Faces(source, outcome or ())


def _faces_in_boxes(
    perception: Perception, boxes: Sequence[Box], sources: list[Source]
) -> list[tuple[Face, ...]]:
    narrowest = min((min(np.ravel(box)[2:], default=0) for box in boxes), default=0)
    scene = Scene(read(sources[0], colour=True, min_face=max(SMALLEST_MIN_FACE, narrowest)))
    found = perception.in_boxes(scene, boxes)
    faces = faces_of(scene.photo, found, perception.signatures(scene, found.alignments))
    given = (tuple(map(round, box)) for box in boxes)
    return [tuple(replace(face, box=box) for face, box in zip(faces, given, strict=True))]  # type: ignore[arg-type]
