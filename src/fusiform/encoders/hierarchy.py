"""A trained hierarchy as the encoder, with every layer open to inspection."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from fusiform.arrays import Floats, Points
from fusiform.encoders.interface import Encoder
from fusiform.geometry import alignments as geometry
from fusiform.geometry.scene import Scene
from fusiform.hierarchy.model import Model
from fusiform.io import model_files
from fusiform.io.photos import Source, read
from fusiform.scoring.calibration import NetworkCalibration

BUNDLED_MODEL = Path(__file__).parents[1] / "models" / "hierarchy.safetensors"


@dataclass(frozen=True, eq=False)
class Layers:
    """Each layer's response to one picture."""

    box: geometry.Box
    """The window that was described: the given box, or the consensus's strongest."""
    layer1: tuple[Floats, ...]
    """That window's cells for each feature type, shape (rows, columns, channels)."""
    layer2: Floats
    """The pooled template responses."""
    layer3: Floats
    """The signature."""


class HierarchyEncoder(Encoder):
    """A trained `model` as an `Encoder`, under a `name` and a `fingerprint`."""

    needs_colour = False

    def __init__(self, model: Model, name: str = "unsaved", fingerprint: str = "unsaved") -> None:
        self.model = model
        self.name = name
        self.fingerprint = fingerprint
        self.dimensions = model.identities.dimensions
        self.calibration = model.calibration
        self.consensus = model.lower.finder

    def signatures(self, scene: Scene, alignments: Points) -> Floats:
        """See `Encoder.signatures`."""
        return self.model.signatures(scene.pyramid, alignments)

    def layers(self, photo: Source, box: geometry.Box | None = None) -> Layers:
        """Compute every layer's response to any picture, face or not.

        Parameters
        ----------
        photo
            The picture.
        box
            The (x, y, width, height) to describe, in displayed pixels. None pools over all of it.

        Returns
        -------
        Layers

        Raises
        ------
        PhotoError
            If the picture cannot be read.
        ValueError
            If the box is under 4 pixels either way, or misses the picture.
        """
        scene, lower = Scene(read(photo)), self.model.lower
        if box is None:
            alignment = lower.finder.strongest(scene.pyramid, scene.min_face)
            layer2 = lower.respond_anywhere(scene.pyramid, alignment)
        else:
            geometry.checked_box(box, scene.photo.width, scene.photo.height)
            alignment = geometry.from_box(box) / scene.photo.reduction
            layer2 = lower.respond(scene.pyramid, alignment)
        return Layers(
            box=box
            if box is not None
            else tuple(geometry.to_boxes(alignment * scene.photo.reduction).tolist()),
            layer1=tuple(bank.layer1(scene.pyramid, alignment) for bank in lower.templates),
            layer2=layer2,
            layer3=self.model.identities(layer2[None])[0],
        )


@cache
def bundled_hierarchy() -> HierarchyEncoder:
    """Return the hierarchy that comes with the package."""
    model, fingerprint = model_files.load(BUNDLED_MODEL, Model)
    # A better calibration must not change the fingerprint that memories know it by.
    stored, _ = model_files.load(BUNDLED_MODEL.with_suffix(".calibration"), NetworkCalibration)
    return HierarchyEncoder(
        replace(model, calibration=stored.calibration), "hierarchy", fingerprint
    )


def load_file(path: Path) -> HierarchyEncoder:
    """Return the hierarchy that was saved at `path`, or raise ModelError."""
    model, fingerprint = model_files.load(path, Model)
    return HierarchyEncoder(model, str(path), fingerprint)
