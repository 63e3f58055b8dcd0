"""Everything in a rendered photo but the person: views, backgrounds, and what hides a face."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.face3d.models.morphable import LEFT_EYE, MOUTH_CORNERS, RIGHT_EYE
from fusiform.face3d.render.view import Camera, Light, Pose, View

HEAD_AXIS_MM = 55.0
"""How far behind the face a head turns. Cameras keep that point in the middle."""


@dataclass(frozen=True, kw_only=True)
class Ranges:
    """Views are uniform within these, either way. Angles are in degrees."""

    yaw: float = 30.0
    pitch: float = 15.0
    roll: float = 8.0
    light: float = 50.0
    exposure: float = 0.2
    """The log of the lamp's and the ambient light's strength, each on its own."""
    tint: float = 0.06
    picture_mm: float = 300.0
    """How much the picture spans at the face."""
    framing: float = 0.05
    """Shift, as a share of the picture, and log zoom."""

    def draw(self, side: int, rng: np.random.Generator) -> View:
        def within(limit: float) -> float:
            return rng.uniform(-limit, limit)

        pose = Pose(within(self.yaw), within(self.pitch), within(self.roll))
        light = Light(
            *(within(self.light), within(self.light)),
            *(0.5 * math.exp(within(self.exposure)), 0.5 * math.exp(within(self.exposure))),
            red=math.exp(within(self.tint)),
            blue=math.exp(within(self.tint)),
        )
        scale = side / self.picture_mm * math.exp(within(self.framing))
        x, y = side * (0.5 + within(self.framing)), side * (0.5 + within(self.framing))
        return View(camera_on(pose, x, y, scale), pose, light)


NEAR_FRONTAL = Ranges(yaw=20, pitch=12)
PAPER = Ranges(
    yaw=math.degrees(1.5), pitch=math.degrees(0.75), roll=0, light=80, exposure=0, tint=0, framing=0
)
"""The ranges of Allen et al.'s group, from profile to profile."""


def camera_on(pose: Pose, x: float, y: float, pixels_per_mm: float) -> Camera:
    """A camera that has the middle of the head, not of the face, at this point."""
    swing = HEAD_AXIS_MM * pixels_per_mm
    right, up = math.sin(math.radians(pose.yaw)), math.sin(math.radians(pose.pitch))
    return Camera(x + swing * right, y - swing * up, pixels_per_mm)


def clutter(height: int, width: int, rng: np.random.Generator, leaves: int = 60) -> Floats:
    """Dead leaves: overlapping shapes of all sizes, which have a natural scene's statistics."""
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


def disguise(picture: Floats, landmarks: Points, rng: np.random.Generator) -> None:
    """Draw on some of what real faces have and the model lacks: hair, glasses, teeth, creases."""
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
    if rng.random() < 0.4:
        mouth, gap = landmarks[62] - 2 * up, rng.uniform(2, 6)
        oval(mouth, 23, gap + 1, np.array([0.2, 0.1, 0.1]))
        oval(mouth + up, 17, gap * rng.uniform(0.4, 0.9), np.full(3, rng.uniform(0.3, 0.8)))
    if rng.random() < 0.25:
        rim, tall = np.full(3, rng.uniform(0, 0.6)), rng.uniform(13, 22)
        for eye in eyes:
            oval(eye - 3 * up, 26, tall, rim, 1)
    height, width = picture.shape[:2]
    for cells in (8, 20, 45):
        mottle = rng.normal(1, rng.uniform(0, 0.07), (cells, cells)).astype(np.float32)
        picture *= cv2.resize(mottle, (width, height), interpolation=cv2.INTER_CUBIC)[..., None]
