"""The colour model: principal components of many sitters' colours, with hidden ones missing."""

from collections.abc import Sequence

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.face3d.models import parts, sculpt
from fusiform.face3d.models.builtin import sculpted_shape
from fusiform.face3d.models.fields import smoothstep
from fusiform.face3d.models.morphable import COMPONENTS
from fusiform.numerics.subspace import principal_axes, ridge
from training.heads.sittings import Sitting, half_head

COVERAGE = (0.03, 0.55)
"""The shares of sitters who show a vertex, between which its learned colour comes to be trusted."""
OWN_HUE = 0.45
"""The share of a face's departure from the usual hue that is skin. The rest is the camera's."""
IMPUTATIONS = (3, 8, 20, 35, 50, 50)
"""Hidden colours are filled in from so many components, in turn."""
TONES = 2
OWN_DETAIL = 0.75
"""The share of the finer variation that is the person. The rest is shadow, hair and misfit."""
EXPRESSION_PENALTY = 0.01


def learn_colours(sittings: Sequence[Sitting]) -> tuple[Ints, Floats, Floats]:
    """The `sites`, `coverage` and `colours` of a `Learned`."""
    head, rng = sculpt.centred_head(), np.random.default_rng(0)
    weights = np.array([one.weights for one in sittings], np.float32)
    is_in_front = head.vertices[half_head()[0], 2] > -50
    shown = np.flatnonzero(is_in_front & (weights.mean(axis=0) > COVERAGE[0]))
    sites, weights = half_head()[0][shown], weights[:, shown]
    colours = np.array([one.colours[shown] for one in sittings], np.float32).clip(0, 1.2)
    colours = _white_balanced(colours, weights * head.spot(54, (15, 28), (25, 22))[sites])
    colours += head.scalp(-4)[sites, None].astype(np.float32) * (_as_hair(colours) - colours)

    scale = parts.importance(head.vertices, head.triangles, head.landmarks)[sites]
    windows = parts.windows(head.vertices, head.landmarks)[:, sites].repeat(3, axis=1)
    scale, known = scale.repeat(3).astype(np.float32), weights.repeat(3, axis=1)
    rows = colours.reshape(len(colours), -1)
    mean = np.average(rows, 0, known)
    rows = _imputed((rows - mean) * scale, known, rng)

    expressions = np.array([one.estimate.expression for one in sittings], np.float32)
    creases = _creases(rows, expressions, sites, rng)
    rows -= expressions @ creases
    mean += rows.mean(axis=0) / scale
    rows -= rows.mean(axis=0)

    axes, variances = principal_axes(rows, COMPONENTS, rng)
    outline, inner = axes * np.sqrt(variances), np.zeros_like(axes)
    rows -= rows @ axes @ axes.T
    for window in windows.astype(np.float32):
        own = np.flatnonzero(window)
        axes, variances = principal_axes(rows[:, own] * np.sqrt(window[own]), COMPONENTS, rng)
        inner[own] = axes * np.sqrt(variances)
    outline[:, TONES:] *= OWN_DETAIL
    inner *= OWN_DETAIL
    columns = np.column_stack([mean, np.hstack([outline, inner, creases.T]) / scale[:, None]])
    coverage = smoothstep(weights.mean(axis=0), *COVERAGE)
    return sites, coverage, columns.reshape(len(sites), 3, -1).astype(np.float16)


def _white_balanced(colours: Floats, cheeks: Floats) -> Floats:
    """Bring each face's hue towards the usual one for its brightness."""
    skin = np.log(np.einsum("fs,fsc->fc", cheeks, colours) / cheeks.sum(axis=1)[:, None] + 0.02)
    brightness = np.vander(skin.mean(axis=1), 3)
    cast = skin - brightness @ np.linalg.lstsq(brightness, skin)[0]
    return colours * np.exp((OWN_HUE - 1) * cast, dtype=np.float32)[:, None]


def _as_hair(colours: Floats) -> Floats:
    """The nearest that hair has, from grey to red. Green and blue are hats and backdrops."""
    grey = colours.mean(axis=-1, keepdims=True)
    warmth = ((colours[..., :1] - colours[..., 2:]) / (2 * grey + 0.02)).clip(0.04, 0.4)
    return grey * (1 + warmth * np.array([1.1, -0.1, -1], np.float32))


def _imputed(rows: Floats, known: Floats, rng: np.random.Generator) -> Floats:
    """Each row's coefficients are fitted to its known values alone, under their prior."""
    filled = rows * known
    for count in IMPUTATIONS:
        axes, variances = principal_axes(filled, count, rng)
        expected = filled @ axes
        for _ in range(6):
            errors = known * (rows - expected @ axes.T)
            expected += errors @ axes - expected * (0.02 * variances[-1] / variances)
        filled = known * rows + (1 - known) * (expected @ axes.T)
    return filled


def _creases(rows: Floats, expressions: Floats, sites: Ints, rng: np.random.Generator) -> Floats:
    """What each expression adds where it moves the skin. It may not change the skin's tone."""
    tones = principal_axes(rows, TONES, rng)[0]
    effects = ridge(expressions.copy(), rows - rows @ tones @ tones.T, EXPRESSION_PENALTY).weights
    moves = np.linalg.norm(sculpted_shape().expressions[sites], axis=1).T
    reach = smoothstep(moves / moves.max(axis=1, keepdims=True), 0, 0.2)
    return (effects * reach.repeat(3, axis=1)).astype(np.float32)
