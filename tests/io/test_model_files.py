from pathlib import Path

import numpy as np
import pytest
from people import blank, centre, photo_of
from safetensors.numpy import load, save

import fusiform
from fusiform.encoders.hierarchy import BUNDLED_MODEL
from fusiform.errors import ModelError
from fusiform.hierarchy.model import Model
from fusiform.io import model_files

HERE = Path(__file__).parent
STORED = BUNDLED_MODEL.read_bytes()


def test_the_bundled_model_is_small_and_saves_back_unchanged():
    assert len(STORED) <= 15_000_000
    saved = model_files.to_bytes(model_files.load(BUNDLED_MODEL, Model)[0])
    arrays, before = load(saved), load(STORED)
    assert arrays.keys() == before.keys()
    assert all(np.array_equal(arrays[key], before[key]) for key in before)
    assert fusiform.load_encoder("hierarchy").fingerprint.startswith("8bbf02619f5db2ee")


def test_a_model_of_format_1_still_finds_and_recognises():
    """The file was trained by version 0.2.0, which also gave the expected values."""
    path = HERE / "format1.safetensors"
    (face,) = fusiform.find_faces(photo_of(50), encoder=path)
    assert centre(face) == pytest.approx((112.5, 118), abs=3)
    cosines = [
        fusiform.verify(photo_of(50), other, encoder=path).similarity
        for other in (photo_of(50, 1), photo_of(51, 1))
    ]
    assert cosines == pytest.approx([0.997, -0.324], abs=0.1)
    assert not fusiform.find_faces(blank(), encoder=path)


def test_a_model_of_format_2_gives_what_it_gave():
    """Version 0.3.0 trained it on rendered people, as `paper-svm`, and gave the expected values."""
    path = HERE / "format2.safetensors"
    first, *others = (HERE / f"rendered_{name}.jpg" for name in ("a1", "a2", "b1"))
    (face,) = fusiform.find_faces(first, encoder=path)
    assert face.box == pytest.approx((53, 31, 101, 131), abs=1)
    results = [fusiform.verify(first, other, encoder=path) for other in others]
    assert [result.similarity for result in results] == pytest.approx([0.321, -0.283], abs=0.02)
    assert [result.probability for result in results] == pytest.approx([0.533, 0.272], abs=0.02)


@pytest.mark.parametrize(
    ("name", "fingerprint"), [("format1", "1016b178ad2bf7aa"), ("format2", "045a90d4162603ab")]
)
def test_an_old_model_keeps_the_fingerprint_that_memories_know_it_by(name, fingerprint):
    assert fusiform.load_encoder(HERE / f"{name}.safetensors").fingerprint[:16] == fingerprint


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "not a fusiform model"),
        (STORED[:100_000], "cut short"),
        (save({"weights": np.zeros(3)}), "not a fusiform model"),
        (STORED[:-1] + bytes([STORED[-1] ^ 1]), "checksum"),
        (STORED.replace(b'version\\": 2', b'version\\": 9'), "format 9.*upgrade"),
    ],
    ids=["empty", "truncated", "foreign", "flipped", "newer"],
)
def test_unusable_files_are_refused_by_name(content, reason, tmp_path):
    (tmp_path / "odd.model").write_bytes(content)
    with pytest.raises(ModelError, match=f"odd.model.*{reason}"):
        fusiform.load_encoder(tmp_path / "odd.model")
