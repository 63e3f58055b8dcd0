"""How the picture changes with a state, as Gauss-Newton's normal equations."""

from collections.abc import Callable

import numpy as np

from fusiform.arrays import Floats, Ints, unit
from fusiform.face3d.inference.state import PASSING, PLACES, UNKNOWNS
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.models.morphable import COMPONENTS, FaceModel, Part
from fusiform.face3d.render import raster
from fusiform.face3d.render.renderer import Fragments
from fusiform.face3d.render.view import VIEW_VALUES
from fusiform.jit import kernel

_STEP = 0.004


def normal_equations(
    model: FaceModel,
    mesh: Mesh,
    normals: Floats,
    view: Floats,
    seen: Fragments,
    slopes: Floats,
    gains: Floats,
    errors: Floats,
) -> tuple[Floats, Floats]:
    """Linearise the picture in the view, the expression and the latents.

    Parameters
    ----------
    model
        The morphable model.
    mesh, normals, view
        The present head, its vertices' normals, and the view's vector.
    seen
        The fragments to use. The Jacobian J has a row for each channel of each.
    slopes
        The picture's gradient, of shape (fragments, 3, 2). A pixel changes by it as the surface
        slides underneath.
    gains
        How much each pixel changes as that surface turns or is tinted.
    errors
        The residuals e. They, the slopes and the gains are already weighted.

    Returns
    -------
    tuple of Floats
        JᵀJ and Jᵀe, over the `UNKNOWNS`.
    """
    points, facing, colours = (
        seen.blend(values) for values in (mesh.vertices, normals, mesh.colours)
    )
    facing = unit(facing)
    # Differences through the renderer's own stages cannot disagree with it.
    steps, axes = _STEP * np.eye(VIEW_VALUES), np.eye(3, dtype=np.float32)
    slides = _rates(lambda step: raster.project(points, view + step), steps, _STEP)
    relights = _rates(lambda step: raster.illuminate(facing, colours, view + step), steps, _STEP)
    shifts = _rates(lambda axis: raster.project(points + axis, view), axes, 1)
    turns = _rates(
        lambda axis: raster.illuminate(facing + axis, colours, view), _STEP * axes, _STEP
    )
    shade = _rates(lambda tint: raster.illuminate(facing, colours + tint[0], view), axes[:1], 1)[0]

    rates = slopes, gains, shifts, turns, shade
    owners, rows = model.membership
    groups = owners[seen.corners].max(axis=1)
    products = np.zeros((UNKNOWNS + 1, UNKNOWNS + 1))
    for group in np.unique(groups).tolist():
        chosen, parts = np.flatnonzero(groups == group), sorted({0, group})
        places = np.r_[UNKNOWNS, :PASSING, *(PLACES[:, part].ravel() for part in parts)]
        jacobian = np.zeros((len(chosen), 3, len(places)), np.float32)
        jacobian[..., 0] = errors[chosen]
        _fill_view(jacobian, chosen, slopes, gains, slides, relights)
        corners, barycentrics = seen.corners[chosen], seen.barycentrics[chosen]
        columns = 1 + VIEW_VALUES, 1 + VIEW_VALUES
        bases = _bases(model.expressions)
        _fill_part(jacobian, columns, chosen, corners, barycentrics, bases, rates)
        for order, index in enumerate(parts):
            first, bases = 1 + PASSING + 2 * COMPONENTS * order, _bases(model.parts[index])
            if index:
                is_own = owners[corners] == index
                corners, barycentrics = (
                    (rows[corners] * is_own).astype(np.uint32),
                    barycentrics * is_own,
                )
            columns = first, first + COMPONENTS
            _fill_part(jacobian, columns, chosen, corners, barycentrics, bases, rates)
        flat = jacobian.reshape(-1, len(places))
        products[np.ix_(places, places)] += flat.T @ flat
    return products[:-1, :-1], products[:-1, -1]


def _bases(part: Part) -> tuple[Floats, Floats, Floats]:
    return part.shape, part.turning, part.colour


def _rates(stage: Callable[[Floats], Floats], steps: Floats, size: float) -> Floats:
    present = stage(0 * steps[0])
    rates = np.stack([stage(step) for step in steps])
    rates -= present
    rates *= np.float32(1 / size)
    return rates


@kernel
def _fill_view(
    jacobian: Floats, chosen: Ints, slopes: Floats, gains: Floats, slides: Floats, relights: Floats
) -> None:
    for row in range(len(chosen)):
        at = chosen[row]
        for channel in range(3):
            right, down = slopes[at, channel, 0], slopes[at, channel, 1]
            for value in range(VIEW_VALUES):
                sliding = right * slides[value, at, 0] + down * slides[value, at, 1]
                jacobian[row, channel, 1 + value] = (
                    gains[at] * relights[value, at, channel] - sliding
                )


@kernel
def _fill_part(
    jacobian: Floats,
    columns: tuple[int, int],
    chosen: Ints,
    corners: Ints,
    barycentrics: Floats,
    bases: tuple[Floats, Floats, Floats],
    rates: tuple[Floats, Floats, Floats, Floats, Floats],
) -> None:
    """Add the changes through the part's shape and its colour, from these two `columns` on."""
    slopes, gains, shifts, turns, shade = rates
    count = bases[0].shape[2]
    local = np.empty((3, 3 * count), np.float32)
    for row in range(len(chosen)):
        at = chosen[row]
        to_a, to_b, to_c = barycentrics[row, 0], barycentrics[row, 1], barycentrics[row, 2]
        for kind in range(3):
            flat, blended = bases[kind].reshape(-1, 3 * count), local[kind]
            a, b, c = flat[corners[row, 0]], flat[corners[row, 1]], flat[corners[row, 2]]
            for k in range(len(blended)):
                blended[k] = to_a * a[k] + to_b * b[k] + to_c * c[k]
        for channel in range(3):
            by_shape = jacobian[row, channel, columns[0] :]
            for axis in range(3):
                sliding = slopes[at, channel, 0] * shifts[axis, at, 0]
                sliding += slopes[at, channel, 1] * shifts[axis, at, 1]
                turning = gains[at] * turns[axis, at, channel]
                moves, normals = local[0, axis * count :], local[1, axis * count :]
                for k in range(count):
                    by_shape[k] += turning * normals[k] - sliding * moves[k]
            by_colour, tints = (
                jacobian[row, channel, columns[1] :],
                local[2, channel * count :],
            )
            for k in range(count):
                by_colour[k] += gains[at] * shade[at, channel] * tints[k]
