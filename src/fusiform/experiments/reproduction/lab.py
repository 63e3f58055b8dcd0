"""What every experiment is given: a size, a seed, threads, and a place to keep slow results."""

import hashlib
import logging
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fusiform.experiments.reproduction.sizes import Size
from fusiform.face3d.loading import FaceModelLike, cached, load_face_model
from fusiform.face3d.models.morphable import FaceModel
from fusiform.io.cache import cache_folder, in_data_folder
from fusiform.io.files import replacing
from fusiform.parallel import ordered_map

log = logging.getLogger(__name__)

_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False)
class Lab:
    size: Size
    seed: int = 0
    jobs: int | None = None
    face_model: FaceModelLike = "builtin"
    second: Path | None = None
    """Another data set, with a subfolder per person."""

    @cached_property
    def model(self) -> FaceModel:
        return load_face_model(self.face_model)

    def rng(self, *purpose: object) -> np.random.Generator:
        """Draws that do not depend on which other experiments ran, or came from the cache."""
        return np.random.default_rng([self.seed, zlib.crc32(repr(purpose).encode())])

    def map(self, work: Callable[[_Item], Any], items: Iterable[_Item]) -> NDArray[Any]:
        return np.array(list(ordered_map(work, items, self.jobs)))

    def kept(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """An array that is computed once, so that a stopped run goes on where it was."""
        path = cache_folder() / f"{self._place(name)}.npy"
        try:
            return np.load(path)
        except (OSError, ValueError, EOFError):
            log.info("  computing %s", name)
        array = compute()
        with replacing(path) as file:
            np.save(file, array)
        return array

    def trained(self, name: str, train: Callable[[], _Item], kind: type[_Item]) -> _Item:
        return cached(self._place(name), train, kind)

    def _place(self, name: str) -> str:
        data = in_data_folder("lfw")
        run = repr(
            (
                version("fusiform"),
                self.size,
                self.seed,
                self.model.fingerprint,
                data and data.resolve(),
            )
        )
        return f"reproduce/{self.size.name}-{hashlib.sha256(run.encode()).hexdigest()[:12]}/{name}"
