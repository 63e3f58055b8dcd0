"""What the optimiser expects of a state, besides the pixels."""

from functools import lru_cache

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.face3d.inference.gaussian import Gaussian
from fusiform.face3d.inference.state import (
    EXPRESSION,
    IDENTITY,
    PASSING,
    PLACES,
    UNKNOWNS,
    VIEW,
    Estimate,
)
from fusiform.face3d.models.morphable import EXPRESSIONS, SHAPE, FaceModel, five_points
from fusiform.face3d.render import raster
from fusiform.face3d.render.view import LAMP, VIEW_VALUES

GEOMETRY_DEVIATIONS = [0.12, 0.1, 0.1, 3, 3, 0.06, 0.3]
"""Of a view's first values, around the guess."""
USUAL_LIGHT = [0, 0.1, 0.4, 0.5, 0.1, 0, 0]
LIGHT_DEVIATIONS = [0.3, 0.3, 0.25, 0.2, 0.05, 0.12, 0.12]
EXPRESSION_DEVIATION = 0.15
"""Around the guess."""
RELAXATION = 0.1
"""Most muscles are at rest, so each weight is expected to be this much under its guess."""
LANDMARK_DEVIATIONS = np.array([1.1, 1.1, 2.0, 1.4, 1.4])
"""How well the finder knows its five points, in the picture's pixels."""
_EXPOSURE = np.array([[0, 0, 0.8, 1, 0, 0, 0], [0, 0, 0, 0, 0, 0.4, 0], [0, 0, 0, 0, 0, 0, 0.3]])
_EXPOSURE /= 0.02
"""The light that reaches a face, and its colour, in deviations.

Dark skin in bright light looks much like pale skin in dim light. Left free, any flaw of the
colour model would choose between them, so a photo is taken to be normally exposed.
"""
_MOVERS = np.r_[EXPRESSION, PLACES[SHAPE].ravel()]
_STEP = 0.01


class Priors:
    """The prior over a state.

    Parameters
    ----------
    model
        The morphable model.
    latents
        The prior over its latents.
    guess
        Its pose, camera and expression are expected.
    landmarks
        The finder's five points in the picture, if there are any.
    is_known
        Whether the person has a skin tone already. The exposure is then left to the photo.
    """

    def __init__(
        self,
        model: FaceModel,
        latents: Gaussian,
        guess: Estimate,
        landmarks: Points | None,
        *,
        is_known: bool = False,
    ) -> None:
        self._found = landmarks
        self._points, self._moves = _five_point_model(model)
        slack = [
            *GEOMETRY_DEVIATIONS,
            *LIGHT_DEVIATIONS,
            *[EXPRESSION_DEVIATION] * len(EXPRESSIONS),
        ]
        passing, light = np.diag(np.array(slack) ** -2.0), slice(LAMP.start, VIEW_VALUES)
        if not is_known:
            passing[light, light] += _EXPOSURE.T @ _EXPOSURE
        self.precision = np.zeros((UNKNOWNS, UNKNOWNS))
        self.precision[:PASSING, :PASSING] = passing
        self.precision[IDENTITY, IDENTITY] = latents.precision
        expected = guess.state[:PASSING]
        expected[light], expected[EXPRESSION] = USUAL_LIGHT, guess.expression - RELAXATION
        self.information = np.r_[passing @ expected, latents.information]

    def at(self, state: Floats) -> tuple[Floats, Floats]:
        """Return the log prior's negative Hessian and its gradient at `state`."""
        gradient = self.information - self.precision @ state
        if self._found is None:
            return self.precision.copy(), gradient
        rows, gaps = self._landmark_residuals(state, self._found)
        return self.precision + rows.T @ rows, gradient + rows.T @ gaps

    def _landmark_residuals(self, state: Floats, found: Points) -> tuple[Floats, Floats]:
        """Equations that hold each point where it was found, and let go if it is far away."""
        view = state[VIEW]
        points = (self._points + np.tensordot(state[_MOVERS], self._moves, 1)).astype(np.float32)
        screens = [
            raster.project(points, view),
            *(raster.project(points, view + step) for step in _STEP * np.eye(VIEW_VALUES)),
            raster.project((points + _STEP * self._moves).reshape(-1, 3), view),
        ]
        flat = (np.vstack(screens) @ [1, 1j, 0]).reshape(-1, len(points))
        offsets = (flat - found) / LANDMARK_DEVIATIONS
        offsets = (offsets / np.sqrt(1 + abs(offsets[0]) ** 2 / 12)).view(np.float64)
        rows = np.zeros((offsets.shape[1], UNKNOWNS))
        rows[:, np.r_[VIEW, _MOVERS]] = (offsets[1:] - offsets[0]).T / _STEP
        return rows, -offsets[0]


@lru_cache(maxsize=4)
def _five_point_model(model: FaceModel) -> tuple[Floats, Floats]:
    """The mean head's five points, and their moves for each expression and shape latent."""
    moves = []
    for part in model.expressions, *model.parts:
        has = np.isin(model.landmarks, part.vertices)
        own = np.zeros((len(has), *part.shape.shape[1:]), np.float32)
        own[has] = part.shape[part.vertices.searchsorted(model.landmarks[has])]
        moves.append(own.T)
    points = five_points(model.mean.vertices[model.landmarks].T).T
    return points, np.ascontiguousarray(five_points(np.concatenate(moves)).swapaxes(1, 2))
