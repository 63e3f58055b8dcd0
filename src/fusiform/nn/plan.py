"""A network at one size of picture: where its tensors lie, and the tables that kernels follow."""

from dataclasses import dataclass

import numpy as np

from fusiform.nn.graph import COLOURS, PICTURE, Array, Convolution, Size
from fusiform.nn.packing import CACHE_LINE, PackedGraph, aligned_bytes, round_up
from fusiform.nn.schedule import schedule
from fusiform.nn.tables import ENTRY, GROUP, Access, Kernel, Program, Task

_NOTHING = Access(0, 0, 0, 0)
_FLOAT = 4


@dataclass(frozen=True, eq=False)
class _Ring:
    """A tensor's place in the workspace: a blank row, and then the rows that take turns.

    Padding costs the kernels nothing. Each row has blank margins that are never written, and
    `rows`, the offset of every row, goes on above and below the tensor with the blank row.
    """

    start: int
    end: int
    row_bytes: int
    margin: int
    width: int
    pixel: int
    block: int
    rows: Array

    def access(self, padding: int = 0) -> Access[int]:
        skipped = self.margin - padding
        rows = self.rows.ctypes.data + ENTRY * skipped
        return Access(rows, skipped * self.pixel, self.pixel, self.block)


class Plan:
    """Never changes, so threads share it. Each needs a workspace of its own.

    Attributes
    ----------
    program
        The address of the table that the kernels start from.
    output_shape
        For one picture.
    idle
        Workspaces that no thread is using.
    """

    def __init__(self, network: PackedGraph, picture: Size) -> None:
        graph = network.graph
        self._network = network
        self._sizes = graph.sizes(picture)
        bands, lengths = schedule(graph, self._sizes, [blank.nbytes for blank in network.blanks])
        self._rings: list[_Ring] = []
        for tensor, length in enumerate(lengths):
            self._rings.append(self._ring(tensor, length))

        layers = map(self._layer_task, range(1, len(self._sizes)))
        self._tasks = np.array([self._reading_task(), *layers, self._writing_task()], np.int64)
        self._steps = np.array(bands, np.int64)
        self._steps[:, 0] = self._tasks.ctypes.data + self._steps[:, 0] * self._tasks[0].nbytes
        (height, width), channels = self._sizes[-1], graph.channels[-1]
        program = Program(
            steps=self._steps.ctypes.data,
            end=self._steps.ctypes.data + self._steps.nbytes,
            picture_bytes=picture[0] * picture[1] * COLOURS,
            output_bytes=height * width * channels * _FLOAT,
        )
        self._program = np.array(program, np.int64)
        self.program = self._program.ctypes.data
        self.output_shape = (channels,) if graph.gives_vector else (height, width, channels)
        self.idle: list[Array] = []

    def workspace(self) -> Array:
        """Memory for the tensors of one picture, all blank."""
        memory = aligned_bytes(self._rings[-1].end)
        for ring, blank in zip(self._rings, self._network.blanks, strict=True):
            if blank.any():
                row = np.tile(blank, ring.width)
                memory[ring.start : ring.end].reshape(-1, ring.row_bytes)[:, : len(row)] = row
        return memory

    def _ring(self, tensor: int, length: int) -> _Ring:
        blank, (height, width) = self._network.blanks[tensor], self._sizes[tensor]
        paddings = [layer.padding for layer in self._network.graph.layers if layer.source == tensor]
        margin = max(paddings, default=0)
        width += 2 * margin
        pixel, block = blank.nbytes, self._network.block * blank.itemsize
        if paddings and blank.dtype == np.float32:
            # A depthwise layer reads a block at a time, so each block is a plane of its own.
            pixel, block = block, block * width
        # The last dot product of a picture's row may reach beyond it, with weights of zero.
        row_bytes = round_up(width * blank.nbytes + GROUP, CACHE_LINE)
        start = self._rings[-1].end if self._rings else 0
        rows = np.full(height + 2 * margin, start, np.int64)
        rows[margin : margin + height] += row_bytes * (1 + np.arange(height) % length)
        end = start + row_bytes * (1 + length)
        return _Ring(start, end, row_bytes, margin, width, pixel, block, rows)

    def _layer_task(self, tensor: int) -> tuple[int, ...]:
        layer, packed = self._network.graph.layers[tensor - 1], self._network.layers[tensor - 1]
        source = self._rings[layer.source]
        span = layer.window[1] * source.pixel
        task = Task(
            kernel=packed.kernel.value,
            width=self._sizes[tensor][1],
            blocks=len(packed.weights),
            stride=layer.stride,
            window_height=layer.window[0],
            span=round_up(span, GROUP) if isinstance(layer, Convolution) else span,
            weights=packed.weights.ctypes.data,
            block_weights=packed.weights[0].nbytes,
            constants=packed.constants.ctypes.data,
            gives_floats=int(self._network.blanks[tensor].dtype == np.float32),
        )
        residual = _NOTHING if layer.residual is None else self._rings[layer.residual].access()
        return *task, *source.access(layer.padding), *residual, *self._rings[tensor].access()

    def _reading_task(self) -> tuple[int, ...]:
        task = _copying(Kernel.READ_PICTURE, 1, self._sizes[PICTURE][1] * COLOURS)
        return *task, *_NOTHING, *_NOTHING, *self._rings[PICTURE].access()

    def _writing_task(self) -> tuple[int, ...]:
        channels = self._network.graph.channels[-1]
        task = _copying(Kernel.WRITE_OUTPUT, self._sizes[-1][1], channels * _FLOAT)
        return *task, *self._rings[-1].access(), *_NOTHING, *_NOTHING


def _copying(kernel: Kernel, width: int, span: int) -> Task[int]:
    """Each row is copied in `width` pieces of `span` bytes."""
    return Task(*[0] * len(Task._fields))._replace(kernel=kernel.value, width=width, span=span)
