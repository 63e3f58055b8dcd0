"""The ranges of pose, camera and light from which random views are drawn."""

import math
from dataclasses import dataclass

import numpy as np

from fusiform.face3d.render.view import Camera, Light, Pose, View

HEAD_AXIS_MM = 55.0
"""How far behind the face a head turns. Cameras keep that point in the middle."""


@dataclass(frozen=True, kw_only=True)
class Ranges:
    """How far random views vary. Each value is uniform within its limit, either way.

    Parameters
    ----------
    yaw, pitch, roll
        Of the head, in degrees.
    light
        The lamp's azimuth and elevation, in degrees.
    exposure
        The log of the lamp's and the ambient light's strength, each on its own.
    tint
        The log of the light's red and blue, relative to its green.
    picture_mm
        How much the picture spans at the face. Only `framing` varies it.
    framing
        The shift, as a share of the picture, and the log of the zoom.
    """

    yaw: float = 30.0
    pitch: float = 15.0
    roll: float = 8.0
    light: float = 50.0
    exposure: float = 0.2
    tint: float = 0.06
    picture_mm: float = 300.0
    framing: float = 0.05

    def draw(self, side: int, rng: np.random.Generator) -> View:
        """Return a random view for a square picture of `side` pixels."""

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
    """Return a camera that has the middle of a head in this `pose`, not its face, at `x, y`."""
    swing = HEAD_AXIS_MM * pixels_per_mm
    right, up = math.sin(math.radians(pose.yaw)), math.sin(math.radians(pose.pitch))
    return Camera(x + swing * right, y - swing * up, pixels_per_mm)
