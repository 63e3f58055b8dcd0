"""Arm's forms under an emulator: Debian's qemu-user and binutils-aarch64-linux-gnu."""

import ctypes
import shutil
import subprocess

import llvmlite.binding as llvm
import numpy as np
import pytest

from fusiform import nn
from fusiform.nn import compiler
from fusiform.nn.instruction_sets import INSTRUCTION_SETS
from fusiform.nn.packing import pack
from fusiform.nn.plan import Plan

TOOLS = ASSEMBLER, LINKER, EMULATOR = "aarch64-linux-gnu-as", "aarch64-linux-gnu-ld", "qemu-aarch64"
PAGE = 4096
READ, WRITE, EXIT, MMAP = 63, 64, 93, 222
READ_WRITE, PRIVATE_FIXED_ANONYMOUS = 3, 0x32


def call(target, *arguments):
    """Assembly that calls a function, by name, or Linux, by number."""
    loads = [f"ldr x{index}, ={value}" for index, value in enumerate(arguments)]
    return loads + ([f"bl {target}"] if isinstance(target, str) else [f"mov x8, {target}", "svc 0"])


def emulated(quantised, instructions, picture, folder):
    """The tables hold addresses, so the emulated process gets each array at the same address."""
    packed = pack(quantised, instructions)
    plan = Plan(packed, picture.shape[:2])
    workspace, output = plan.workspace(), np.zeros(plan.output_shape, np.float32)
    arrays = [workspace, picture, output, plan._program, plan._steps, plan._tasks]
    arrays += [ring.rows for ring in plan._rings]
    arrays += [array for layer in packed.layers for array in (layer.weights, layer.constants)]
    spans = [(array.ctypes.data, array.ctypes.data + array.nbytes) for array in arrays]
    pages = {page for start, end in spans for page in range(start & -PAGE, end, PAGE)}
    (folder / "memory").write_bytes(b"".join(ctypes.string_at(page, PAGE) for page in pages))

    lines = [".global _start", "_start:"]
    for page in pages:
        lines += call(MMAP, page, PAGE, READ_WRITE, PRIVATE_FIXED_ANONYMOUS, -1, 0)
        lines += call(READ, 0, page, PAGE)
    lines += call("run", plan.program, *(start for start, _ in spans[:3]), 1)
    lines += call(WRITE, 1, output.ctypes.data, output.nbytes) + call(EXIT, 0)
    source = "\n".join([*lines, ""]).encode()
    subprocess.run([ASSEMBLER, "-o", "start.o"], input=source, cwd=folder, check=True)
    subprocess.run([LINKER, "start.o", "kernels.o"], cwd=folder, check=True)
    with (folder / "memory").open("rb") as memory:
        return subprocess.check_output([EMULATOR, "a.out"], stdin=memory, cwd=folder)


@pytest.mark.skipif(not all(map(shutil.which, TOOLS)), reason=f"needs {', '.join(TOOLS)}")
@pytest.mark.parametrize("form", ["arm-dot", "portable"])
def test_arm_gives_the_same_bits(examples, form, tmp_path):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    instructions = INSTRUCTION_SETS[form]
    machine = compiler.target_machine(instructions, "aarch64-unknown-linux-gnu")
    code = machine.emit_object(compiler.kernel_module(instructions, machine))
    (tmp_path / "kernels.o").write_bytes(code)
    example, size = examples(0), (27, 38)
    for graph in example.residual_network(), *(example.graph(size, 5) for _ in range(6)):
        quantised, picture = example.quantised(graph, size), example.pictures(*size)
        expected = nn.Network(quantised)(picture).tobytes()
        assert emulated(quantised, instructions, picture, tmp_path) == expected
