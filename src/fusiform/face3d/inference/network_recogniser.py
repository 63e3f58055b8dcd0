"""The bundled recogniser: a small network that guesses the built-in model's state from a crop."""

from pathlib import Path

import numpy as np

from fusiform import nn
from fusiform.arrays import Bytes, Points
from fusiform.face3d.inference.recogniser import read_out
from fusiform.face3d.inference.state import Estimate
from fusiform.geometry import crops

WEIGHTS = Path(__file__).parents[2] / "models" / "recogniser.safetensors"
SIDE = 64
ALIGNMENT = np.array([32 + 32j, 42])
"""Where the face lies in the network's crop."""


class NetworkRecogniser:
    """A `Recogniser` that learned from renders, and from the model's own good fits of photos."""

    def __init__(self) -> None:
        self._network = nn.Network(nn.load(WEIGHTS)["recogniser"])

    def guess(self, pixels: Bytes, alignment: Points) -> Estimate:
        """See `Recogniser.guess`."""
        return read_out(self._network(crop(pixels, alignment)[None])[0], alignment)


def crop(pixels: Bytes, alignment: Points) -> Bytes:
    """Return what the network sees of the face at `alignment` in the RGB `pixels`."""
    return crops.crop(pixels, alignment, SIDE, ALIGNMENT)
