"""The engine's machine code, written as LLVM IR. It serves every network, by following tables.

Every layer has one skeleton. A tile of a few pixels by a block of channels stays in registers
while the window is summed, and is then scaled, activated and rounded as it is stored. Floats are
never fused or reordered, so all processors agree to the last bit.
"""

from collections.abc import Iterator

from llvmlite import ir

from fusiform.nn.dot_products import DOT_PRODUCTS
from fusiform.nn.emitter import F32, I8, I32, I64, Function, Value, Variable, vector
from fusiform.nn.instruction_sets import LANES, InstructionSet
from fusiform.nn.tables import ENTRY, GROUP, ROUNDER, Access, Constant, Kernel, Program, Step, Task

BYTES, INTEGERS, FLOATS = (vector(kind, LANES) for kind in (I8, I32, F32))
VECTOR = 4 * LANES
"""Bytes in a vector of sums, weights or floats."""

Pixel = tuple[Value, Value]
Tile = list[list[Variable]]
"""Sums, by pixel and then by vector."""


def module(instructions: InstructionSet) -> str:
    """The IR of `run(program, workspace, pictures, outputs, count)` and all that it calls."""
    code = ir.Module()
    kernels = {}
    for kernel in Kernel:
        with Function(code, kernel.name.lower(), 4) as kernels[kernel]:
            _Writer(kernels[kernel], kernel, instructions).write()
    with Function(code, "run", 5) as run:
        address, workspace, pictures, outputs, count = run.arguments
        program = Program(*_entries(address, len(Program._fields)))
        with run.loop(0, count) as index:
            picture = pictures + index * program.picture_bytes
            output = outputs + index * program.output_bytes
            with run.loop(program.steps, program.end, ENTRY * len(Step._fields)) as step:
                wanted = step.load(I64).load(I64)
                for kernel, function in kernels.items():
                    with run.when(wanted.equals(kernel.value)):
                        run.call(function, step, workspace, picture, output)
    return str(code)


def _entries(address: Value, count: int) -> list[Value]:
    return [(address + ENTRY * index).load(I64) for index in range(count)]


def _widened(address: Value) -> Value:
    return address.load(BYTES).cast("zext", INTEGERS).cast("sitofp", FLOATS)


class _Writer:
    """Writes the body of one kernel, which carries out one step."""

    def __init__(self, function: Function, kernel: Kernel, instructions: InstructionSet) -> None:
        self.code, self.kernel, self.instructions = function, kernel, instructions
        step, self.workspace, self.picture, self.output = function.arguments
        self.step = Step(*_entries(step, len(Step._fields)))
        self.task = Task(*_entries(self.step.task, len(Task._fields)))
        accesses, size = self.step.task + ENTRY * len(Task._fields), len(Access._fields)
        self.source, self.residual, self.target = (
            Access(*_entries(accesses + ENTRY * size * index, size)) for index in range(3)
        )

    def write(self) -> None:
        if self.kernel == Kernel.READ_PICTURE:
            self._read_picture()
        elif self.kernel == Kernel.WRITE_OUTPUT:
            self._write_output()
        else:
            self._layer()

    def _read_picture(self) -> None:
        with self.code.loop(self.step.first, self.step.last) as y:
            self._copy(self.picture + y * self.task.span, self._row(self.target, y))

    def _write_output(self) -> None:
        """Leaves out the channels that only fill the last block."""
        with self.code.loop(self.step.first, self.step.last) as y:
            row = self._row(self.source, y)
            with self.code.loop(0, self.task.width) as x:
                target = self.output + (y * self.task.width + x) * self.task.span
                self._copy(row + x * self.source.pixel, target)

    def _copy(self, source: Value, target: Value) -> None:
        whole = self.task.span & -LANES
        with self.code.loop(0, whole, LANES) as offset:
            (target + offset).store((source + offset).load(BYTES))
        with self.code.loop(whole, self.task.span) as offset:
            (target + offset).store((source + offset).load(I8))

    def _layer(self) -> None:
        """Tiles run on from row to row, so that narrow tensors fill them too."""
        size = self.instructions.pixels
        count = (self.step.last - self.step.first) * self.task.width
        # A last tile may overlap the one before, unless it would do so for one pixel's sake.
        rest = count - count // size * size
        tiled = count.replaced(rest.equals(1), count - 1).replaced(count < size, 0)
        with self.code.loop(0, self.task.blocks) as block:
            with self.code.loop(0, tiled, size) as start:
                self._tile(block, list(self._pixels(start.at_most(count - size), size)))
            with self.code.loop(tiled, count) as start:
                self._tile(block, list(self._pixels(start, 1)))

    def _pixels(self, start: Value, count: int) -> Iterator[Pixel]:
        down = start // self.task.width
        y, x = self.step.first + down, start - down * self.task.width
        for _ in range(count):
            yield y, x
            wraps = (x + 1).equals(self.task.width)
            y, x = y + wraps.cast("zext", I64), (x + 1).replaced(wraps, 0)

    def _tile(self, block: Value, pixels: list[Pixel]) -> None:
        task, source, vectors = self.task, self.source, range(self.instructions.vectors)
        constants = [
            task.constants + (block * len(vectors) + index) * (VECTOR * len(Constant))
            for index in vectors
        ]
        convolves = self.kernel == Kernel.CONVOLVE
        starts = [each.load(INTEGERS if convolves else FLOATS) for each in constants]
        tile = [[Variable(start) for start in starts] for _ in pixels]

        # A convolution reads every channel, and so a row of its window is one run of bytes.
        left = self.workspace + source.left + (0 if convolves else block * source.block)
        lefts = [left + x * (task.stride * source.pixel) for _, x in pixels]
        tops = [source.rows + y * (task.stride * ENTRY) for y, _ in pixels]
        weights = Variable(task.weights + block * task.block_weights)
        with self.code.loop(0, task.window_height * ENTRY, ENTRY) as down:
            rows = [left + (top + down).load(I64) for left, top in zip(lefts, tops, strict=True)]
            with self.code.loop(0, task.span, GROUP if convolves else source.pixel) as across:
                accumulate = self._multiply if convolves else self._filter
                accumulate(tile, [row + across for row in rows], weights.value)
                weights.value += VECTOR * len(vectors)
        self._finish(tile, block, pixels, constants)

    def _multiply(self, tile: Tile, sources: list[Value], weights: Value) -> None:
        dot_product = DOT_PRODUCTS[self.instructions.name]
        columns = [(weights + VECTOR * index).load(INTEGERS) for index in range(len(tile[0]))]
        for sums, source in zip(tile, sources, strict=True):
            activations = source.load(I32).broadcast(LANES)
            for total, column in zip(sums, columns, strict=True):
                total.value = dot_product(total.value, activations, column)

    def _filter(self, tile: Tile, sources: list[Value], weights: Value) -> None:
        for index, sums in enumerate(zip(*tile, strict=True)):
            weight = (weights + VECTOR * index).load(FLOATS)
            for total, source in zip(sums, sources, strict=True):
                if self.kernel == Kernel.FILTER_FLOATS:
                    total.value += (source + VECTOR * index).load(FLOATS) * weight
                elif self.kernel == Kernel.FILTER_BYTES:
                    total.value += _widened(source + LANES * index) * weight
                else:
                    total.value = total.value.at_least(_widened(source + LANES * index))

    def _finish(
        self, tile: Tile, block: Value, pixels: list[Pixel], constants: list[Value]
    ) -> None:
        def constant(name: Constant) -> list[Value]:
            return [(each + VECTOR * name).load(FLOATS) for each in constants]

        def places(access: Access[Value], size: int) -> Iterator[tuple[Variable, int, Value]]:
            """Each value of the tile, which vector it is, and its address in that tensor."""
            for (y, x), own in zip(pixels, values, strict=True):
                address = self._row(access, y) + block * access.block + x * access.pixel
                for index, value in enumerate(own):
                    yield value, index, address + size * index

        def activated(value: Variable, slope: Value) -> Value:
            return value.value.replaced(value.value < 0.0, value.value * slope)

        gains, biases = constant(Constant.GAIN), constant(Constant.BIAS)
        values = [
            [
                Variable(total.value.cast("sitofp", FLOATS) * gain + bias)
                for total, gain, bias in zip(sums, gains, biases, strict=True)
            ]
            for sums in tile
        ]
        with self.code.when(self.residual.rows > 0):
            gains = constant(Constant.RESIDUAL_GAIN)
            for value, index, address in places(self.residual, LANES):
                value.value += _widened(address) * gains[index]
        slopes = constant(Constant.SLOPE)
        with self.code.either(self.task.gives_floats > 0) as (as_floats, as_bytes):
            with as_floats:
                for value, index, address in places(self.target, VECTOR):
                    address.store(activated(value, slopes[index]))
            with as_bytes:
                zeros = constant(Constant.ROUNDED_ZERO)
                for value, index, address in places(self.target, LANES):
                    rounded = activated(value, slopes[index]) + zeros[index]
                    clipped = rounded.at_least(ROUNDER).at_most(ROUNDER + 255)
                    address.store(clipped.view(INTEGERS).cast("trunc", BYTES))

    def _row(self, access: Access[Value], y: Value) -> Value:
        return self.workspace + access.left + (access.rows + y * ENTRY).load(I64)
