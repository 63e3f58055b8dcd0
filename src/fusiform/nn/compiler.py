"""Compile the kernels once for each instruction set, keep the machine code, and load it.

Only llvmlite is needed, which starts several times as quickly as Numba.
"""

import ctypes
import hashlib
import os
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm

from fusiform.io.cache import cache_folder
from fusiform.nn.instruction_sets import InstructionSet

_SOURCES = ("compiler", "dot_products", "emitter", "instruction_sets", "kernels", "tables")
_CHECKSUM = hashlib.sha256().digest_size
_lock = threading.Lock()


class MachineCode:
    """The kernels, loaded. ctypes releases the GIL while `run` runs."""

    def __init__(self, instructions: InstructionSet) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = target_machine(instructions, llvm.get_process_triple())
        path = _cache_path(instructions)
        code = _read(path)
        if code is None:
            code = machine.emit_object(kernel_module(instructions, machine))
            _write(path, code)
        empty = llvm.parse_assembly("", llvm.create_context())
        # The engine owns the executable memory.
        self._engine = llvm.create_mcjit_compiler(empty, machine)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        signature = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 5)
        self.run = signature(self._engine.get_function_address("run"))


def machine_code(instructions: InstructionSet) -> MachineCode:
    """The kernels for an instruction set that this processor has, loaded once in a process."""
    with _lock:
        return _loaded(instructions)


_loaded = cache(MachineCode)


def target_machine(instructions: InstructionSet, triple: str) -> llvm.TargetMachine:
    """The plainest processor of that architecture, with the set's features and no others."""
    features = ",".join(f"+{feature}" for feature in instructions.features)
    return llvm.Target.from_triple(triple).create_target_machine(features=features, jit=True)


def kernel_module(instructions: InstructionSet, machine: llvm.TargetMachine) -> llvm.ModuleRef:
    """The kernels, ready for that machine to emit."""
    from fusiform.nn import kernels  # Needed only while nothing is cached.

    module = llvm.parse_assembly(kernels.module(instructions), llvm.create_context())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    # The kernels are vectorised and unrolled as written; only their variables need promoting.
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return module


def _cache_path(instructions: InstructionSet) -> Path:
    """Named by all that the code depends on, so that unlike machines can share a cache."""
    digest = hashlib.sha256(f"{llvm.get_process_triple()} {llvmlite.__version__}".encode())
    for name in _SOURCES:
        digest.update(Path(__file__).with_name(f"{name}.py").read_bytes())
    return cache_folder() / "kernels" / f"{instructions.name}-{digest.hexdigest()[:16]}"


def _read(path: Path) -> bytes | None:
    """None if the file is missing or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, code = content[:_CHECKSUM], content[_CHECKSUM:]
    return code if hashlib.sha256(code).digest() == checksum else None


def _write(path: Path, code: bytes) -> None:
    """With nowhere to write, as in many containers, each process compiles for itself."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(hashlib.sha256(code).digest() + code)
        draft.replace(path)
