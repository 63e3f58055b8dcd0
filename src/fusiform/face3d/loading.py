"""Face models and recognisers by name. Each is built on first use, and then kept in the cache."""

import hashlib
import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from fusiform.errors import DataError, ModelError
from fusiform.face3d.inference.network_recogniser import NetworkRecogniser
from fusiform.face3d.inference.recogniser import FEATURES, LinearRecogniser, Recogniser
from fusiform.face3d.models.morphable import FaceModel
from fusiform.io import model_files
from fusiform.io.cache import cache_folder, in_data_folder
from fusiform.io.files import replacing
from fusiform.io.photos import PathLike

log = logging.getLogger(__name__)

FaceModelLike = PathLike | FaceModel
RECIPE = 2
"""Raise it when the code would build something else than what is cached."""
_Built = TypeVar("_Built")
_building: dict[str, threading.Lock] = {}


def load_face_model(face_model: FaceModelLike = "builtin") -> FaceModel:
    """Load a morphable model, building it on first use.

    Parameters
    ----------
    face_model
        "builtin", "ict", or the path of an ICT-FaceKit folder or a Basel file. A loaded model is
        returned as it is.

    Returns
    -------
    FaceModel
        The same object for as long as it stays among the latest few loaded.

    Raises
    ------
    ModelError
        If there is no such model, or its files are not what they should be.
    DataError
        If "ict" must be downloaded, and cannot be.
    """
    if isinstance(face_model, FaceModel):
        return face_model
    if face_model in ("builtin", "ict"):
        return _load(str(face_model), None)
    path = Path(face_model).absolute()
    if not path.exists():
        raise ModelError(
            f"no face model {os.fspath(face_model)!r}: give 'builtin', 'ict', a folder of "
            "ICT-FaceKit or a Basel file"
        )
    path = path / "FaceXModel" if (path / "FaceXModel").is_dir() else path
    files = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return _load(hashlib.sha256(repr(stamps).encode()).hexdigest()[:16], path)


@lru_cache(maxsize=4)
def load_recogniser(model: FaceModel, features: str | None = None) -> Recogniser:
    """Return the latents recogniser of a `model`.

    The built-in model has a bundled network. For another, or if `features` are named, a linear
    one is trained on first use. Raises ValueError unless those are "hierarchy" or "vgg16".
    """
    if features is None and model.fingerprint.startswith("builtin"):
        return NetworkRecogniser()
    features = features or "hierarchy"
    if features not in FEATURES:
        raise ValueError(f"features must be one of {tuple(FEATURES)}, not {features!r}")

    def train() -> LinearRecogniser:
        from fusiform.face3d.inference.recogniser_training import train_recogniser

        log.info("Training the recogniser on rendered faces. This happens once")
        return train_recogniser(model, features)

    return cached(f"recogniser-{model.fingerprint}-{features}", train, LinearRecogniser)


@lru_cache(maxsize=2)
def _load(key: str, path: Path | None) -> FaceModel:
    def build() -> FaceModel:
        from fusiform.face3d.models import basel, builtin, ict, learned

        log.info("Building the face model. This happens once")
        if key == "builtin":
            return builtin.build(learned.bundled())
        source = path or in_data_folder("ict-facekit") or ict.download(cache_folder() / "ict")
        return ict.build(source, learned.bundled()) if source.is_dir() else basel.build(source)

    return cached(f"head-{key}", build, FaceModel)


def cached(name: str, build: Callable[[], _Built], kind: type[_Built]) -> _Built:
    """Return the `kind` of model that is cached under `name`, or `build` it and keep it there."""
    path = cache_folder() / f"{name}-r{RECIPE}.safetensors"
    with _building.setdefault(name, threading.Lock()):
        with suppress(ModelError):  # A missing or damaged file is built again.
            return model_files.load(path, kind)[0]
        built = build()
        try:
            # A DataError means that another process is writing the same.
            with suppress(DataError), replacing(path) as file:
                file.write(model_files.to_bytes(built))
        except OSError as error:
            log.warning(
                "Cannot keep it in %s (%s); set FUSIFORM_CACHE", path.parent, error.strerror
            )
    return built
