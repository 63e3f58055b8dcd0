"""Following faces through time, so that each appearance is one face.

This is the temporal association that Liao et al. propose: what changes little from one moment to
the next is one person. So a profile is known because it was followed from a frontal view.

Place alone never joins two clear views. A cut can put someone else where a face just was, and so
can a passer-by, so their signatures must agree too.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fusiform.arrays import Floats, Points, unit
from fusiform.geometry.detections import Detections
from fusiform.geometry.scene import Scene
from fusiform.results import Moment
from fusiform.scoring.calibration import Calibration
from fusiform.sighting import Sighting

LOOKS_PER_SECOND = 4
LONGEST_ABSENCE = 1.1
"""Seconds for which a face may be hidden or missed, and its appearance go on."""
SPEED = 4.0
"""In face widths a second, or the log of its size: a face that has moved more is not near."""
NEAR, FAR = 0.95, 0.9999
"""How likely the signatures must make one person, at even odds, for a face that is near or not."""
CONTRADICTED = 0.01
"""A chain of small changes must not end at someone who is plainly not the person it started at."""
CLEAR = 0.45
"""A view of a lower quality proves nothing, so it is followed by its place and teaches nothing."""


class View(NamedTuple):
    """One face in one frame."""

    seconds: float
    detection: Detections
    signature: Floats


@dataclass
class Appearance:
    """A face from its `start` until its `latest` view."""

    start: float
    latest: View
    best: View
    portrait: tuple[Scene, Points]
    """The surroundings of the best view, and where the face is in those."""
    latest_clear: View | None
    total: Floats
    """The sum of its views' signatures, the clear ones weighing far more."""
    views: int = 1

    @property
    def signature(self) -> Floats:
        """Pooled over its views."""
        return unit(self.total).astype(np.float32)

    @classmethod
    def of(cls, view: View, scene: Scene) -> "Appearance":
        """Return the appearance that starts with `view`, which is in `scene`."""
        clear = view if _quality(view) >= CLEAR else None
        return cls(
            view.seconds,
            view,
            view,
            scene.round(view.detection.alignments[0]),
            clear,
            _weighted(view),
        )

    def add(self, view: View, scene: Scene) -> None:
        """Go on with the next `view`, which is in `scene`."""
        self.latest, self.total, self.views = view, self.total + _weighted(view), self.views + 1
        if _quality(view) >= CLEAR:
            self.latest_clear = view
        if _quality(view) > _quality(self.best):
            self.best, self.portrait = view, scene.round(view.detection.alignments[0])


def follow(
    frames: Iterable[tuple[float, Sighting]], calibration: Calibration
) -> Iterator[Appearance]:
    """Join the faces of successive frames.

    Parameters
    ----------
    frames
        In order: each one's time in seconds, and its faces with their signatures.
    calibration
        The encoder's.

    Yields
    ------
    Appearance
        Each soon after it ends. A face in one frame alone is left out, unless there is no other.
    """
    present: list[Appearance] = []
    count = 0
    for seconds, (scene, detections, signatures, *_) in frames:
        assert signatures is not None
        count += 1
        views = [View(seconds, detections[row], own) for row, own in enumerate(signatures)]
        links = _links(present, views, calibration)
        for row, view in enumerate(views):
            if row in links:
                links[row].add(view, scene)
            else:
                present.append(Appearance.of(view, scene))
        gone = [own for own in present if seconds - own.latest.seconds > LONGEST_ABSENCE]
        present = [own for own in present if seconds - own.latest.seconds <= LONGEST_ABSENCE]
        yield from filter(_is_believable, gone)
    yield from present if count == 1 else filter(_is_believable, present)


def as_sighting(first: Sighting, appearances: Sequence[Appearance]) -> Sighting:
    """Return the sighting of a video with this `first` frame, and these `appearances`."""
    assert first.signatures is not None
    half_look = 0.5 / LOOKS_PER_SECOND
    return Sighting(
        first.scene,
        Detections.concatenate(
            [first.detections[:0], *(own.best.detection for own in appearances)]
        ),
        np.vstack([first.signatures[:0], *(own.signature for own in appearances)]),
        [
            Moment(max(own.start - half_look, 0), own.latest.seconds + half_look, own.best.seconds)
            for own in appearances
        ],
        [own.portrait for own in appearances],
    )


def _links(
    present: Sequence[Appearance], views: Sequence[View], calibration: Calibration
) -> dict[int, Appearance]:
    """The appearance that each view goes on with, by the view's index. The best pairs go first."""
    if not (present and views):
        return {}
    new = np.array([view.signature for view in views])
    recent = np.array([(own.latest_clear or own.latest).signature for own in present])
    pooled = np.array([own.signature for own in present])
    rows, columns = np.indices((len(present), len(views))).reshape(2, -1)
    step, whole = (
        calibration.probability(
            calibration.faces(own)[rows], calibration.faces(new)[columns]
        ).reshape(len(own), -1)
        for own in (recent, pooled)
    )
    before = np.concatenate([own.latest.detection.alignments for own in present])[:, None]
    now = np.concatenate([view.detection.alignments for view in views])
    growth = abs(np.log(abs(now[:, 1] / before[..., 1])))
    moves = abs(now[:, 0] - before[..., 0]) / abs(before[..., 1]) + 2 * growth
    gaps = np.array([[views[0].seconds - own.latest.seconds] for own in present])
    is_near = moves <= SPEED * np.clip(gaps, 1 / LOOKS_PER_SECOND, 0.5)
    agree = (np.maximum(step, whole) >= np.where(is_near, NEAR, FAR)) & (whole > CONTRADICTED)
    are_clear = np.outer(
        [own.latest_clear is not None for own in present], [_quality(v) >= CLEAR for v in views]
    )
    is_only_one = is_near & (is_near.sum(0) == 1) & (is_near.sum(1, keepdims=True) == 1)
    allowed = np.where(are_clear, agree, is_only_one | (agree & is_near))
    merits = recent @ new.T - 0.05 * moves
    links: dict[int, int] = {}
    for own, row in np.argwhere(allowed)[np.argsort(-merits[allowed])].tolist():
        if row not in links and own not in links.values():
            links[row] = own
    return {row: present[own] for row, own in links.items()}


def _is_believable(appearance: Appearance) -> bool:
    """A sure, clear face may have had only one frame, as in a slide show."""
    best = appearance.best
    return appearance.views > 1 or (best.detection.scores[0] > 0.98 and _quality(best) >= CLEAR)


def _quality(view: View) -> float:
    return float(view.detection.qualities[0])


def _weighted(view: View) -> Floats:
    return (max(_quality(view) - CLEAR, 0) + 0.01 * _quality(view) + 1e-6) * view.signature
