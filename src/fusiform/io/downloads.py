"""Published files: from FUSIFORM_DATA or their publisher, and always checksummed."""

import hashlib
import logging
import os
from dataclasses import dataclass
from pathlib import Path

from fusiform.errors import DataError, ModelError
from fusiform.io.cache import in_data_folder

log = logging.getLogger(__name__)


def fetch(url: str, path: Path, sha256: str | None = None) -> Path:
    """Download `url` to `path` unless it is there, and return the path.

    The file appears only once it is whole. Raises DataError if the download fails or does not match
    `sha256`.
    """
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    if not path.exists():
        log.info("Downloading %s", url)
    try:
        return Path(pooch.retrieve(url, sha256, path.name, path.parent))
    except (OSError, ValueError) as error:
        raise DataError(
            f"cannot download {url} ({type(error).__name__}); try again, or set FUSIFORM_DATA to a "
            "folder that has it"
        ) from error


@dataclass(frozen=True)
class Published:
    """A network on the Hugging Face hub."""

    repository: str
    filename: str
    sha256: str
    revision: str = "main"
    """A commit, so that a change upstream cannot break the checksum."""

    def read(self) -> bytes:
        """Return the file, downloading it once. Raises ModelError if it is missing or altered."""
        own = in_data_folder("models", self.filename)
        path = own or self._download()
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() == self.sha256:
            return content
        if own:
            raise ModelError(f"{own} does not match its published checksum; delete it")
        # The client would hand back its cached copy for ever.
        path.resolve().unlink()
        path.unlink(missing_ok=True)
        raise ModelError(f"the download of {self.filename} does not match its checksum; try again")

    def _download(self) -> Path:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        import huggingface_hub as hub

        which = self.repository, self.filename
        # Looking in the cache first means that only the first use goes to the network.
        if isinstance(cached := hub.try_to_load_from_cache(*which, revision=self.revision), str):
            return Path(cached)
        try:
            # Offline, this fails at once, where the download would retry for half a minute.
            hub.get_hf_file_metadata(hub.hf_hub_url(*which, revision=self.revision), token=False)
            return Path(hub.hf_hub_download(*which, revision=self.revision, token=False))
        except Exception as error:  # The client's errors share no narrower base.
            raise ModelError(
                f"cannot download {self.filename} from huggingface.co/{self.repository} "
                f"({type(error).__name__}); put it in a folder models/ and set FUSIFORM_DATA to "
                "that folder's parent"
            ) from error


SFACE = Published(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    "3d7082438a6e4551e840c9b2bb60b71e8da4b524",
)
YUNET = Published(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
)
VGG16 = Published(
    "timm/vgg16.tv_in1k",
    "model.safetensors",
    "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
    "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
)
