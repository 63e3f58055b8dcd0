"""What the encoders that run a network on ArcFace's square crop have in common."""

from collections.abc import Callable, Sequence

import numpy as np

from fusiform.arrays import Bytes, Floats, Ints, Points, unit
from fusiform.encoders.interface import Encoder
from fusiform.geometry.arcface import ALIGNMENT, SIDE
from fusiform.geometry.crops import crop
from fusiform.geometry.scene import Scene
from fusiform.parallel import shared_rows


class NetworkEncoder(Encoder):
    """An encoder whose signature is its network's output, at unit length."""

    needs_colour = True
    _network: Callable[[Bytes], Floats]

    def signatures(self, scene: Scene, alignments: Points) -> Floats:
        """See `Encoder.signatures`."""
        return self.all_signatures([(scene, alignments)])

    def all_signatures(self, faces: Sequence[tuple[Scene, Points]]) -> Floats:
        """See `Encoder.all_signatures`. The weights stay in the cache from one face to the next."""
        return unit(self._outputs(faces))

    def _outputs(self, faces: Sequence[tuple[Scene, Points]]) -> Floats:
        places = [(scene.photo.pixels, own) for scene, alignments in faces for own in alignments]

        def run(rows: Ints) -> Floats:
            crops = np.empty((len(rows), SIDE, SIDE, 3), np.uint8)
            for own, row in zip(crops, rows, strict=True):
                own[:] = crop(*places[int(row)], SIDE, ALIGNMENT)
            return self._network(crops)

        return shared_rows(run, np.arange(len(places)), least=1).reshape(-1, self.dimensions)
