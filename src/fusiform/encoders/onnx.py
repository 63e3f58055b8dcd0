"""A pretrained ONNX face network as the encoder: SFace, or any other with its input."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.encoders.network import NetworkEncoder
from fusiform.encoders.onnx_float import FloatNetwork
from fusiform.encoders.onnx_quantised import ActivationRanges, measure, quantised_network
from fusiform.errors import ModelError
from fusiform.geometry.arcface import SIDE, crops
from fusiform.geometry.scene import Scene
from fusiform.io import downloads, model_files
from fusiform.io.files import replacing
from fusiform.nn import UnsupportedGraphError
from fusiform.scoring.calibration import Calibration, NetworkCalibration

log = logging.getLogger(__name__)

LARGEST_FILE = 2**31
SFACE_CALIBRATION = Path(__file__).parents[1] / "models" / "sface.calibration"
SFACE_RANGES = SFACE_CALIBRATION.with_suffix(".ranges")
SFACE_EVEN_LENGTH = 7.0
"""SFace's raw output is about 4 long for clutter, 9 for a profile and 13 for a clear face."""
_BLANK = np.zeros((1, SIDE, SIDE, 3), np.uint8)

_Runner = Callable[[Bytes], Floats]


class OnnxEncoder(NetworkEncoder):
    """A network that takes 112 x 112 RGB, channels first, and gives one vector.

    It runs in 8 bits if its ranges lie beside its calibration, and otherwise in OpenCV.

    Parameters
    ----------
    read
        Gives the ONNX file. It is not called while the 8-bit network is in the cache.
    checksum
        The file's SHA-256.
    name, calibration_path
        As in `Encoder`.

    Raises
    ------
    ModelError
        If the file is no such network.
    """

    calibration_path: Path

    def __init__(
        self, read: Callable[[], bytes], checksum: str, name: str, calibration_path: Path
    ) -> None:
        self.name, self.calibration_path = name, calibration_path
        self._read, self._checksum = read, checksum
        self._ranges_path = calibration_path.with_suffix(".ranges")
        if checksum == downloads.SFACE.sha256:
            self.face_log_odds = self._sface_log_odds
        self._network, self.fingerprint = self._in_8_bits() or self._in_float()
        self.dimensions = self._network(_BLANK).size
        if not 2 <= self.dimensions <= 4096:
            raise ModelError(f"{name} gives {self.dimensions} values, which is no face signature")

    @cached_property
    def calibration(self) -> Calibration:  # type: ignore[override]
        """Read on first use, as signatures need none. Raises ModelError if missing or stale."""
        advice = f"run `fusiform calibrate DIR --encoder {self.name}` on one folder per person"
        if not self.calibration_path.is_file():
            raise ModelError(f"{self.name} is not calibrated; {advice}")
        stored, _ = model_files.load(self.calibration_path, NetworkCalibration)
        if stored.fingerprint == self._checksum != self.fingerprint:
            raise ModelError(
                f"{self.name} was calibrated on pixels from 0 to 255, and is now fed from -1 to 1 "
                f"as ArcFace is; {advice}"
            )
        if stored.fingerprint != self.fingerprint:
            raise ModelError(f"{self.name} has changed since it was calibrated; {advice}")
        return stored.calibration

    def tune(self, faces: Iterable[tuple[Scene, Points]]) -> None:
        """Measure and save the ranges with which it runs in 8 bits, if it then runs accurately."""
        if not isinstance(self._network, FloatNetwork):
            return
        samples = [crops(scene.photo.pixels, alignments) for scene, alignments in faces]
        try:
            measured = measure(self._read(), self._checksum, np.concatenate([_BLANK[:0], *samples]))
        except UnsupportedGraphError as error:
            log.info("%s is not quantised: %s", self.name, error)
            return
        with replacing(self._ranges_path) as file:
            file.write(model_files.to_bytes(measured))
        self._network, _ = self._in_8_bits() or self._in_float()

    def _in_8_bits(self) -> tuple[_Runner, str] | None:
        """The network and its fingerprint. Ranges that cannot be used only cost time."""
        is_sface = self._checksum == downloads.SFACE.sha256
        try:
            path = SFACE_RANGES if is_sface else self._ranges_path
            measured, digest = model_files.load(path, ActivationRanges)
        except ModelError:
            return None
        if measured.checksum == self._checksum:
            with suppress(UnsupportedGraphError):
                network = quantised_network(self._read, (SIDE, SIDE), measured, digest)
                return network, measured.fingerprint
        return None

    def _in_float(self) -> tuple[_Runner, str]:
        content = self._read()
        try:
            network = FloatNetwork(content)
            network(_BLANK)
        except Exception as error:  # Protobuf's and OpenCV's share no narrower base.
            raise ModelError(
                f"{self.name} is not an ONNX network that takes 1 x 3 x 112 x 112"
            ) from error
        return network, network.fingerprint

    def _sface_log_odds(self, scene: Scene, alignments: Points) -> Floats:
        return np.linalg.norm(self._outputs([(scene, alignments)]), axis=1) - SFACE_EVEN_LENGTH


def load_file(path: Path) -> OnnxEncoder:
    """Return the network at `path`, whose calibration lies beside it, or raise ModelError."""
    if path.stat().st_size >= LARGEST_FILE:
        raise ModelError(f"{path} is over ONNX's limit of 2 GB")
    content = path.read_bytes()
    checksum = hashlib.sha256(content).hexdigest()
    return OnnxEncoder(lambda: content, checksum, str(path), Path(f"{path}.calibration"))


def load_sface() -> OnnxEncoder:
    """Return SFace, which is downloaded on first use, or raise ModelError."""
    return OnnxEncoder(downloads.SFACE.read, downloads.SFACE.sha256, "sface", SFACE_CALIBRATION)
