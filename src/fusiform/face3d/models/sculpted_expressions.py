"""The built-in head's expressions: how far each moves every vertex, in millimetres."""

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.models import sculpt
from fusiform.face3d.models.anatomy import Anatomy
from fusiform.face3d.models.fields import bump, smoothstep
from fusiform.face3d.models.morphable import EXPRESSIONS

HINGE = np.array([0.0, -18.0, -82.0])
WIDEST_GAPE = 0.2
"""In radians about the jaw's hinge."""


def expression_modes(head: Anatomy) -> Floats:
    """Return a mode for each of the `EXPRESSIONS` of `sculpt.head()`."""
    moves = _mouth(head) | _eyes(head)
    return np.stack([moves[name] for name in EXPRESSIONS], axis=2, dtype=np.float32)


def _mouth(head: Anatomy) -> dict[str, Floats]:
    x, y, z = head.vertices.T
    height, outwards = y - sculpt.lips(x)[1], x / sculpt.MOUTH_REACH
    is_rigid = head.inside_mouth & (abs(outwards) < 1)
    skin = smoothstep(z, -60, -25) * ~is_rigid
    # The lips part in the middle and not at the corners, beyond which the cheeks stretch.
    parting = np.maximum(1 - outwards**2, 0) ** 0.7
    side = np.sign(height) * (parting + (1 - parting) * np.tanh(abs(height) / 22))
    jaw = np.where(is_rigid, y < sculpt.BITE_Y, (1 - side) / 2)
    jaw = jaw * smoothstep(z, -90, -55) * smoothstep(y + 0.3 * z, -150, -122)
    gape = WIDEST_GAPE * np.cross([1, 0, 0], head.vertices - HINGE)

    def near(across: float, down: float) -> Floats:
        return skin * np.exp(-((abs(x) / across) ** 4) - (height / down) ** 2)

    def moved(weights: Floats, *direction: Floats | float) -> Floats:
        return weights[:, None] * np.column_stack(np.broadcast_arrays(*direction, x)[:3])

    corner, spread = np.minimum(outwards**2, 1), np.tanh(1.2 * outwards)
    cheeks = skin * bump(head.vertices, (38, -30), (22, 19))
    upper, lower = (np.maximum(sign * side, 0) for sign in (1, -1))
    return {
        "smile": moved(near(52, 26), 9 * spread, 1.5 + 6.5 * corner, -2 - 4.5 * corner)
        + moved(near(34, 14), 0, -0.2 * height, 0)
        + moved(cheeks, 1.5 * spread, 2.5, 3),
        "frown": moved(near(42, 18), spread, -5 * corner, 0),
        "jaw_open": jaw[:, None] * gape,
        "upper_lip_up": moved(near(38, 14) * upper**0.7, 0, 6, 0.5),
        "lower_lip_down": moved(near(36, 22) * lower**0.7, 0, -7, 0.5),
        "stretch": moved(near(48, 24), 7 * spread, -2 * corner, -3 * corner),
        "pucker": moved(near(42, 20), -8 * spread, 0.15 * height, 4 + 2 * corner),
        "press": moved(near(30, 13), 0, -0.6 * height, -2),
        "mouth_left": moved(near(50, 26), -6, -2.5 * spread, 0),
        "mouth_right": moved(near(50, 26), 6, 2.5 * spread, 0),
    }


def _eyes(head: Anatomy) -> dict[str, Floats]:
    x, y, z = head.vertices.T
    outwards = ((abs(x) - sculpt.EYE_X) / sculpt.EYE_REACH).clip(-1, 1)
    upper, lower = sculpt.lids(outwards)
    lid = smoothstep(z, -35, -15) * ~head.eyeballs * (upper - lower)
    is_upper = y > (upper + lower) / 2
    # The lids slide in front of the eyeball, which stays still.
    blink = lid * is_upper * np.exp(-(((y - upper) / 7) ** 2))
    squint = lid * ~is_upper * np.exp(-(((y - lower) / 11) ** 2))
    forehead = smoothstep(z, -45, -15) * smoothstep(y, 5, 15) * smoothstep(y, 75, 22)
    inner_brow = forehead * np.exp(-((x / 36) ** 2))
    gaze = np.outer(head.eyeballs * (1 - outwards**2), (5, 0, 0))
    return {
        "brows_up": np.outer(forehead, (0, 6, -0.5)),
        "brows_down": inner_brow[:, None] * ((0, -5, 1) - np.outer(np.tanh(x / 12), (3, 0, 0))),
        "blink": np.outer(blink, (0, -1.05, 0.12)),
        "squint": np.outer(squint, (0, 0.4, 0.08)) + np.outer(blink, (0, -0.15, 0.02)),
        "look_left": -gaze,
        "look_right": gaze,
    }
