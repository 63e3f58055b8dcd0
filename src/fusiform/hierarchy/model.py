"""The whole trained hierarchy."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus.finder import Finder
from fusiform.hierarchy.identities import Discriminant, PersonPooling
from fusiform.hierarchy.local_templates import LocalTemplates
from fusiform.hierarchy.whole_templates import WholeTemplates
from fusiform.parallel import shared_map
from fusiform.scoring.calibration import Calibration


@dataclass(frozen=True)
class LowerLayers:
    """Everything that is learned without names."""

    finder: Finder
    templates: tuple[LocalTemplates | WholeTemplates, ...]

    def respond(self, pyramid: Pyramid, alignment: Points) -> Floats:
        """Return layer 2 of the face at `alignment` in `pyramid`, over all feature types."""
        return np.hstack([bank.respond(pyramid, alignment) for bank in self.templates])

    def respond_anywhere(self, pyramid: Pyramid, strongest: Points) -> Floats:
        """Layer 2 pooled over a whole picture.

        Templates that search each take their own best window. The others only make sense round one
        window, so they take the consensus's `strongest`.
        """
        return np.hstack(
            [
                bank.respond(pyramid, None)
                if isinstance(bank, WholeTemplates) and bank.searches
                else bank.respond(pyramid, strongest)
                for bank in self.templates
            ]
        )


@dataclass(frozen=True)
class Model:
    """Everything that training learns, and that a model file holds."""

    lower: LowerLayers
    identities: Discriminant | PersonPooling
    calibration: Calibration

    def signatures(self, pyramid: Pyramid, alignments: Points) -> Floats:
        """Return a unit-length row for each of the `alignments` in `pyramid`."""
        if not len(alignments):
            return np.empty((0, self.identities.dimensions), np.float32)
        return self.identities(
            np.stack(shared_map(partial(self.lower.respond, pyramid), list(alignments)))
        )
