"""Clutter: pictures with the statistics of a natural scene, and no face."""

import math

import cv2
import numpy as np

from fusiform.arrays import Floats


def dead_leaves(height: int, width: int, rng: np.random.Generator, leaves: int = 60) -> Floats:
    """Drop shapes of all sizes on one another: the dead leaves model of natural scenes.

    Parameters
    ----------
    height, width
        In pixels.
    rng
        Decides the shapes and their colours.
    leaves
        How many shapes to drop, from the largest to the smallest.

    Returns
    -------
    Floats
        An RGB picture with values from 0 to 1.
    """
    picture = np.empty((height, width, 3), np.uint8)
    colours = rng.uniform(20, 235, (leaves, 1)) + rng.normal(0, 28, (leaves, 3))
    picture[:] = colours[0].clip(0, 255)
    sizes = np.geomspace(0.7, 0.04, leaves)[:, None] * rng.uniform(0.3, 1.4, (leaves, 2))
    centres = rng.uniform(0, 1, (leaves, 2)) * (width, height)
    turns, sides = rng.uniform(0, 180, leaves), sizes * math.sqrt(height * width)
    boxes = zip(centres.tolist(), sides.tolist(), turns.tolist(), strict=True)
    for index, (colour, box) in enumerate(zip(colours.tolist(), boxes, strict=True)):
        if index % 2:
            cv2.ellipse(picture, box, colour, -1)
        else:
            cv2.fillConvexPoly(picture, cv2.boxPoints(box).astype(np.int32), colour)
    return np.multiply(cv2.GaussianBlur(picture, (0, 0), 0.7), 1 / 255, dtype=np.float32)
