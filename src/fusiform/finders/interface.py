"""What the rest of the product needs from a finder."""

from typing import Protocol

from fusiform.arrays import Floats, Points
from fusiform.geometry.scene import Scene


class FaceFinder(Protocol):
    needs_colour: bool

    def find(self, scene: Scene, main_face: bool) -> tuple[Points, Floats]:
        """Alignments and scores, main face first. With `main_face`, only that one."""
