"""What the rest of the product needs from a finder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from fusiform.geometry.detections import Detections
from fusiform.geometry.scene import Scene


class FaceFinder(ABC):
    """Locates faces. Any number of threads may share one."""

    name: str
    """Its key in the table of finders."""
    needs_colour: bool
    """Whether photos must be decoded in colour. If not, a scene may be grey."""

    @abstractmethod
    def find(self, scene: Scene, main_face: bool) -> Detections:
        """Return the faces in `scene`, main face first. With `main_face`, only that one."""

    def find_all(self, scenes: Sequence[Scene], main_face: bool) -> list[Detections]:
        """Return what `find` does for each of `scenes`, which a finder may do more quickly."""
        return [self.find(scene, main_face) for scene in scenes]
