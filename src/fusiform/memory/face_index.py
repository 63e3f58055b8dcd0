"""Every stored signature in RAM, for finding the faces that resemble a few templates."""

from collections.abc import Iterator

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.memory.store import Store
from fusiform.scoring.calibration import Calibration, Pairs
from fusiform.scoring.templates import Templates

BLOCK = 8192


class FaceIndex:
    """It reads the faces that `store` has gained whenever it is asked.

    Faces that have since been dismissed or deleted stay, so check what it returns. A face is
    measured against the cohort, which costs more than all the rest, only once it is a candidate.
    """

    def __init__(self, store: Store, calibration: Calibration) -> None:
        self._store, self._calibration = store, calibration.among(np.inf)
        self._dimensions = store.settings.encoder().dimensions
        self._blocks: list[tuple[Ints, Templates]] = []

    def likely_pairs(self, templates: Templates, least: float) -> Pairs:
        """Pair faces' ids with rows of `templates` whose uncautious log LR is over `least`."""
        bars = self._calibration.least_cosines_with_any(templates, least)
        found = [Pairs(np.empty(0, np.int64), np.empty(0, np.intp), np.empty(0))]
        for ids, faces in self._up_to_date():
            is_near = np.zeros(len(faces), bool)
            for start in range(0, len(templates), 256):
                some = slice(start, start + 256)
                is_near |= (faces.directions @ templates.directions[some].T > bars[some]).any(1)
            rows = np.flatnonzero(is_near)
            pairs = self._calibration.likely_pairs(
                self._measured(ids, faces, rows), templates, least
            )
            found.append(pairs._replace(firsts=ids[rows[pairs.firsts]]))
        return Pairs(*map(np.concatenate, zip(*found, strict=True)))

    def cosines(self, direction: Floats) -> tuple[Ints, Floats]:
        """Return every face's id, and its cosine with `direction`."""
        blocks = list(self._up_to_date())
        ids = np.concatenate([np.empty(0, np.int64), *(ids for ids, _ in blocks)])
        return ids, np.concatenate([[], *(faces.directions @ direction for _, faces in blocks)])

    def _up_to_date(self) -> Iterator[tuple[Ints, Templates]]:
        blocks, stored = self._blocks, self._store.faces
        while stored.newest() > (last := int(blocks[-1][0][-1]) if blocks else 0):
            ids, signatures = stored.after(last, BLOCK, self._dimensions)
            faces = Templates(signatures, *np.full((2, len(ids)), np.nan, np.float32))
            if blocks and len(blocks[-1][0]) + len(ids) <= BLOCK:
                earlier_ids, earlier = blocks.pop()
                ids, faces = np.append(earlier_ids, ids), Templates.concatenate([earlier, faces])
            blocks.append((ids, faces))
        return iter(blocks)

    def _measured(self, ids: Ints, faces: Templates, rows: Ints) -> Templates:
        new = rows[np.isnan(faces.supports[rows])]
        qualities = self._store.faces.qualities(ids[new].tolist())
        faces[new] = self._calibration.faces(faces.directions[new], qualities)
        return faces[rows]
