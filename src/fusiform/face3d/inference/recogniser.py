"""The latents recogniser: a bottom-up guess, read linearly from frozen image features."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.face3d.models.morphable import LATENT_SHAPE
from fusiform.face3d.render.view import NEARNESS, VIEW_VALUES, View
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


@dataclass(frozen=True, eq=False)
class Guess:
    """Latents and a view to start from."""

    latents: Floats
    view: View


@dataclass(frozen=True)
class Recogniser:
    """A linear readout from one of the `FEATURES`."""

    features: str
    readout: Linear
    """It gives a view's vector and then the latents."""

    def guess(self, pixels: Bytes, alignment: Points) -> Guess:
        """Return the head and the view of the face at `alignment` in the RGB `pixels`."""
        view, latents = np.split(
            self.readout(FEATURES[self.features](pixels, alignment)), [VIEW_VALUES]
        )
        view[NEARNESS] = 1
        return Guess(
            latents.reshape(LATENT_SHAPE).astype(np.float64),
            View.of(view).carried(UNIT_ALIGNMENT, alignment),
        )
