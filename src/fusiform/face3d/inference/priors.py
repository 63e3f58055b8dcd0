"""What the optimiser expects besides the pixels.

A state is a view's vector and then the latents.
"""

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.face3d.inference.gaussian import Gaussian
from fusiform.face3d.inference.linearisation import PLACES, UNKNOWNS
from fusiform.face3d.models.morphable import COMPONENTS, SHAPE, FaceModel, five_points
from fusiform.face3d.render import raster
from fusiform.face3d.render.view import LAMP, VIEW_VALUES, View
from fusiform.geometry.alignments import moves_between
from fusiform.geometry.landmarks import alignment_of

GEOMETRY_DEVIATIONS = [0.15, 0.12, 0.1, 3, 3, 0.06, 0.3]
"""Of a view's first values, around the guess."""
USUAL_LIGHT = [0, 0.1, 0.4, 0.5, 0.1, 0, 0]
LIGHT_DEVIATIONS = [0.3, 0.3, 0.25, 0.2, 0.05, 0.12, 0.12]
ALIGNMENT_DEVIATIONS = np.array([0.013, 0.013, 0.03, 0.025])
"""How well the finder knows where a face is, as in `alignments.moved`."""
_EXPOSURE = np.array([[0, 0, 0.8, 1, 0, 0, 0], [0, 0, 0, 0, 0, 1, 0], [0, 0, 0, 0, 0, 0, 1]]) / 0.02
"""The light that reaches a face, and its colour, in deviations.

Dark skin in bright light looks much like pale skin in dim light. Left free, any flaw of the
colour model would choose between them, so a photo is taken to be normally exposed and balanced.
"""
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
        The view whose pose and camera are expected.
    alignment
        Where the face was found in the picture, if it is to be kept there.
    is_known
        Whether the person has a skin tone already. The exposure is then left to the photo.
    """

    def __init__(
        self,
        model: FaceModel,
        latents: Gaussian,
        guess: View,
        alignment: Points | None,
        *,
        is_known: bool = False,
    ) -> None:
        self._alignment = alignment
        self._landmarks, self._moves = _landmark_model(model)
        view = np.diag(np.array([*GEOMETRY_DEVIATIONS, *LIGHT_DEVIATIONS]) ** -2.0)
        if not is_known:
            view[LAMP.start :, LAMP.start :] += _EXPOSURE.T @ _EXPOSURE
        self.precision = np.zeros((UNKNOWNS, UNKNOWNS))
        self.precision[:VIEW_VALUES, :VIEW_VALUES] = view
        self.precision[VIEW_VALUES:, VIEW_VALUES:] = latents.precision
        self.information = np.r_[
            view @ [*guess.vector[: LAMP.start], *USUAL_LIGHT], latents.information
        ]

    def at(self, state: Floats) -> tuple[Floats, Floats]:
        """Return the log prior's negative Hessian and its gradient at `state`."""
        gradient = self.information - self.precision @ state
        if self._alignment is None:
            return self.precision.copy(), gradient
        rows, gaps = self._alignment_residuals(state, self._alignment)
        return self.precision + rows.T @ rows, gradient + rows.T @ gaps

    def _alignment_residuals(self, state: Floats, alignment: Points) -> tuple[Floats, Floats]:
        """Equations that keep the face where it was found. They let go if it is far from there."""
        view, shape = state[:VIEW_VALUES], PLACES[SHAPE].ravel()
        points = (self._landmarks + np.tensordot(state[shape], self._moves, 1)).astype(np.float32)
        screens = [
            raster.project(points, view),
            *(raster.project(points, view + step) for step in _STEP * np.eye(VIEW_VALUES)),
            raster.project((points + _STEP * self._moves).reshape(-1, 3), view),
        ]
        flat = (np.vstack(screens) @ [1, 1j, 0]).reshape(-1, len(points))
        offsets = moves_between(alignment, alignment_of(five_points(flat))) / ALIGNMENT_DEVIATIONS
        offsets /= np.sqrt(1 + offsets[0] @ offsets[0] / 30)
        rows = np.zeros((len(ALIGNMENT_DEVIATIONS), UNKNOWNS))
        rows[:, : len(offsets) - 1] = (offsets[1:] - offsets[0]).T / _STEP
        return rows, -offsets[0]


def _landmark_model(model: FaceModel) -> tuple[Floats, Floats]:
    """The mean landmarks, and their moves for each shape latent."""
    moves = np.zeros((len(model.parts), COMPONENTS, len(model.landmarks), 3), np.float32)
    for own, part in zip(moves, model.parts, strict=True):
        has = np.isin(model.landmarks, part.vertices)
        own[:, has] = part.shape[part.vertices.searchsorted(model.landmarks[has])].transpose(
            2, 0, 1
        )
    return model.mean.vertices[model.landmarks], np.concatenate(moves)
