"""The two stages as a `FaceFinder`."""

from functools import cache
from pathlib import Path

from fusiform import nn
from fusiform.encoders.interface import Encoder
from fusiform.finders.builtin.proposer import propose
from fusiform.finders.builtin.verifier import verify
from fusiform.finders.interface import in_register
from fusiform.geometry.detections import Detections
from fusiform.geometry.listing import listed
from fusiform.geometry.scene import Scene

WEIGHTS = Path(__file__).parents[2] / "models" / "finder.safetensors"


class BuiltinFinder:
    """Finds faces at any tilt. If `encoder` has a consensus, that brings them into register."""

    name = "builtin"
    needs_colour = True

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def find(self, scene: Scene, main_face: bool) -> Detections:
        """See `FaceFinder.find`."""
        proposals = propose(network("proposer"), scene.octaves, scene.min_face)
        candidates = verify(network("verifier"), scene.octaves, proposals)
        height, width = scene.photo.pixels.shape[:2]
        faces = listed(candidates[candidates.scores > 0.5], width, height, scene.min_face)
        return in_register(faces[: 1 if main_face else None], scene, self._encoder)


@cache
def network(name: str) -> nn.Network:
    """Return the bundled "proposer" or "verifier"."""
    return nn.Network(nn.load(WEIGHTS)[name])
