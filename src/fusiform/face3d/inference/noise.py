"""How far to trust each pixel of a photo, judged from what the head leaves unexplained."""

import cv2
import numpy as np

from fusiform.arrays import Bools, Floats

LEAST_DEVIATION = 0.005
EDGE_SLACK = 0.3
"""In pixels: how far a sharp edge may be off for mere sampling."""
ON_FACE_POWER, OFF_FACE_POWER = 1.0, 2.0
"""How fast trust falls where errors gather. Off the face, hair and clothes are the rule."""
PATCH = 9
DISCOUNTS = ((1, 3, 100), (3, 8, 16))
"""From how many errors go together to how many count as one. Few understate what the fit has
absorbed. Many are mostly broad shading, which does not spoil the fine detail."""


def blurred(image: Floats, sigma: float) -> Floats:
    """Return `image` under a Gaussian blur of `sigma` pixels, which may be zero."""
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma)) if sigma else image


def channel_mean(image: Floats) -> Floats:
    """Return the mean of an RGB `image`'s channels, faster than `mean` does."""
    return image @ np.full(3, 1 / 3, np.float32)


def background_behind(picture: Floats, is_clear: Bools) -> Floats:
    """Return a guess at the whole background: `picture` where it `is_clear`, spread inwards."""
    known = np.dstack([picture, np.ones_like(picture[..., 0])]) * is_clear[..., None].astype(
        np.float32
    )
    coarse = blurred(np.asarray(cv2.resize(known, (16, 16), interpolation=cv2.INTER_AREA)), 2)
    total = blurred(known, 2) + 1e-3 * cv2.resize(coarse, picture.shape[1::-1]) + 1e-12
    return total[..., :3] / total[..., 3:]


def pixel_weights(errors: Floats, steepness: Floats, usable: Bools, facial: Bools) -> Floats:
    """Estimate each pixel's noise, counting a patch of errors that go together as one.

    Parameters
    ----------
    errors
        The picture less the prediction, in RGB.
    steepness
        The prediction's squared gradient.
    usable, facial
        The pixels that may count, and those that show the face itself.

    Returns
    -------
    Floats
        One over each pixel's variance. All are zero if too little of the face is usable.
    """
    judged = usable & facial
    if judged.sum() < PATCH**2:
        return np.zeros(usable.shape, np.float32)
    energies = channel_mean(errors * errors)
    # The median of a mean of three squared normal values is 0.79 of their variance.
    usual = float(np.median(energies[judged])) / 0.79 + LEAST_DEVIATION**2
    expected = usual + EDGE_SLACK**2 * steepness
    excess = np.maximum(blurred(energies / expected * usable, 1.5) / 1.5, 1)
    powers = np.where(facial, np.float32(ON_FACE_POWER), np.float32(OFF_FACE_POWER))
    weights = usable / (expected * excess**powers)
    # Independent errors would cancel within a patch. What is left tells how many go together.
    scores = channel_mean(errors) * np.sqrt(weights) * judged
    left = cv2.blur(scores, (PATCH, PATCH))[judged]
    together = 3 * PATCH**2 * np.mean(left**2) / max(np.mean((energies * weights)[judged]), 1e-9)
    return weights / np.float32(np.interp(together, *DISCOUNTS))
