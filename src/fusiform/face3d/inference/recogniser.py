"""The latents recogniser: a bottom-up guess, read linearly from frozen image features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.face3d.inference.state import EXPRESSION, Estimate
from fusiform.face3d.render.view import NEARNESS
from fusiform.geometry import crops
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus.refinement import glance
from fusiform.hierarchy.features.windows import Window
from fusiform.numerics.linear import Linear

UNIT_ALIGNMENT = np.array([0j, 1])
"""Views are read out in face widths from the alignment's centre."""
_CELLS = Window(rows=13, columns=11, pixels_per_cell=6, pixels_per_face=60)
_THUMBNAIL = 12


def hierarchy_features(pixels: Bytes, alignment: Points) -> Floats:
    """Return the hierarchy's layer 1 and a thumbnail of the face at `alignment` in `pixels`.

    Layer 1, unlike layer 2, tells left from right. The thumbnail has the colours that it ignores.
    """
    side = 3 * _THUMBNAIL
    face = crops.crop(pixels, alignment, side, side * np.array([0.5 + 0.5j, 0.85]))
    thumbnail = cv2.resize(face, (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA)
    cells = glance(Pyramid.of_rgb(pixels), alignment[None], _CELLS)[0]
    return np.concatenate([cells, thumbnail.ravel() / np.float32(255)])


def vgg16_features(pixels: Bytes, alignment: Points) -> Floats:
    """Return VGG-16's features of the face at `alignment` in `pixels`, as the paper uses."""
    from fusiform.face3d.inference.vgg import SIDE, load_vgg16

    return load_vgg16()(crops.crop(pixels, alignment, SIDE, SIDE * np.array([0.5 + 0.5j, 0.6])))


FEATURES: dict[str, Callable[[Bytes, Points], Floats]] = {
    "hierarchy": hierarchy_features,
    "vgg16": vgg16_features,
}


class Recogniser(Protocol):
    """Gives the bottom-up guess."""

    def guess(self, pixels: Bytes, alignment: Points) -> Estimate:
        """Return the head and the view of the face at `alignment` in the RGB `pixels`."""


@dataclass(frozen=True)
class LinearRecogniser:
    """A `Recogniser` that reads a state linearly from one of the `FEATURES`."""

    features: str
    readout: Linear

    def guess(self, pixels: Bytes, alignment: Points) -> Estimate:
        """See `Recogniser.guess`."""
        return read_out(self.readout(FEATURES[self.features](pixels, alignment)), alignment)


def as_target(estimate: Estimate, alignment: Points) -> Floats:
    """Return the state that a recogniser should give for a face at `alignment`."""
    return estimate.carried(alignment, UNIT_ALIGNMENT).state.astype(np.float32)


def read_out(outputs: Floats, alignment: Points) -> Estimate:
    """Return what a recogniser's `outputs` mean, for a face at `alignment`."""
    state = outputs.astype(np.float64)
    state[NEARNESS], state[EXPRESSION] = 1, state[EXPRESSION].clip(0, 1)
    return Estimate.of(state).carried(UNIT_ALIGNMENT, alignment)
