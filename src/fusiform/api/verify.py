"""`verify`: whether two photos show one person."""

from functools import partial

import numpy as np
from PIL import Image

from fusiform.arrays import Floats
from fusiform.encoders.interface import Encoder, EncoderLike
from fusiform.errors import NoFaceError
from fusiform.io.photos import Source, name_of
from fusiform.parallel import shared_map
from fusiform.perception import Perception
from fusiform.results import Face, Faces, Verdict, Verification
from fusiform.scoring.calibration import Calibration

SAME_FROM = 0.99
DIFFERENT_UP_TO = 0.12
"""`verify` asks more of "same", as a wrong merge costs more than a split."""


def compare(calibration: Calibration, signatures: Floats, qualities: Floats) -> tuple[float, float]:
    """Return the probability of one person by `calibration`, and the cosine, for two faces.

    `signatures` and `qualities` have a row for each.
    """
    faces = calibration.faces(signatures, qualities)
    return calibration.probability(faces[:1], faces[1:]).item(), float(
        signatures[0] @ signatures[1]
    )


def verdict_for(probability: float) -> Verdict:
    """Return the verdict for a `probability` of one person."""
    if probability >= SAME_FROM:
        return "same"
    return "different" if probability <= DIFFERENT_UP_TO else "unsure"


def _main_face(perception: Perception, given: tuple[Source, float]) -> Faces[Face]:
    source, quality = given
    if isinstance(source, np.ndarray) and source.ndim == 1 and source.dtype.kind == "f":
        return _face_given(perception.encoder, source, quality)
    if not (faces := perception.see(source, main_face=True)):
        raise NoFaceError(name_of(source))
    return faces


def _face_given(encoder: Encoder, signature: Floats, quality: float) -> Faces[Face]:
    if signature.shape != (encoder.dimensions,) or not 0.99 < signature @ signature < 1.01:
        raise ValueError(
            f"a signature from {encoder.name} has {encoder.dimensions} values "
            "and a length of one; name the encoder that made these"
        )
    face = Face((0, 0, 0, 0), 1, 0, signature.astype(np.float32), quality=quality)
    return Faces(np.zeros((1, 1), np.uint8), (face,))


def verify(
    first: Source,
    second: Source,
    *,
    qualities: tuple[float, float] = (1, 1),
    encoder: EncoderLike | None = None,
    finder: str | None = None,
    min_face: float | None = None,
) -> Verification:
    """Say whether the main faces of two photos are one person.

    Parameters
    ----------
    first, second
        The photos, in either order. Either may instead be a signature that this encoder made.
    qualities
        Those that `encode` gave with the signatures. Without them the faces are taken to be clear.
    encoder, finder, min_face
        As for `find_faces`.

    Returns
    -------
    Verification
        "same", "different" or "unsure", with the probability behind it. That is 0.5 if a face is
        too blurred, small or covered to judge.

    Raises
    ------
    NoFaceError
        If either photo shows no face.
    PhotoError
        If either cannot be read.
    ModelError
        If the encoder or the finder cannot be loaded, or the encoder is not calibrated.
    ValueError
        If the finder is unknown, `min_face` is under 20, or a signature is not this encoder's.
    """
    perception = Perception.load(encoder, finder, min_face)
    # Two threads must not share a Pillow image.
    each = map if isinstance(first, Image.Image) else shared_map
    one, other = each(
        partial(_main_face, perception), [(first, qualities[0]), (second, qualities[1])]
    )
    faces = one[0], other[0]
    signatures = np.array([face.signature for face in faces])
    judged = np.array([face.quality for face in faces])
    probability, cosine = compare(perception.encoder.calibration, signatures, judged)
    return Verification(verdict_for(probability), probability, cosine, (one, other))
