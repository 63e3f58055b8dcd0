"""The tables through which Python tells the kernels what to do. Every entry is an int64."""

from enum import IntEnum
from typing import Generic, NamedTuple, TypeVar

Number = TypeVar("Number")
"""An `int` where a table is made, and a value of the kernel's where it is read."""

ENTRY = 8
GROUP = 4
"""Bytes in one dot product."""

ROUNDER = 1.5 * 2**23
"""Adding this to a small float32 rounds it, and leaves the integer in its low bits."""


class Kernel(IntEnum):
    READ_PICTURE = 0
    CONVOLVE = 1
    FILTER_BYTES = 2
    FILTER_FLOATS = 3
    MAXIMISE = 4
    WRITE_OUTPUT = 5


class Constant(IntEnum):
    """The vectors that turn the sums of 16 channels into outputs, in their order in memory."""

    START = 0
    GAIN = 1
    BIAS = 2
    RESIDUAL_GAIN = 3
    SLOPE = 4
    ROUNDED_ZERO = 5


class Access(NamedTuple, Generic[Number]):
    """Block b of pixel (y, x) is at workspace + rows[y] + left + x * pixel + b * block.

    `rows` is the address of a table, or 0 if there is no such tensor.
    """

    rows: Number
    left: Number
    pixel: Number
    block: Number


class Task(NamedTuple, Generic[Number]):
    """A layer at one size. In memory, its source, residual and target `Access` follow it."""

    kernel: Number
    width: Number
    blocks: Number
    stride: Number
    window_height: Number
    span: Number
    """Bytes in a row of the window, or bytes to copy."""
    weights: Number
    block_weights: Number
    """Bytes of weights for each block of channels."""
    constants: Number
    gives_floats: Number


class Step(NamedTuple, Generic[Number]):
    """Make rows `first` to `last`, exclusive, of the task at that address."""

    task: Number
    first: Number
    last: Number


class Program(NamedTuple, Generic[Number]):
    """The addresses between which the steps lie, and the bytes in one picture and its output."""

    steps: Number
    end: Number
    picture_bytes: Number
    output_bytes: Number
