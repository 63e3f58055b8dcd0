"""How an ONNX network is fed, and whether OpenCV or the 8-bit engine runs it."""

import hashlib
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from people import PORTRAIT, photo_of

import fusiform
from fusiform import nn
from fusiform.arrays import unit
from fusiform.encoders import onnx_quantised
from fusiform.encoders.onnx import load_file
from fusiform.encoders.onnx_float import FloatNetwork
from fusiform.errors import ModelError, StoreError
from fusiform.geometry.scene import Scene
from fusiform.io import downloads, model_files
from fusiform.io.photos import read
from fusiform.perception import Perception
from fusiform.scoring.calibration import NetworkCalibration


def network(path, *, normalises=False, activation="Relu", gain=1):
    """A random convolution and projection, which tell the invented people apart."""
    rng = np.random.default_rng(0)
    projection = rng.normal(size=(16, 14 * 14, 64))
    constants = {
        "centre": [127.5],
        "filters": gain * rng.normal(size=(16, 3, 8, 8)),
        "projection": (projection - projection.mean(axis=1, keepdims=True)).reshape(-1, 64),
    }
    steps = [("Sub", ["centre"], {}), ("Div", ["centre"], {})] if normalises else []
    steps += [("Conv", ["filters"], {"kernel_shape": [8, 8], "strides": [8, 8]})]
    steps += [(activation, [], {}), ("Flatten", [], {}), ("MatMul", ["projection"], {})]
    nodes = [
        helper.make_node(operation, [f"x{at}", *inputs], [f"x{at + 1}"], **options)
        for at, (operation, inputs, options) in enumerate(steps)
    ]
    graph = helper.make_graph(
        nodes,
        "network",
        [helper.make_tensor_value_info("x0", 1, [1, 3, 112, 112])],
        [helper.make_tensor_value_info(f"x{len(steps)}", 1, [1, 64])],
        [numpy_helper.from_array(np.float32(value), name) for name, value in constants.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)
    return path


def checksum(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def runs_in_8_bits(path):
    return isinstance(load_file(path)._network, nn.Network)


def signature(encoder):
    return fusiform.encode(photo_of(50), encoder=encoder).signatures[0]


@pytest.fixture(scope="module")
def calibrated(people_folder, tmp_path_factory):
    path = network(tmp_path_factory.mktemp("network") / "arcface.onnx")
    fusiform.calibrate(people_folder, path)
    return path


@pytest.fixture(scope="module")
def faces():
    scenes = [Scene(read(photo_of(person), colour=True)) for person in range(50)]
    alignments = Perception.load("hierarchy").detect(scenes[0], main_face=True).alignments
    return [(scene, alignments) for scene in scenes]


def test_a_network_is_fed_as_arcface_unless_it_normalises_for_itself(tmp_path):
    bare, own = network(tmp_path / "bare.onnx"), network(tmp_path / "own.onnx", normalises=True)
    np.testing.assert_allclose(signature(bare), signature(own), atol=1e-5)
    assert load_file(own).fingerprint == checksum(own)


def test_what_was_made_with_raw_pixels_is_not_silently_used(calibrated, tmp_path):
    path = network(tmp_path / "old.onnx")
    old = load_file(path)
    old.fingerprint, old.calibration = checksum(path), load_file(calibrated).calibration
    stored = NetworkCalibration(old.fingerprint, old.calibration)
    old.calibration_path.write_bytes(model_files.to_bytes(stored))
    fusiform.Memory(tmp_path / "old.db", encoder=old).close()
    with pytest.raises(ModelError, match="calibrated on pixels from 0 to 255"):
        fusiform.verify(PORTRAIT, PORTRAIT, encoder=path)
    with (
        fusiform.Memory(tmp_path / "old.db") as memory,
        pytest.raises(StoreError, match="reencode"),
    ):
        memory.identify(PORTRAIT)


def test_a_network_near_chance_is_not_calibrated(people_folder, tmp_path):
    path = network(tmp_path / "blind.onnx", gain=0)
    with pytest.raises(ModelError, match="hardly tells these people apart"):
        fusiform.calibrate(people_folder, path)
    assert list(tmp_path.iterdir()) == [path]


def test_calibrating_moves_a_network_to_8_bits_with_the_same_signatures(calibrated, tmp_path):
    fresh = network(tmp_path / "fresh.onnx")
    assert runs_in_8_bits(calibrated) and not runs_in_8_bits(fresh)
    assert load_file(calibrated).fingerprint == load_file(fresh).fingerprint
    assert signature(calibrated) @ signature(fresh) > 0.999
    assert not fusiform.encode(np.zeros((99, 99, 3), np.uint8), encoder=calibrated).signatures.size


def test_a_cached_network_starts_without_onnx(calibrated):
    code = "import sys, fusiform; fusiform.load_encoder(sys.argv[1]); print('onnx' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, calibrated]).split() == [b"False"]


def test_what_the_engine_cannot_run_well_stays_in_opencv(faces, tmp_path, monkeypatch):
    unknown, plain = network(tmp_path / "a.onnx", activation="Tanh"), network(tmp_path / "b.onnx")
    load_file(unknown).tune(faces)
    load_file(plain).tune(faces[:5])
    with monkeypatch.context() as patch:
        patch.setattr(onnx_quantised, "LARGEST_ERROR", 1e-7)
        load_file(plain).tune(faces)
    assert not runs_in_8_bits(unknown) and not runs_in_8_bits(plain)
    load_file(plain).tune(faces)
    assert runs_in_8_bits(plain)


def test_ranges_that_are_damaged_or_stale_are_passed_over(calibrated, tmp_path):
    path, ranges = network(tmp_path / "net.onnx"), tmp_path / "net.onnx.ranges"
    measured, _ = model_files.load(f"{calibrated}.ranges", onnx_quantised.ActivationRanges)
    stale = replace(measured, checksum="0"), replace(measured, ranges=measured.ranges[:, 1:])
    for content in b"junk", *map(model_files.to_bytes, stale):
        ranges.write_bytes(content)
        assert not runs_in_8_bits(path)


def test_sface_keeps_its_fingerprint_and_its_signatures(data):
    sface = Perception.load("sface", "yunet")
    assert isinstance(sface.encoder._network, nn.Network)
    assert sface.encoder.fingerprint == downloads.SFACE.sha256
    photos = sorted((data / "lfw" / "Tony_Blair").iterdir())[:8]
    crops = np.array([read(photo, colour=True).pixels[13:237:2, 13:237:2] for photo in photos])
    exact = FloatNetwork(downloads.SFACE.read())
    assert exact.fingerprint == sface.encoder.fingerprint
    assert np.vecdot(unit(sface.encoder._network(crops)), unit(exact(crops))).mean() > 0.997
