"""Training photos with their faces, packed into shards that are small enough to send anywhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file


class Kind(IntEnum):
    TIGHT = 0
    """A crop of one face, as FairFace's."""
    PORTRAIT = 1
    """A head and shoulders, as LFW's."""
    RENDER = 2
    SCENE = 3
    """An everyday photo, which may show people."""
    EMPTY = 4
    """A photo that shows nobody."""


@dataclass(frozen=True, eq=False)
class Example:
    kind: Kind
    webp: bytes
    landmarks: NDArray[np.complex64]
    """Five for each face, in pixels. The subject of a crop or a portrait comes first."""
    sure: NDArray[np.bool_]
    """The others may or may not be faces, so they teach nothing."""


def write_shard(examples: Sequence[Example], path: Path) -> None:
    tensors = {
        "kinds": np.array([example.kind for example in examples], np.uint8),
        "lengths": np.array([len(example.webp) for example in examples]),
        "webp": np.frombuffer(b"".join(example.webp for example in examples), np.uint8),
        "faces": np.array([len(example.sure) for example in examples]),
        "landmarks": np.concatenate([example.landmarks for example in examples]).view(np.float32),
        "sure": np.concatenate([example.sure for example in examples]),
    }
    save_file(tensors, path)


def read_shard(path: Path) -> Iterator[Example]:
    tensors = load_file(path)
    ends = tensors["faces"].cumsum()[:-1]
    for kind, webp, landmarks, sure in zip(
        tensors["kinds"],
        np.split(tensors["webp"], tensors["lengths"].cumsum()[:-1]),
        np.split(tensors["landmarks"].view(np.complex64), ends),
        np.split(tensors["sure"], ends),
        strict=True,
    ):
        yield Example(Kind(kind), webp.tobytes(), landmarks, sure)
