"""These need the `training` extra."""

from functools import partial

import cv2
import numpy as np
import pytest
from people import portrait

from fusiform import nn
from fusiform.geometry import arcface

torch = pytest.importorskip("torch")

from training import conversion, networks  # noqa: E402
from training.atlas import Atlas  # noqa: E402
from training.collages import SIDE, CollageMaker  # noqa: E402
from training.corpus import Example, Kind, write_shard  # noqa: E402
from training.landmarks import alignments_of  # noqa: E402


@pytest.fixture(autouse=True)
def seeded_and_not_compiled():
    torch.manual_seed(0)
    with torch.compiler.set_stance("force_eager"):
        yield


def settled(kind, pictures):
    network = kind()
    with torch.no_grad():
        for _ in range(30):
            network(pictures)
    return network.eval()


def outputs(network, pictures):
    with torch.no_grad():
        result = network(pictures)
    return (result[0] if isinstance(result, tuple) else result).numpy()


@pytest.mark.parametrize(
    ("kind", "side"),
    [(networks.Proposer, 80), (partial(networks.Regressor, 12), 64), (networks.Encoder, 112)],
)
def test_a_network_gives_the_same_in_the_engine_and_when_resumed(kind, side):
    pixels = np.stack([portrait()[40 * at :, 40 * at :][:side, :side] for at in range(8)])
    pictures = torch.tensor(pixels).permute(0, 3, 1, 2) / 255
    trained, resumed = settled(kind, pictures), kind()
    bundled = conversion.quantised(trained, pictures)
    conversion.restore(resumed, bundled, pictures)
    wanted = outputs(trained, pictures)
    for given in (nn.Network(bundled)(pixels), outputs(resumed.eval(), pictures)):
        assert np.std(given - wanted) < 0.1 * np.std(wanted - wanted.mean(axis=0))


def test_training_aligns_faces_as_the_product_does():
    landmarks = np.random.default_rng(0).normal(size=(6, 10)).view(complex) + 9 * arcface.TEMPLATE
    ours = torch.stack(alignments_of(torch.tensor(landmarks)), -1).numpy()
    assert np.allclose(ours, arcface.align(landmarks))


def test_a_collages_landmarks_lie_on_what_they_mark(tmp_path):
    landmarks = arcface.placed(arcface.TEMPLATE, np.array([[100 + 110j, 80 + 20j]]))
    marked, empty = np.zeros((2, 200, 200, 3), np.uint8)
    nose = landmarks[0, 2]
    cv2.circle(marked, (round(nose.real), round(nose.imag)), 12, (255, 255, 255), -1)
    examples = [
        Example(kind, cv2.imencode(".webp", pixels)[1].tobytes(), own, np.ones(len(own), bool))
        for kind, pixels, own in [
            (Kind.PORTRAIT, marked, landmarks.astype(np.complex64)),
            (Kind.EMPTY, empty, np.empty((0, 5), np.complex64)),
        ]
    ]
    write_shard(examples, tmp_path / "shard")
    maker = CollageMaker(Atlas([tmp_path / "shard"]))
    collages = maker.make(200)
    collages.patches[-1].occlusion.fill_(1)
    pictures = maker.render(collages.patches, torch.eye(3).repeat(200, 1, 1), SIDE)

    places = torch.view_as_real(collages.landmarks[..., 2])
    rows, faces = (collages.sure & ((places > 0) & (places < SIDE)).all(-1)).nonzero().T
    x, y = places[rows, faces].long().T
    assert len(rows) > 80
    assert (pictures[rows, 0, y, x] > 0.15).all()
    assert (pictures > 0.15).float().mean() < 0.02
