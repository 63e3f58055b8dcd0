"""How a head is seen: pose, camera and light. None of these belongs to the person."""

import cmath
import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fusiform.arrays import Floats, Points

# A view's vector, in which the picture changes smoothly and every value is free.
ANGLES = slice(0, 3)
X, Y, LOG_SCALE, NEARNESS = 3, 4, 5, 6
LAMP = slice(7, 10)
AMBIENT, SPECULAR, LOG_RED, LOG_BLUE = 10, 11, 12, 13
VIEW_VALUES = 14
USUAL_DISTANCE = 1000.0


@dataclass(frozen=True)
class Pose:
    """In degrees. The face turns to the picture's right, looks up, and tilts clockwise."""

    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0


@dataclass(frozen=True)
class Camera:
    """A pinhole that looks straight at the middle of the face."""

    x: float
    y: float
    """Where that point lies, in pixels from the picture's top left corner."""
    pixels_per_mm: float
    distance_mm: float = USUAL_DISTANCE


@dataclass(frozen=True)
class Light:
    """One distant lamp, and light from all round."""

    azimuth: float = 0.0
    elevation: float = 20.0
    """In degrees from the camera, towards the picture's right and its top."""
    diffuse: float = 0.5
    ambient: float = 0.5
    specular: float = 0.1
    red: float = 1.0
    blue: float = 1.0
    """The light's colour, relative to its green."""


@dataclass(frozen=True)
class View:
    """All that a picture of a head depends on, besides the head and the background."""

    camera: Camera
    pose: Pose = Pose()
    light: Light = Light()

    @property
    def vector(self) -> Floats:
        """The view as `VIEW_VALUES` numbers, for the renderer's kernels and the optimiser."""
        pose, camera, light = self.pose, self.camera, self.light
        across, up = math.radians(light.azimuth), math.radians(light.elevation)
        lamp = math.sin(across) * math.cos(up), math.sin(up), math.cos(across) * math.cos(up)
        return np.array(
            [
                *map(math.radians, (pose.yaw, pose.pitch, pose.roll)),
                *(camera.x, camera.y, math.log(camera.pixels_per_mm)),
                USUAL_DISTANCE / camera.distance_mm,
                *(light.diffuse * part for part in lamp),
                *(light.ambient, light.specular, math.log(light.red), math.log(light.blue)),
            ]
        )

    @classmethod
    def of(cls, vector: Floats) -> Self:
        """Return the view that has this `vector`."""
        values = vector.tolist()
        right, up, forward = values[LAMP]
        distance = USUAL_DISTANCE / values[NEARNESS]
        light = Light(
            math.degrees(math.atan2(right, forward)),
            math.degrees(math.atan2(up, math.hypot(right, forward))),
            math.hypot(right, up, forward),
            *(values[AMBIENT], values[SPECULAR]),
            *(math.exp(values[LOG_RED]), math.exp(values[LOG_BLUE])),
        )
        camera = Camera(values[X], values[Y], math.exp(values[LOG_SCALE]), distance)
        return cls(camera, Pose(*map(math.degrees, values[ANGLES])), light)

    def carried(self, source: Points, target: Points) -> "View":
        """The same view in another picture, where the alignment `source` lies at `target`."""
        turn = complex(target[1] / source[1])
        centre = complex(target[0] + turn * (complex(self.camera.x, self.camera.y) - source[0]))
        vector = self.vector
        vector[[X, Y]] = centre.real, centre.imag
        vector[LOG_SCALE] += math.log(abs(turn))
        vector[ANGLES][2] += cmath.phase(turn)
        lamp = complex(*vector[LAMP][:2]) * abs(turn) / turn  # Its y is up, unlike a picture's.
        vector[LAMP][:2] = lamp.real, lamp.imag
        return View.of(vector)

    def enlarged(self, factor: float) -> "View":
        """Return the same view in a picture that is `factor` times as large."""
        x, y, scale = self.camera.x, self.camera.y, self.camera.pixels_per_mm
        camera = Camera(x * factor, y * factor, scale * factor, self.camera.distance_mm)
        return replace(self, camera=camera)
