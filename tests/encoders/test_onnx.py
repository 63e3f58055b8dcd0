import hashlib
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import onnx
import pytest
from huggingface_hub import constants
from hypothesis import given
from hypothesis import strategies as st
from onnx import helper, numpy_helper
from people import PORTRAIT, centre, photo_of

import fusiform
from fusiform.errors import ModelError
from fusiform.geometry import crops
from fusiform.geometry.landmarks import LANDMARKS, alignment_of
from fusiform.io.downloads import Published


def small_network(path, side=112, seed=0):
    """A real ONNX face model, if a poor one: the pooled picture, projected at random."""
    rng = np.random.default_rng(seed)
    weights = rng.normal(size=(3 * (side // 4) ** 2, 64)).astype(np.float32)
    graph = helper.make_graph(
        [
            helper.make_node(
                "AveragePool", ["data"], ["small"], kernel_shape=[4, 4], strides=[4, 4]
            ),
            helper.make_node("Flatten", ["small"], ["flat"]),
            helper.make_node("MatMul", ["flat", "weights"], ["signature"]),
        ],
        "small",
        [
            helper.make_tensor_value_info("data", 1, [1, 3, side, side]),
            helper.make_tensor_value_info("weights", 1, weights.shape),
        ],
        [helper.make_tensor_value_info("signature", 1, [1, 64])],
        [numpy_helper.from_array(weights - weights.mean(axis=0), "weights")],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)
    return path


def test_any_network_encodes_at_once_and_verifies_once_calibrated(run, people_folder, tmp_path):
    path = small_network(tmp_path / "small.onnx")
    assert fusiform.encode(PORTRAIT, encoder=path).signatures.shape == (1, 64)
    with pytest.raises(ModelError, match="not calibrated; run `fusiform calibrate"):
        fusiform.verify(PORTRAIT, PORTRAIT, encoder=path)
    assert run("calibrate", people_folder, "--encoder", path).status == 0
    same, other = (fusiform.verify(photo_of(50), photo_of(n), encoder=path) for n in (50, 51))
    assert same.probability > max(other.probability, 0.5)
    small_network(path, seed=1)
    with pytest.raises(ModelError, match="changed since it was calibrated"):
        fusiform.verify(PORTRAIT, PORTRAIT, encoder=path)


def test_files_that_are_no_face_network_are_refused(tmp_path):
    (tmp_path / "junk.onnx").write_bytes(b"junk" * 99)
    for path in (tmp_path / "junk.onnx", small_network(tmp_path / "large.onnx", side=224)):
        with pytest.raises(ModelError, match="takes 1 x 3 x 112 x 112"):
            fusiform.load_encoder(path)


@given(st.floats(30, 400), st.floats(-0.6, 0.6))
def test_a_crop_puts_the_face_where_it_is_asked_to(width, tilt):
    alignment, target = np.array([500 + 480j, width * np.exp(1j * tilt)]), np.array([50 + 60j, 80])
    landmarks = alignment[0] + alignment[1] * LANDMARKS
    np.testing.assert_allclose(alignment_of(landmarks), alignment)
    y, x = np.mgrid[:1000, :1000] + 0.5
    spot = (255 * np.exp(-((abs(x + 1j * y - landmarks[0]) / (0.08 * width)) ** 2))).astype(
        np.uint8
    )
    cropped = crops.crop(spot, alignment, 112, target)
    found = np.average((x + 1j * y)[:112, :112], weights=cropped)
    assert abs(found - (target[0] + target[1] * LANDMARKS[0])) < 0.3


def test_a_local_copy_must_match_its_checksum(tmp_path, monkeypatch):
    monkeypatch.setenv("FUSIFORM_DATA", str(tmp_path))
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "net.onnx").write_bytes(b"tampered")
    with pytest.raises(ModelError, match="checksum"):
        Published("a/b", "net.onnx", hashlib.sha256(b"weights").hexdigest()).read()


def test_a_download_is_kept_once_it_is_whole_and_right(tmp_path, monkeypatch):
    requests, served = [], [b"wei"]

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            self.send_response(200 if self.path == "/a/b/resolve/main/net.onnx" else 404)
            for header in [("ETag", '"tag"'), ("X-Repo-Commit", "c" * 40), ("Content-Length", "7")]:
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(served[-1])

    network = Published("a/b", "net.onnx", hashlib.sha256(b"weights").hexdigest())
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", constants.DEFAULT_ETAG_TIMEOUT)
        layout = "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + layout)
        monkeypatch.setattr(time, "sleep", lambda _: None)
        with pytest.raises(ModelError, match=r"cannot download net\.onnx"):
            network.read()
        served.append(b"tainted")
        with pytest.raises(ModelError, match="checksum; try again"):
            network.read()
        served.append(b"weights")
        assert network.read() == b"weights"
        requests.clear()
        assert (network.read(), requests) == (b"weights", [])
        with pytest.raises(ModelError, match=r"cannot download gone\.onnx"):
            replace(network, filename="gone.onnx").read()
        server.shutdown()


@pytest.mark.parametrize("encoder", ["hierarchy", "sface"])
@pytest.mark.parametrize("finder", ["consensus", "yunet"])
def test_every_finder_works_with_every_encoder(data, encoder, finder):
    first, second = sorted((data / "lfw" / "Tony_Blair").iterdir())[2:4]
    options = {"encoder": encoder, "finder": finder}
    assert centre(fusiform.find_faces(PORTRAIT, **options)[0]) == pytest.approx((265, 215), abs=15)
    assert fusiform.verify(first, second, **options).probability > 0.9
    assert fusiform.verify(first, PORTRAIT, **options).probability < 0.5
    assert not fusiform.find_faces(np.zeros((1, 1, 3), np.uint8), **options)
