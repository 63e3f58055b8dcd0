"""VGG-16 trained on ImageNet: the frozen features of Allen et al."""

from functools import cache

import cv2
import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load

from fusiform.arrays import Bytes, Floats, unit
from fusiform.io import downloads
from fusiform.numerics.replicas import Replicas

SIDE = 224
DENSE_UNITS = 4096
_BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
_MEAN, _DEVIATION = 255 * np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


class Vgg16:
    """The network up to its first dense layer, from `weights` named as timm names them."""

    def __init__(self, weights: dict[str, Floats]) -> None:
        dense = weights["pre_logits.fc1.weight"]
        self._dense, self._bias = dense.reshape(len(dense), -1), weights["pre_logits.fc1.bias"]
        graph = np.frombuffer(_convolutions(weights), np.uint8)
        self._networks = Replicas(lambda: cv2.dnn.readNetFromONNX(graph))

    def __call__(self, picture: Bytes) -> Floats:
        """The top convolutional layer and then the first dense one, each of unit length."""
        planes = ((picture - _MEAN) / _DEVIATION).transpose(2, 0, 1)[None]
        with self._networks.borrowed() as network:
            network.setInput(np.ascontiguousarray(planes, np.float32))
            top = np.array(network.forward(), np.float32).ravel()
        return np.concatenate([unit(top), unit(np.maximum(self._dense @ top + self._bias, 0))])


@cache
def load_vgg16() -> Vgg16:
    """Return the pretrained network. Raises DataError if it must be downloaded, and cannot be."""
    return Vgg16(load(downloads.VGG16.read()))


def _convolutions(weights: dict[str, Floats]) -> bytes:
    """The convolutional layers as an ONNX graph."""
    nodes: list[NodeProto] = []

    def add(kind: str, *parameters: str, **settings: list[int]) -> None:
        inputs, output = [f"x{len(nodes)}", *parameters], f"x{len(nodes) + 1}"
        nodes.append(helper.make_node(kind, inputs, [output], None, None, None, None, **settings))

    for block in _BLOCKS:
        for layer in block:
            names = f"features.{layer}.weight", f"features.{layer}.bias"
            add("Conv", *names, kernel_shape=[3, 3], pads=[1, 1, 1, 1])
            add("Relu")
        add("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    graph = helper.make_graph(
        nodes,
        "vgg16",
        [helper.make_tensor_value_info("x0", TensorProto.FLOAT, [1, 3, SIDE, SIDE])],
        [helper.make_tensor_value_info(f"x{len(nodes)}", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(weights[name], name) for name in weights if "features" in name],
    )
    return helper.make_model(graph).SerializeToString()
