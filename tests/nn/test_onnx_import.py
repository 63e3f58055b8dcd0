import numpy as np
import pytest
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from fusiform import nn

SIDE = 12


class Model:
    """Builds an ONNX model. An input is a result, an array, or the shape of a random one."""

    def __init__(self):
        self.rng, self.nodes, self.constants = np.random.default_rng(0), [], []

    def __call__(self, operation, *inputs, **attributes):
        names, output = [self._name(each) for each in inputs], f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, names, [output], **attributes))
        return output

    def stem(self):
        return self("Conv", "picture", (4, 3, 3, 3), (4,), pads=[1] * 4)

    def normalised(self, value, channels=4):
        variance = self.rng.uniform(1, 2, channels).astype(np.float32)
        return self("BatchNormalization", value, *[(channels,)] * 3, variance)

    def finished(self):
        picture = helper.make_tensor_value_info("picture", 1, [1, 3, SIDE, SIDE])
        output = helper.make_tensor_value_info(self.nodes[-1].output[0], 1, None)
        graph = helper.make_graph(self.nodes, "model", [picture], [output], self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)])

    def _name(self, value):
        if isinstance(value, str):
            return value
        if isinstance(value, tuple):
            value = self.rng.normal(0, 0.5, value).astype(np.float32)
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name


def mobilenet(add):
    x = add("Mul", np.float32([2]), add("Sub", "picture", (3, 1, 1)))
    x = add("PRelu", add.normalised(add("Conv", x, (4, 3, 3, 3), pads=[1] * 4)), (4, 1, 1))
    x = add("Relu", add("Conv", x, (4, 1, 3, 3), group=4, strides=[2, 2]))
    levels, zeros = (add.rng.integers(-99, 99, (6, n), np.int8) for n in (100, 2))
    weights = add("DequantizeLinear", levels, (6, 2), zeros, axis=1, block_size=64)
    x = add("Flatten", add("Dropout", add.normalised(x)))
    add.normalised(add("Gemm", x, weights, (6,), transB=1, alpha=0.5, beta=2.0), 6)


def arcface(add):
    start = add("LeakyRelu", add.stem())
    x = add("Conv", add.normalised(start), (4, 4, 3, 3), pads=[1] * 4, strides=[2, 2])
    x = add("Add", add.normalised(x), add("Conv", start, (4, 4, 1, 1), strides=[2, 2]))
    x = add("Add", add("Conv", add.normalised(x), (4, 4, 1, 1)), x)
    add("MatMul", add("Reshape", add("GlobalAveragePool", x), np.array([1, -1])), (4, 5))


def shared_results(add):
    x = add.stem()
    add("Div", add("Add", add("Add", add("Relu", x), add("Add", x, x)), add.normalised(x)), (1,))


def pooling(add):
    x = add("MaxPool", add("Relu", add.stem()), kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2])
    add("AveragePool", add.normalised(x), kernel_shape=[3, 3], pads=[1] * 4, count_include_pad=1)


@pytest.mark.parametrize(
    ("build", "layers"), [(mobilenet, 3), (arcface, 7), (shared_results, 6), (pooling, 4)]
)
def test_a_model_is_folded_into_few_layers_that_give_its_answer(examples, build, layers):
    build(add := Model())
    model, picture = add.finished(), examples(0).pictures(SIDE, SIDE)
    graph = nn.from_onnx(model.SerializeToString(), mean=100, deviation=50)
    fed = (picture.transpose(2, 0, 1)[None].astype(np.float32) - 100) / 50
    (expected,) = ReferenceEvaluator(model).run(None, {"picture": fed})
    output = nn.evaluate(graph, picture)[-1].transpose(2, 0, 1)
    np.testing.assert_allclose(output.ravel(), expected.ravel(), atol=1e-5 * abs(expected).max())
    assert len(graph.layers) == layers


@pytest.mark.parametrize(
    ("operation", "constants", "attributes"),
    [
        ("Sigmoid", [], {}),
        ("Relu", [], {"domain": "custom"}),
        ("Conv", [(4, 2, 1, 1)], {"group": 2}),
        ("Conv", [(4, 4, 3, 3)], {"dilations": [2, 2]}),
        ("Conv", [(4, 4, 3, 3)], {"pads": [0, 0, 1, 1]}),
        ("Conv", [(4, 4, 3, 3)], {"auto_pad": "SAME_UPPER"}),
        ("Conv", [(4, 5, 3, 3)], {}),
        ("MaxPool", [], {"kernel_shape": [3, 3], "pads": [1] * 4}),
        ("MaxPool", [], {"kernel_shape": [5, 5], "strides": [2, 2], "ceil_mode": 1}),
        ("AveragePool", [], {"kernel_shape": [3, 3], "pads": [1] * 4}),
        ("Add", [(SIDE,)], {}),
        ("MatMul", [(SIDE, 2)], {}),
        ("Flatten", [], {}),
        ("Reshape", [np.array([4, -1])], {}),
    ],
)
def test_what_the_engine_would_get_wrong_is_refused(operation, constants, attributes):
    add = Model()
    add(operation, add.stem(), *constants, **attributes)
    with pytest.raises(nn.UnsupportedGraphError):
        nn.from_onnx(add.finished().SerializeToString())


@pytest.mark.parametrize("content", [b"", b"junk" * 99])
def test_other_files_are_refused(content):
    with pytest.raises(nn.UnsupportedGraphError):
        nn.from_onnx(content)
