"""Face recognition that learns who it sees."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fusiform.api.calibrate import calibrate as calibrate
    from fusiform.api.encode import encode as encode
    from fusiform.api.export import export as export
    from fusiform.api.find import find_faces as find_faces
    from fusiform.api.fit import fit as fit
    from fusiform.api.memory import Memory as Memory
    from fusiform.api.render import render as render
    from fusiform.api.sidecars import enroll_xmp as enroll_xmp
    from fusiform.api.train import Hierarchy as Hierarchy
    from fusiform.api.train import train as train
    from fusiform.api.verify import verify as verify
    from fusiform.encoders.table import load_encoder as load_encoder
    from fusiform.errors import FusiformError as FusiformError
    from fusiform.errors import NoFaceError as NoFaceError
    from fusiform.errors import PhotoError as PhotoError
    from fusiform.experiments.evaluation.protocol import evaluate as evaluate
    from fusiform.experiments.reproduction.run import reproduce as reproduce
    from fusiform.face3d.loading import load_face_model as load_face_model
    from fusiform.face3d.render.ranges import Ranges as Ranges
    from fusiform.hierarchy.settings import Settings as Settings

# Names load on first use, so that `--help` does not wait for Numba or scikit-learn.
_MODULES = {
    "FusiformError": "errors",
    "Hierarchy": "api.train",
    "Memory": "api.memory",
    "NoFaceError": "errors",
    "PhotoError": "errors",
    "Ranges": "face3d.render.ranges",
    "Settings": "hierarchy.settings",
    "calibrate": "api.calibrate",
    "encode": "api.encode",
    "enroll_xmp": "api.sidecars",
    "evaluate": "experiments.evaluation.protocol",
    "export": "api.export",
    "find_faces": "api.find",
    "fit": "api.fit",
    "load_encoder": "encoders.table",
    "load_face_model": "face3d.loading",
    "render": "api.render",
    "reproduce": "experiments.reproduction.run",
    "train": "api.train",
    "verify": "api.verify",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'fusiform' has no attribute {name!r}")
    return getattr(import_module(f"fusiform.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
