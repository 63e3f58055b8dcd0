"""Pretrained networks: from FUSIFORM_DATA or the publisher's hub repository, always checksummed."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from fusiform.errors import ModelError


@dataclass(frozen=True)
class Published:
    repository: str
    filename: str
    sha256: str

    def read(self) -> bytes:
        data = os.environ.get("FUSIFORM_DATA")
        path = Path(data, "models", self.filename) if data else None
        if path is None or not path.is_file():
            path = self._download()
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise ModelError(f"{path.resolve()} does not match its published checksum; delete it")
        return content

    def _download(self) -> Path:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        # Looking in the cache first means that only the first use goes to the network.
        if isinstance(cached := try_to_load_from_cache(self.repository, self.filename), str):
            return Path(cached)
        try:
            return Path(hf_hub_download(self.repository, self.filename, token=False))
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
)
YUNET = Published(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
