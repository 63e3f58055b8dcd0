"""`fit`: from photos, and perhaps a memory, to a 3D head."""

from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Literal

import numpy as np

from fusiform.api.fit_result import Fit
from fusiform.api.fit_subjects import earlier_fits, found_subject, outdated_faces, scanned_subject
from fusiform.api.memory import Memory, transaction
from fusiform.encoders.interface import EncoderLike
from fusiform.face3d.head import Head
from fusiform.face3d.inference.explanation import Explanation
from fusiform.face3d.inference.found_face import FoundFace
from fusiform.face3d.inference.initialisation import EarlierFits
from fusiform.face3d.inference.methods import explain_by_optimising, explain_by_sampling
from fusiform.face3d.loading import FaceModelLike, load_face_model, load_recogniser
from fusiform.face3d.texture import texture_of
from fusiform.io.photos import PathLike, Source
from fusiform.parallel import on_cores, ordered_map
from fusiform.perception import Perception

Method = Literal["fast", "paper"]
METHODS = {"fast": (explain_by_optimising, 16), "paper": (explain_by_sampling, 100)}
"""Each method's function, and its usual number of sweeps."""


def fit(
    photo: Source | list[Source] | tuple[Source, ...],
    *,
    face: int = 0,
    texture: bool = False,
    face_model: FaceModelLike = "builtin",
    memory: Memory | PathLike | None = None,
    method: Method = "fast",
    sweeps: int | None = None,
    features: str | None = None,
    encoder: EncoderLike | None = None,
    finder: str | None = None,
    min_face: float | None = None,
    seed: int = 0,
) -> Fit:
    """Explain a face in a photo as a 3D head.

    Parameters
    ----------
    photo
        A path, a file's bytes, a Pillow image or an RGB array. A list of them is taken to show
        one person: the first is explained, with what the others say about the head.
    face
        Which face to fit, in the first photo; 0 is the main one.
    texture
        Whether to put the photo's own colours on the head.
    face_model
        As for `load_face_model`.
    memory
        A `Memory` or its path. The photo is scanned into it with its own encoder and finder, the
        fit builds on the person's earlier fits, and later ones build on this.
    method
        "fast" optimises and then samples. "paper" leaves shape and colour to the sampler alone.
    sweeps
        Of the sampler: by default 16, or 100 for the paper's method.
    features
        What the bottom-up guess reads: "hierarchy", or "vgg16", which is a 550 MB download.
        By default, a bundled network guesses for the builtin model, and "hierarchy" for others.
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
        If `method` or `features` is unknown, `face` or `sweeps` is negative, or the list is empty.
    """
    if method not in METHODS:
        raise ValueError(f"method must be one of {tuple(METHODS)}, not {method!r}")
    explain, usual_sweeps = METHODS[method]
    sweeps = usual_sweeps if sweeps is None else sweeps
    if min(face, sweeps) < 0:
        raise ValueError("face and sweeps must not be negative")
    if not (sources := photo if isinstance(photo, list | tuple) else [photo]):
        raise ValueError("give at least one photo")
    model = load_face_model(face_model)
    with _opened(memory) as opened:
        subject_in = (
            partial(scanned_subject, opened, min_face=min_face)
            if opened
            else partial(found_subject, Perception.load(encoder, finder, min_face))
        )
        subject, *others = (subject_in(own, 0 if at else face) for at, own in enumerate(sources))
        recogniser = load_recogniser(model, features)

        def kept(number: int, explanation: Explanation) -> bytes:
            evidence = explanation.evidence.widened().to_bytes()
            if opened:
                with transaction(opened, write=True) as state:
                    state.store.heads.save(number, model.fingerprint, evidence)
            return evidence

        def alone(job: tuple[int, FoundFace]) -> tuple[int, Explanation]:
            rng = np.random.default_rng(seed)
            return job[0], explain_by_optimising(
                model, recogniser, job[1], EarlierFits(), sweeps=0, rng=rng
            )

        outdated = outdated_faces(opened, subject.id, model.fingerprint) if opened else ()
        for refitted in ordered_map(alone, outdated):
            kept(*refitted)
        distinct = {other.found.key: (other.id, other.found) for other in others}
        distinct.pop(subject.found.key, None)
        given = [kept(*fitted) for fitted in ordered_map(alone, distinct.values())]
        earlier = earlier_fits(opened, subject, model.fingerprint, given)
        with on_cores():
            rng = np.random.default_rng(seed)
            found = explain(model, recogniser, subject.found, earlier, sweeps=sweeps, rng=rng)
        if opened:
            kept(subject.id, found)
    mesh = model.mesh(found.latents, found.expression)
    colours = texture_of(model, mesh, found.view, subject.found) if texture else None
    head = Head(model, found.latents, found.expression, colours)
    photos = 1 + (earlier.own.size if earlier.own else 0)
    return Fit(subject.face, photos, head, found, subject.photo, subject.found.alignment)


def _opened(memory: Memory | PathLike | None) -> AbstractContextManager[Memory | None]:
    if isinstance(memory, Memory):
        return nullcontext(memory)
    return Memory(memory) if memory else nullcontext()
