"""What the rest of the product needs from a finder."""

from typing import Protocol

from fusiform.geometry.detections import Detections
from fusiform.geometry.scene import Scene


class FaceFinder(Protocol):
    """Locates faces. Any number of threads may share one."""

    name: str
    """Its key in the table of finders."""
    needs_colour: bool
    """Whether photos must be decoded in colour. If not, a scene may be grey."""

    def find(self, scene: Scene, main_face: bool) -> Detections:
        """Return the faces in `scene`, main face first. With `main_face`, only that one."""
