import numpy as np
import pytest
from safetensors.numpy import save

import fusiform
from fusiform.encoders.hierarchy import BUNDLED_MODEL
from fusiform.errors import ModelError
from fusiform.hierarchy import storage

STORED = BUNDLED_MODEL.read_bytes()


def test_the_bundled_model_is_small_and_saves_back_unchanged():
    assert len(STORED) <= 15_000_000
    assert storage.to_bytes(fusiform.load_encoder().model) == STORED


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "not a fusiform model"),
        (STORED[:100_000], "cut short"),
        (save({"weights": np.zeros(3)}), "not a fusiform model"),
        (STORED[:-1] + bytes([STORED[-1] ^ 1]), "checksum"),
        (STORED.replace(b'version\\": 1', b'version\\": 9'), "format 9.*upgrade"),
    ],
    ids=["empty", "truncated", "foreign", "flipped", "newer"],
)
def test_unusable_files_are_refused_by_name(content, reason, tmp_path):
    (tmp_path / "odd.model").write_bytes(content)
    with pytest.raises(ModelError, match=f"odd.model.*{reason}"):
        fusiform.load_encoder(tmp_path / "odd.model")
