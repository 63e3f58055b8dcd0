import numpy as np
import pytest

from fusiform.face3d.inference import vgg


def test_vgg_layers_are_wired_as_published():
    """Each layer passes red through, so the top is red's maximum over 32 x 32 blocks."""
    passing = np.zeros((3, 3, 3, 3), np.float32)
    passing[0, 0, 1, 1] = 1
    weights = {
        "pre_logits.fc1.weight": np.eye(2, 147, dtype=np.float32),
        "pre_logits.fc1.bias": np.float32([0, -99]),
    }
    for layer in (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28):
        weights |= {
            f"features.{layer}.weight": passing,
            f"features.{layer}.bias": np.zeros(3, np.float32),
        }
    picture = np.zeros((224, 224, 3), np.uint8)
    picture[5, [7, 40], 0] = 255, 200
    features = vgg.Vgg16(weights)(picture)
    assert np.flatnonzero(features).tolist() == [0, 1, 147]
    assert features[1] / features[0] == pytest.approx((200 / 255 - 0.485) / (1 - 0.485), rel=1e-3)
