"""A hierarchy's consensus as the finder."""

from functools import partial

from fusiform.encoders.hierarchy import bundled_hierarchy
from fusiform.encoders.interface import Encoder
from fusiform.finders.interface import FaceFinder
from fusiform.geometry.detections import Detections
from fusiform.geometry.scene import Scene
from fusiform.hierarchy.consensus.finder import Finder


class ConsensusFinder(FaceFinder):
    """The `consensus` as a `FaceFinder`. Close calls go to the `encoder`, if it can judge."""

    name = "consensus"

    def __init__(self, consensus: Finder, encoder: Encoder) -> None:
        self._consensus = consensus
        self._second_opinion = encoder.face_log_odds
        self.needs_colour = encoder.needs_colour and self._second_opinion is not None

    def find(self, scene: Scene, main_face: bool) -> Detections:
        """See `FaceFinder.find`."""
        opinion = partial(self._second_opinion, scene) if self._second_opinion else None
        return self._consensus.find(
            scene.pyramid, scene.min_face, main_face=main_face, second_opinion=opinion
        )


def load(encoder: Encoder) -> ConsensusFinder:
    """Return the consensus that `encoder` was trained with, or else the bundled one."""
    return ConsensusFinder(encoder.consensus or bundled_hierarchy().model.lower.finder, encoder)
