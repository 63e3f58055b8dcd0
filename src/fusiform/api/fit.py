"""`fit`: from a photo, and perhaps a memory, to a 3D head."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fusiform.api.fit_result import Fit
from fusiform.api.memory import Memory, transaction
from fusiform.arrays import Points
from fusiform.encoders.interface import EncoderLike
from fusiform.errors import NoFaceError, PhotoError
from fusiform.face3d.inference.gaussian import Gaussian, person_posterior
from fusiform.face3d.inference.initialisation import EarlierFits, KnownHead
from fusiform.face3d.inference.methods import explain_by_optimising, explain_by_sampling
from fusiform.face3d.loading import FaceModelLike, load_face_model, load_recogniser
from fusiform.geometry.scene import Scene
from fusiform.io.photos import PathLike, Photo, Source, read
from fusiform.memory.names import group_label
from fusiform.parallel import on_cores
from fusiform.perception import Perception
from fusiform.results import Face, faces_of

Method = Literal["fast", "paper"]
METHODS = {"fast": (explain_by_optimising, 5), "paper": (explain_by_sampling, 100)}
"""Each method's function, and its usual number of sweeps."""


def fit(
    photo: Source,
    *,
    face: int = 0,
    face_model: FaceModelLike = "builtin",
    memory: Memory | PathLike | None = None,
    method: Method = "fast",
    sweeps: int | None = None,
    features: str = "hierarchy",
    encoder: EncoderLike | None = None,
    finder: str | None = None,
    min_face: float | None = None,
    seed: int = 0,
) -> Fit:
    """Explain a face in a photo as a 3D head.

    Parameters
    ----------
    photo
        A path, a file's bytes, a Pillow image or an RGB array.
    face
        Which face to fit; 0 is the main one.
    face_model
        As for `load_face_model`.
    memory
        A `Memory` or its path. The photo is scanned into it with its own encoder and finder, the
        fit builds on the person's earlier fits, and later ones build on this.
    method
        "fast" optimises and then samples. "paper" leaves shape and colour to the sampler alone.
    sweeps
        Of the sampler: by default 5, or 100 for the paper's method.
    features
        What the bottom-up guess reads: "hierarchy", or "vgg16", which is a 550 MB download.
    encoder, finder
        As for `find_faces`. They are not used with a `memory`.
    min_face
        The narrowest face to find, in pixels.
    seed
        Of the sampler.

    Returns
    -------
    Fit
        The head, its view and their uncertainty.

    Raises
    ------
    NoFaceError
        If the photo has no face.
    PhotoError
        If it cannot be read, or has no face with this number.
    ModelError
        If the face model or the encoder cannot be loaded.
    ValueError
        If `method` or `features` is unknown, or `face` or `sweeps` is negative.
    """
    if method not in METHODS:
        raise ValueError(f"method must be one of {tuple(METHODS)}, not {method!r}")
    explain, usual_sweeps = METHODS[method]
    sweeps = usual_sweeps if sweeps is None else sweeps
    if min(face, sweeps) < 0:
        raise ValueError("face and sweeps must not be negative")
    model = load_face_model(face_model)
    if memory:
        with _opened(memory) as opened:
            pixels, subject = _remembered(opened, photo, face, model.fingerprint, min_face)
    else:
        perception = Perception.load(encoder, finder, min_face)
        pixels = perception.read(photo, colour=True)
        subject = _found(perception, pixels, face)
    recogniser = load_recogniser(model, features)
    with on_cores():
        explanation = explain(
            model,
            recogniser,
            pixels.pixels,
            subject.alignment,
            subject.earlier,
            sweeps=sweeps,
            rng=np.random.default_rng(seed),
        )
    if memory:
        evidence = explanation.evidence.widened().to_bytes()
        with _opened(memory) as opened, transaction(opened, write=True) as state:
            state.store.heads.save(subject.id, model.fingerprint, evidence)
    own = subject.earlier.own
    return Fit(
        subject.face, 1 + (own.size if own else 0), model, explanation, pixels, subject.alignment
    )


@dataclass(frozen=True, eq=False)
class _Subject:
    face: Face
    alignment: Points
    earlier: EarlierFits
    id: int = 0


def _opened(memory: Memory | PathLike) -> AbstractContextManager[Memory]:
    return nullcontext(memory) if isinstance(memory, Memory) else Memory(memory)


def _found(perception: Perception, photo: Photo, index: int) -> _Subject:
    detections = perception.detect(Scene(photo), main_face=index == 0)
    _require_face(photo.name, index, len(detections))
    return _Subject(faces_of(photo, detections)[index], detections.alignments[index], EarlierFits())


def _remembered(
    memory: Memory, source: Source, index: int, model: str, min_face: float | None
) -> tuple[Photo, _Subject]:
    (faces,) = memory.scan_each([source])
    if isinstance(faces, PhotoError):
        raise faces
    _require_face(faces.photo, index, len(faces))
    face, number = faces[index], faces[index].id or 0
    photo = read(source, colour=True, min_face=min_face, page=face.page, time=face.time)
    with transaction(memory, write=False) as state:
        alignment, heads = state.store.faces.alignment(number), state.store.heads
        own = heads.of_same_person(number, model)
        strangers = {} if face.familiar else heads.of_strangers(number, model)
    if alignment is None:
        raise NoFaceError(faces.photo)
    earlier = EarlierFits(
        own=_known_head(face.person or "", own) if own else None,
        is_familiar=face.familiar,
        strangers=[_known_head(group_label(group), fits) for group, fits in strangers.items()],
    )
    return photo, _Subject(face, alignment / photo.reduction, earlier, number)


def _known_head(label: str, evidence: list[bytes]) -> KnownHead:
    return KnownHead(label, person_posterior(map(Gaussian.from_bytes, evidence)), len(evidence))


def _require_face(photo: str, index: int, count: int) -> None:
    if not count:
        raise NoFaceError(photo)
    if index >= count:
        raise PhotoError(photo, f"there is no face {index}; its faces are 0 to {count - 1}")
