"""From folders of photos to labelled shards."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from fusiform.geometry.arcface import TEMPLATE
from training.coco import People
from training.corpus import Example, Kind, write_shard
from training.labelling import Labeller

SURE_SCORE = 0.82
SUBJECT_SCORE = 0.4
"""A portrait is known to show a face, so its subject needs less."""
DOUBTFUL_SCORE = 0.25
OWNER_SCORE = 0.89
"""YuNet takes some dogs for people, but is seldom this sure of them."""


@dataclass(frozen=True)
class Treatment:
    side: int
    """The longer side as stored."""
    quality: int
    scales: tuple[float, ...]
    """Those at which YuNet looks, relative to the stored size."""
    per_shard: int


TREATMENTS = {
    Kind.TIGHT: Treatment(128, 85, (0.5, 0.75), 4000),
    Kind.PORTRAIT: Treatment(250, 82, (0.64, 0.896), 1500),
    Kind.RENDER: Treatment(200, 85, (0.64,), 3000),
    Kind.SCENE: Treatment(512, 65, (0.4, 1.25), 400),
    Kind.EMPTY: Treatment(320, 65, (0.8,), 1000),
}


def prepare(name: str, kind: Kind, photos: Sequence[Path], labeller: Labeller, out: Path) -> None:
    """Write the shards of one set of photos, but for those that are there already."""
    out.mkdir(parents=True, exist_ok=True)
    size = TREATMENTS[kind].per_shard
    for number, start in enumerate(range(0, len(photos), size)):
        path = out / f"{name}-{number:03}.safetensors"
        if not path.exists():
            examples = (example_of(photo, kind, labeller) for photo in photos[start : start + size])
            write_shard(list(filter(None, examples)), path)
            print(f"Wrote {path}", flush=True)


def example_of(photo: Path, kind: Kind, labeller: Labeller) -> Example | None:
    """None for a portrait whose subject is not found, or an empty photo that is not."""
    treatment = TREATMENTS[kind]
    original = cv2.imread(str(photo))
    if original is None:
        raise ValueError(f"{photo} is not a photo")
    shrink = min(treatment.side / max(original.shape[:2]), 1)
    bgr = cv2.resize(original, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    landmarks, scores = labeller(original, [scale * shrink for scale in treatment.scales])
    if (photo.parents[1] / "keypoints").is_dir():
        landmarks, scores = _checked(landmarks, scores, People.of(photo, *original.shape[1::-1]))
    landmarks = landmarks * shrink
    if kind == Kind.EMPTY:
        if np.any(scores >= OWNER_SCORE):
            return None
        scores[:] = 0
    elif kind != Kind.SCENE:
        offsets = abs(landmarks.mean(axis=1) - complex(*bgr.shape[1::-1]) / 2)
        central = np.where(offsets < 0.25 * max(bgr.shape), scores - offsets / len(bgr), -1)
        if not len(central) or central.max() < 0 or scores[central.argmax()] < SUBJECT_SCORE:
            return None
        scores[central.argmax()] = 1
    kept = np.argsort(-scores)[: np.sum(scores >= DOUBTFUL_SCORE)]
    webp = cv2.imencode(".webp", bgr, [cv2.IMWRITE_WEBP_QUALITY, treatment.quality])[1]
    return Example(kind, webp.tobytes(), landmarks[kept], scores[kept] >= SURE_SCORE)


def _checked(
    landmarks: NDArray[np.complex64], scores: NDArray[np.float32], people: People
) -> tuple[NDArray[np.complex64], NDArray[np.float32]]:
    """Faint faces become sure on a marked nose and clutter off people; missed ones are doubtful."""
    noses, widths = people.faces()
    is_marked = abs(landmarks[:, 2:3] - noses) < 0.2 * widths + 1.5
    is_marked &= abs(np.log((3.3 * landmarks.std(axis=1)[:, None] + 1) / (widths + 1))) < 0.6
    scores = np.where(is_marked.any(1) & (scores >= 0.55), 1, scores)
    is_stray = ~people.contain(landmarks.mean(axis=1))
    scores = np.where(is_stray, np.where(scores < 0.75, 0, DOUBTFUL_SCORE), scores)
    missed = ~is_marked[scores >= DOUBTFUL_SCORE].any(0)
    guessed = noses[missed, None] + (widths[missed, None] + 1) * (TEMPLATE - TEMPLATE[2])
    return (
        np.concatenate([landmarks, guessed], dtype=np.complex64),
        np.concatenate([scores, np.full(len(guessed), DOUBTFUL_SCORE)], dtype=np.float32),
    )
