"""`fit`: from a photo, and perhaps a memory, to a 3D head."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fusiform.api.fit_result import Fit
from fusiform.api.memory import Memory
from fusiform.arrays import Points
from fusiform.encoders.loading import EncoderLike
from fusiform.errors import NoFaceError, PhotoError
from fusiform.face3d.inference.belief import Belief, pooled_belief
from fusiform.face3d.inference.explanation import Recollection, explain
from fusiform.face3d.inference.initialisation import KnownHead
from fusiform.face3d.loading import FaceModelLike, load_face_model, load_recogniser
from fusiform.io.photos import PathLike, Photo, Source, read
from fusiform.memory import heads
from fusiform.memory.catalogue import to_alignments
from fusiform.parallel import on_cores
from fusiform.perception import Perception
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
            *(model, recogniser, pixels.pixels, subject.alignment, subject.recollection),
            optimise=method == "fast",
            sweeps=sweeps,
            rng=np.random.default_rng(seed),
        )
    if memory:
        evidence = explanation.evidence.loosened().to_bytes()
        with _opened(memory) as opened, opened.transaction(write=True) as state:
            heads.save(state.store, subject.id, model.fingerprint, evidence)
    own = subject.recollection.own
    return Fit(
        subject.face, 1 + (own.size if own else 0), model, explanation, pixels, subject.alignment
    )


@dataclass(frozen=True, eq=False)
class _Subject:
    face: Face
    alignment: Points
    recollection: Recollection
    id: int = 0


def _opened(memory: Memory | PathLike) -> AbstractContextManager[Memory]:
    return nullcontext(memory) if isinstance(memory, Memory) else Memory(memory)


def _found(perception: Perception, photo: Photo, index: int) -> _Subject:
    look = perception.look(photo, main_face=index == 0)
    _require_face(photo, index, len(look.alignments))
    return _Subject(look.faces()[index], look.alignments[index], Recollection())


def _remembered(memory: Memory, source: Source, photo: Photo, index: int, model: str) -> _Subject:
    (faces,) = memory.scan_each([source])
    if isinstance(faces, PhotoError):
        raise faces
    _require_face(photo, index, len(faces))
    face, number = faces[index], faces[index].id or 0
    with memory.transaction(write=False) as state:
        store = state.store
        place = store.run("SELECT x, y, width, tilt FROM faces WHERE id = ?", number).fetchall()
        own = heads.of_same(store, number, model)
        strangers = {} if face.familiar else heads.of_strangers(store, number, model)
    _require_face(photo, 0, len(place))
    recollection = Recollection(
        own=_known_head(face.person or "", own) if own else None,
        is_familiar=face.familiar,
        strangers=[_known_head(*group) for group in strangers.items()],
    )
    return _Subject(face, to_alignments(place)[0] / photo.reduction, recollection, number)


def _known_head(label: str, evidence: list[bytes]) -> KnownHead:
    return KnownHead(label, pooled_belief(map(Belief.from_bytes, evidence)), len(evidence))


def _require_face(photo: Photo, index: int, count: int) -> None:
    if not count:
        raise NoFaceError(photo.name)
    if index >= count:
        raise PhotoError(photo.name, f"there is no face {index}; its faces are 0 to {count - 1}")
