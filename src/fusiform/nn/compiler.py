"""Compile the kernels once for each instruction set, keep the machine code, and load it.

Only llvmlite is needed, which starts several times as quickly as Numba.
"""

import ctypes
import threading
from functools import cache

import llvmlite
import llvmlite.binding as llvm

from fusiform.nn.cache import cached
from fusiform.nn.instruction_sets import InstructionSet

_lock = threading.Lock()


class MachineCode:
    """The kernels, loaded. ctypes releases the GIL while `run` runs."""

    def __init__(self, instructions: InstructionSet) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        triple = llvm.get_process_triple()
        machine = target_machine(instructions, triple)
        # Nothing else of this processor shapes the code, so unlike machines can share a cache.
        code = cached(
            instructions.name,
            f"{triple} {llvmlite.__version__}",
            lambda: machine.emit_object(kernel_module(instructions, machine)),
        )
        empty = llvm.parse_assembly("", llvm.create_context())
        # The engine owns the executable memory.
        self._engine = llvm.create_mcjit_compiler(empty, machine)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(bytes(code)))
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
