"""An ONNX file, read as a list of operations and the constants that they use."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fusiform.nn.graph import Array, UnsupportedGraphError

# By ONNX's number for a type: NumPy's name, and the field that holds values not stored raw.
_TYPES = {
    1: ("<f4", "float_data"),
    2: ("u1", "int32_data"),
    3: ("i1", "int32_data"),
    6: ("<i4", "int32_data"),
    7: ("<i8", "int64_data"),
    9: ("?", "int32_data"),
    11: ("<f8", "double_data"),
}
_ATTRIBUTE_FIELDS = {1: "f", 2: "i", 3: "s", 4: "t", 6: "floats", 7: "ints"}


@dataclass(frozen=True)
class Node:
    """An operation, the names of what it reads and of the first thing it gives, and its options."""

    operation: str
    inputs: list[str]
    output: str
    attributes: dict[str, Any]


def parse(content: bytes) -> Any:
    """The `ModelProto` in a file's content.

    Raises
    ------
    UnsupportedGraphError
        If it is not ONNX.
    """
    import onnx  # Slow to import, and not needed to run a network that is quantised already.
    from google.protobuf.message import DecodeError

    try:
        return onnx.ModelProto.FromString(content)
    except DecodeError as error:
        raise UnsupportedGraphError("the file is not an ONNX model") from error


def fed_inputs(model: Any) -> list[Any]:
    """The inputs that a caller must feed. Some exporters also list weights and unread ones."""
    made = {output for node in model.graph.node for output in node.output}
    made |= {weight.name for weight in model.graph.initializer}
    needed = {name for node in model.graph.node for name in node.input} - made
    return [entry for entry in model.graph.input if entry.name in needed]


def fold_constants(model: Any) -> tuple[list[Node], dict[str, Array]]:
    """The nodes that depend on the input, and by name every value that does not.

    Raises
    ------
    UnsupportedGraphError
        If a constant is stored or computed in a way that is not known here.
    """
    constants = {tensor.name: _array(tensor) for tensor in model.graph.initializer}
    nodes = []
    for node in map(_node, model.graph.node):
        if all(name in constants for name in node.inputs):
            constants[node.output] = _computed(node, *(constants[name] for name in node.inputs))
        else:
            nodes.append(node)
    return nodes, constants


def _node(proto: Any) -> Node:
    attributes = {
        each.name: getattr(each, _ATTRIBUTE_FIELDS[each.type])
        for each in proto.attribute
        if each.type in _ATTRIBUTE_FIELDS
    }
    operation = f"{proto.domain}.{proto.op_type}".removeprefix("ai.onnx").removeprefix(".")
    return Node(operation, [name for name in proto.input if name], proto.output[0], attributes)


def _array(tensor: Any) -> Array:
    if tensor.data_type not in _TYPES or tensor.external_data:
        raise UnsupportedGraphError(f"{tensor.name} has an unusual type, or lies in another file")
    kind, field = _TYPES[tensor.data_type]
    raw = tensor.raw_data
    values = np.frombuffer(raw, kind) if raw else np.array(getattr(tensor, field), kind)
    return values.reshape(tuple(tensor.dims))


def _computed(node: Node, *inputs: Array) -> Array:
    match node.operation:
        case "Constant":
            return _array(node.attributes["value"])
        case "Identity":
            return inputs[0]
        case "Reshape":
            return inputs[0].reshape(inputs[1])
        case "Transpose":
            return inputs[0].transpose(node.attributes.get("perm"))
        case "Unsqueeze":
            return np.expand_dims(inputs[0], tuple(node.attributes.get("axes") or inputs[1]))
        case "DequantizeLinear":
            return _dequantised(node, *inputs)
    raise UnsupportedGraphError(f"the engine has no {node.operation}")


def _dequantised(node: Node, levels: Array, scale: Array, zero: Array | None = None) -> Array:
    """Scales are for the whole tensor, for each slice along an axis, or for each block on it."""
    axis, block = node.attributes.get("axis", 1), node.attributes.get("block_size")

    def spread(values: Array) -> Array:
        if block:
            whole = values.repeat(block, axis)
            return whole[tuple(slice(length) for length in levels.shape)]
        if values.size == 1:
            return values.reshape(())
        return values.reshape(-1, *[1] * (levels.ndim - 1 - axis % levels.ndim))

    values = levels.astype(np.float32)
    if zero is not None:
        values -= spread(zero)
    values *= spread(scale)
    return values
