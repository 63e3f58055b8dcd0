"""A running template for each group of strangers, laid out for one matrix product."""

import numpy as np

from fusiform.arrays import Floats
from fusiform.scoring.calibration import Calibration
from fusiform.scoring.templates import Templates


class Centroids:
    """The groups' templates. A group that has been emptied keeps its row, with no support.

    Parameters
    ----------
    calibration
        The encoder's.
    ids, supports
        The group of each row, and its support.
    totals
        Their weighted sums of signatures, with shape (groups, dimensions).
    """

    def __init__(
        self, calibration: Calibration, ids: list[int], supports: Floats, totals: Floats
    ) -> None:
        self.ids = ids
        self.rows = {group: row for row, group in enumerate(ids)}
        self._calibration = calibration
        self._lengths: list[float] = np.sqrt(np.vecdot(totals, totals)).tolist()
        self._templates = calibration.templates(totals, supports)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def templates(self) -> Templates:
        """A row for each of `ids`."""
        return self._templates[: len(self)]

    def with_face(self, group: int, face: Templates) -> tuple[float, Floats]:
        """Return the support and total that `group`, which may be new, would have with a `face`."""
        support, total = float(face.supports[0]), face.totals[0]
        if (row := self.rows.get(group)) is None:
            return support, total
        own, direction = float(self._templates.supports[row]), self._templates.directions[row]
        if direction @ face.directions[0] > self._calibration.near_identical:
            return own, self._lengths[row] * direction
        return own + support, self._lengths[row] * direction + total

    def put(self, group: int, support: float, total: Floats) -> None:
        """Give `group`, which may be new, this `support` and `total`."""
        template = self._calibration.templates(total[None], np.array([support]))
        row = self.rows.setdefault(group, len(self))
        if row == len(self):
            if row == len(self._templates):
                spare = template[np.zeros(row // 4 + 64, np.intp)]
                self._templates = Templates.concatenate([self._templates, spare])
            self.ids.append(group)
            self._lengths.append(0)
        self._templates[row : row + 1] = template
        self._lengths[row] = float(np.linalg.norm(total))
