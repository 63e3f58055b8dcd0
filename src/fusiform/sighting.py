"""What was seen in one file: a photo, the pages of a document, or a video."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.geometry.detections import Detections
from fusiform.geometry.scene import Scene
from fusiform.results import Face, Moment, faces_of


class Sighting(NamedTuple):
    """A decoded photo, the faces in it, and their signatures if those were asked for."""

    scene: Scene
    """Of several pages or frames it is the first, though with the size of the largest."""
    detections: Detections
    signatures: Floats | None
    moments: Sequence[Moment] = ()
    """Each face's, if there are several pages or frames."""
    views: Sequence[tuple[Scene, Points]] = ()
    """Likewise: the pixels round each face, and where it is in those."""

    def faces(self) -> tuple[Face, ...]:
        """Return the faces as users see them."""
        faces = faces_of(self.scene.photo, self.detections, self.signatures)
        if not self.moments:
            return faces
        pairs = zip(faces, self.moments, strict=True)
        return tuple(replace(face, **moment._asdict()) for face, moment in pairs)

    def first(self) -> "Sighting":
        """Return the sighting of its first face alone."""
        rows = None if self.signatures is None else self.signatures[:1]
        return Sighting(self.scene, self.detections[:1], rows, self.moments[:1], self.views[:1])

    def portraits(self) -> Sequence[tuple[Scene, Points]]:
        """Return a scene that shows each face well, and its alignment there."""
        return self.views if self.moments else self.scene.sharp_enough(self.detections.alignments)


def of_pages(pages: Iterable[Sighting]) -> Sighting:
    """Return one sighting of all `pages`. Only the first is kept whole."""
    first, size, parts, signatures, moments, views = None, np.zeros(2, int), [], [], [], []
    for number, page in enumerate(pages, 1):
        first, photo = first or page.scene.photo, page.scene.photo
        size = np.maximum(size, (photo.width, photo.height))
        parts.append(page.detections.scaled(photo.reduction / first.reduction))
        signatures += [] if page.signatures is None else [page.signatures]
        moments += [Moment(page=number)] * len(page.detections)
        views += [scene.round(alignment) for scene, alignment in page.portraits()]
    assert first
    scene = Scene(replace(first, width=int(size[0]), height=int(size[1])))
    rows = np.concatenate(signatures) if signatures else None
    return Sighting(scene, Detections.concatenate(parts), rows, moments, views)
