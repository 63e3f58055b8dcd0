"""`verify`: whether two photos show one person."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from PIL import Image

from fusiform.arrays import Floats, Points
from fusiform.encoders.interface import EncoderLike
from fusiform.errors import NoFaceError
from fusiform.geometry.alignments import grid
from fusiform.geometry.scene import Scene
from fusiform.io.photos import Source, name_of
from fusiform.parallel import shared_map
from fusiform.perception import Perception
from fusiform.results import Face, Faces, Verdict, Verification, faces_of
from fusiform.scoring.calibration import Calibration

SAME_FROM = 0.99
DIFFERENT_UP_TO = 0.12
"""`verify` asks more of "same", as a wrong merge costs more than a split."""
SETTING_PIXELS = 12
"""Across the face, in a thumbnail that takes in the light on it and the backdrop round it."""
SETTING_GAPS = (24.5, 33.5)
"""Median grey differences of such thumbnails, which 1% and 10% of LFW's strangers are under."""


@dataclass(frozen=True, eq=False)
class MainFace:
    """What a verdict needs of a photo: the `signature`, and a thumbnail of the `setting`."""

    signature: Floats
    setting: Floats

    @classmethod
    def of(cls, perception: Perception, scene: Scene, alignment: Points) -> Self:
        """Describe the face at `alignment` in `scene`, as `perception` sees it."""
        points = grid(2 * SETTING_PIXELS, 5 * SETTING_PIXELS // 3, SETTING_PIXELS)
        setting = scene.pyramid.crop(alignment, points, SETTING_PIXELS)
        return cls(perception.signatures(scene, alignment[None])[0], setting)

    def compared_with(self, other: Self, calibration: Calibration) -> tuple[float, float]:
        """Return the probability that `other` is this person, by `calibration`, and the cosine.

        Strangers look more alike in photos that look alike, as those of one camera and room do.
        """
        gaps = abs(self.setting - other.setting)[np.minimum(self.setting, other.setting) >= 0]
        shared = float(np.interp(np.median(gaps), SETTING_GAPS, (1, 0))) if gaps.size else 0
        probability = calibration.probability(self.signature, other.signature, shared)
        return float(probability), float(self.signature @ other.signature)


def verdict_for(probability: float) -> Verdict:
    """Return the verdict for a `probability` of one person."""
    if probability >= SAME_FROM:
        return "same"
    return "different" if probability <= DIFFERENT_UP_TO else "unsure"


def main_face_of(perception: Perception, source: Source) -> tuple[Faces[Face], MainFace]:
    """Return the main face of `source` as `perception` sees it: to show, and to compare.

    Raises NoFaceError if there is none, and PhotoError if the photo cannot be read.
    """
    scene = Scene(perception.read(source))
    detections = perception.detect(scene, main_face=True)
    if not detections:
        raise NoFaceError(name_of(source))
    face = MainFace.of(perception, scene, detections.alignments[0])
    return Faces(source, faces_of(scene.photo, detections, face.signature[None])), face


def verify(
    first: Source,
    second: Source,
    *,
    encoder: EncoderLike | None = None,
    finder: str | None = None,
    min_face: float | None = None,
) -> Verification:
    """Say whether the main faces of two photos are one person.

    Parameters
    ----------
    first, second
        The photos, in either order.
    encoder, finder, min_face
        As for `find_faces`.

    Returns
    -------
    Verification
        "same", "different" or "unsure", with the probability behind it.

    Raises
    ------
    NoFaceError
        If either photo shows no face.
    PhotoError
        If either cannot be read.
    ModelError
        If the encoder or the finder cannot be loaded, or the encoder is not calibrated.
    ValueError
        If the finder is unknown, or `min_face` is under 20.
    """
    perception = Perception.load(encoder, finder, min_face)
    # Two threads must not share a Pillow image.
    each = map if isinstance(first, Image.Image) else shared_map
    (faces, face), (other_faces, other) = each(partial(main_face_of, perception), [first, second])
    probability, cosine = face.compared_with(other, perception.encoder.calibration)
    return Verification(verdict_for(probability), probability, cosine, (faces, other_faces))
