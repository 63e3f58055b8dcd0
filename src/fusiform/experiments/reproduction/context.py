"""What every experiment is given: a size, a seed, threads, and a place to keep slow results."""

import hashlib
import logging
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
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

FIRST_TRAINING_PERSON = 1_000_000
"""Rendered people who teach are numbered from here, far beyond any who are tested."""
PACKAGE = Path(__file__).parents[2]
_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False)
class Context:
    """The settings of one run of `reproduce`, which documents them, and its cache."""

    size: Size
    seed: int = 0
    jobs: int | None = None
    face_model: FaceModelLike = "builtin"
    second: Path | None = None
    """Another data set, with a subfolder per person."""

    @cached_property
    def model(self) -> FaceModel:
        """The loaded face model."""
        return load_face_model(self.face_model)

    def rng(self, *purpose: object) -> np.random.Generator:
        """Return draws that depend only on the seed and the `purpose`, not on what ran before.

        The purpose is hashed, so rewording one changes the results.
        """
        return np.random.default_rng([self.seed, zlib.crc32(repr(purpose).encode())])

    def map(self, work: Callable[[_Item], Any], items: Iterable[_Item]) -> NDArray[Any]:
        """Return an array with a row of `work` for each of `items`, done on the run's threads."""
        return np.array(list(ordered_map(work, items, self.jobs)))

    def cached_array(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """Return the array with this `name`, and `compute` it only if no such run has yet."""
        path = cache_folder() / f"{self._cache_name(name)}.npy"
        try:
            return np.load(path)
        except (OSError, ValueError, EOFError):
            log.info("  computing %s", name)
        array = compute()
        with replacing(path) as file:
            np.save(file, array)
        return array

    def cached_model(self, name: str, train: Callable[[], _Item], kind: type[_Item]) -> _Item:
        """As `cached_array`, for a `kind` of model that `train` makes."""
        return cached(self._cache_name(name), train, kind)

    def _cache_name(self, name: str) -> str:
        data = in_data_folder("lfw")
        run = repr(
            (
                _package_digest(),
                self.size,
                self.seed,
                self.model.fingerprint,
                data and data.resolve(),
            )
        )
        return f"reproduce/{self.size.name}-{hashlib.sha256(run.encode()).hexdigest()[:12]}/{name}"


@cache
def _package_digest() -> str:
    """Changes with any of the code or the bundled models, so that no result outlives them."""
    digest = hashlib.sha256()
    for file in sorted([*PACKAGE.rglob("*.py"), *(PACKAGE / "models").iterdir()]):
        digest.update(file.read_bytes())
    return digest.hexdigest()
