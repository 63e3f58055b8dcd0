"""`fit`: from a photo, and perhaps a memory, to a 3D head."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fusiform.arrays import Points
from fusiform.encoders.loading import EncoderLike
from fusiform.errors import NoFaceError, PhotoError
from fusiform.face3d.belief import Belief, cluster_of
from fusiform.face3d.inference import Recollection, explain
from fusiform.face3d.loading import FaceModelLike, load_face_model, load_recogniser
from fusiform.face3d.recall import Cluster
from fusiform.memory import heads
from fusiform.memory.catalogue import to_frames
from fusiform.parallel import on_cores
from fusiform.photos import PathLike, Photo, Source, read
from fusiform.pipeline.fitted import Fit
from fusiform.pipeline.memory import Memory
from fusiform.pipeline.perception import Perception
from fusiform.results import Face

Method = Literal["fast", "paper"]
SWEEPS = {"fast": 5, "paper": 100}


def fit(
    photo: Source,
    *,
    face: int = 0,
    face_model: FaceModelLike = "builtin",
    memory: Memory | PathLike | None = None,
    method: Method = "fast",
    sweeps: int | None = None,
    features: str = "hierarchy",
    encoder: EncoderLike = "hierarchy",
    finder: str = "consensus",
    min_face: float | None = None,
    seed: int = 0,
) -> Fit:
    """Explain a photo's main face, or its `face`-th after that, as a 3D head.

    "fast" optimises and then samples; "paper" leaves shape and colour to the sampler alone. With a
    `memory`, the photo is scanned into it with its own finder, the fit builds on the person's
    earlier fits, and later ones build on this.
    """
    if method not in SWEEPS:
        raise ValueError(f"method must be one of {tuple(SWEEPS)}, not {method!r}")
    sweeps = SWEEPS[method] if sweeps is None else sweeps
    if min(face, sweeps) < 0:
        raise ValueError("face and sweeps must not be negative")
    model, pixels = load_face_model(face_model), read(photo, colour=True, min_face=min_face)
    if memory:
        with _opened(memory) as opened:
            subject = _remembered(opened, photo, pixels, face, model.fingerprint)
    else:
        subject = _found(Perception.load(encoder, finder), pixels, face)
    recogniser = load_recogniser(model, features)
    with on_cores():
        explanation = explain(
            *(model, recogniser, pixels.pixels, subject.frame, subject.recollection),
            optimise=method == "fast",
            sweeps=sweeps,
            rng=np.random.default_rng(seed),
        )
    if memory:
        evidence = explanation.evidence.loosened().to_bytes()
        with _opened(memory) as opened, opened.thinking(write=True) as mind:
            heads.save(mind.store, subject.id, model.fingerprint, evidence)
    own = subject.recollection.own
    return Fit(
        subject.face, 1 + (own.size if own else 0), model, explanation, pixels, subject.frame
    )


@dataclass(frozen=True, eq=False)
class _Subject:
    face: Face
    frame: Points
    recollection: Recollection
    id: int = 0


def _opened(memory: Memory | PathLike) -> AbstractContextManager[Memory]:
    return nullcontext(memory) if isinstance(memory, Memory) else Memory(memory)


def _found(perception: Perception, photo: Photo, index: int) -> _Subject:
    look = perception.look(photo, main_face=index == 0)
    _require_face(photo, index, len(look.frames))
    return _Subject(look.faces()[index], look.frames[index], Recollection())


def _remembered(memory: Memory, source: Source, photo: Photo, index: int, model: str) -> _Subject:
    (faces,) = memory.scan_each([source])
    if isinstance(faces, PhotoError):
        raise faces
    _require_face(photo, index, len(faces))
    face, number = faces[index], faces[index].id or 0
    with memory.thinking(write=False) as mind:
        store = mind.store
        place = store.run("SELECT x, y, width, tilt FROM faces WHERE id = ?", number).fetchall()
        own = heads.of_same(store, number, model)
        strangers = {} if face.familiar else heads.of_strangers(store, number, model)
    _require_face(photo, 0, len(place))
    recollection = Recollection(
        own=_cluster(face.person or "", own) if own else None,
        is_familiar=face.familiar,
        strangers=[_cluster(*group) for group in strangers.items()],
    )
    return _Subject(face, to_frames(place)[0] / photo.reduction, recollection, number)


def _cluster(label: str, evidence: list[bytes]) -> Cluster:
    return Cluster(label, cluster_of(map(Belief.from_bytes, evidence)), len(evidence))


def _require_face(photo: Photo, index: int, count: int) -> None:
    if not count:
        raise NoFaceError(photo.name)
    if index >= count:
        raise PhotoError(photo.name, f"there is no face {index}; its faces are 0 to {count - 1}")
