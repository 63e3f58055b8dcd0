"""Face recognition that learns who it sees."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fusiform.encoders.loading import load_encoder as load_encoder
    from fusiform.errors import FusiformError as FusiformError
    from fusiform.errors import NoFaceError as NoFaceError
    from fusiform.errors import PhotoError as PhotoError
    from fusiform.experiments.papers.run import reproduce as reproduce
    from fusiform.experiments.verification import evaluate as evaluate
    from fusiform.face3d.loading import load_face_model as load_face_model
    from fusiform.face3d.scenery import Ranges as Ranges
    from fusiform.hierarchy.settings import Settings as Settings
    from fusiform.pipeline.calibrating import calibrate as calibrate
    from fusiform.pipeline.exporting import export as export
    from fusiform.pipeline.fitting import fit as fit
    from fusiform.pipeline.memory import Memory as Memory
    from fusiform.pipeline.perception import encode as encode
    from fusiform.pipeline.perception import find_faces as find_faces
    from fusiform.pipeline.rendering import render as render
    from fusiform.pipeline.sidecars import enroll_xmp as enroll_xmp
    from fusiform.pipeline.training import Hierarchy as Hierarchy
    from fusiform.pipeline.training import train as train
    from fusiform.pipeline.verifying import verify as verify

# Names load on first use, so that `--help` does not wait for Numba or scikit-learn.
_MODULES = {
    "FusiformError": "errors",
    "Hierarchy": "pipeline.training",
    "Memory": "pipeline.memory",
    "NoFaceError": "errors",
    "PhotoError": "errors",
    "Ranges": "face3d.scenery",
    "Settings": "hierarchy.settings",
    "calibrate": "pipeline.calibrating",
    "encode": "pipeline.perception",
    "enroll_xmp": "pipeline.sidecars",
    "evaluate": "experiments.verification",
    "export": "pipeline.exporting",
    "find_faces": "pipeline.perception",
    "fit": "pipeline.fitting",
    "load_encoder": "encoders.loading",
    "load_face_model": "face3d.loading",
    "render": "pipeline.rendering",
    "reproduce": "experiments.papers.run",
    "train": "pipeline.training",
    "verify": "pipeline.verifying",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'fusiform' has no attribute {name!r}")
    return getattr(import_module(f"fusiform.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
