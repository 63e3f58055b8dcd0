"""What real faces have and the model lacks, so that a recogniser can learn to ignore it."""

import cv2
import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.face3d.models.morphable import LEFT_EYE, MOUTH_CORNERS, RIGHT_EYE


def draw_occlusions(picture: Floats, landmarks: Points, rng: np.random.Generator) -> None:
    """Draw random hair, glasses and blotches onto `picture`, by its face's `landmarks`."""
    eyes = np.array([landmarks[LEFT_EYE].mean(), landmarks[RIGHT_EYE].mean()])
    up = (eyes.mean() - landmarks[MOUTH_CORNERS].mean()) / 68  # A millimetre.
    right = (eyes[1] - eyes[0]) / 63

    def oval(centre: complex, across: float, down: float, colour: Floats, line: int = -1) -> None:
        turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
        ring = centre + across * right * np.cos(turns) + down * up * np.sin(turns)
        outline = [np.rint(np.column_stack([ring.real, ring.imag])).astype(np.int32)]
        cv2.drawContours(picture, outline, 0, colour.tolist(), line)

    hair = rng.uniform(0.05, 0.75) * np.array([1, 0.88, 0.75])
    for _ in range(rng.integers(6)):
        turn = rng.uniform(-0.6, np.pi + 0.6)
        middle = (landmarks[0] + landmarks[16]) / 2
        centre = middle + 95 * (right * np.cos(turn) + up * np.sin(turn))
        oval(centre, rng.uniform(20, 38), rng.uniform(30, 60), hair * rng.uniform(0.8, 1.2))
    if rng.random() < 0.25:
        rim, tall = np.full(3, rng.uniform(0, 0.6)), rng.uniform(13, 22)
        for eye in eyes:
            oval(eye - 3 * up, 26, tall, rim, 1)
    height, width = picture.shape[:2]
    for cells in (8, 20, 45):
        mottle = rng.normal(1, rng.uniform(0, 0.07), (cells, cells)).astype(np.float32)
        picture *= cv2.resize(mottle, (width, height), interpolation=cv2.INTER_CUBIC)[..., None]
