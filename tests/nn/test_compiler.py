import re

import llvmlite.binding as llvm
import pytest

from fusiform.errors import ModelError
from fusiform.nn import compiler, instruction_sets
from fusiform.nn.cache import cached

X86, ARM = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"
AVX512 = r"%zmm|%k[0-7]|%[xy]mm(1[6-9]|[23]\d)"


@pytest.mark.parametrize(
    ("form", "triple", "wanted", "forbidden"),
    [
        ("avx512-vnni", X86, r"vpdpbusd.*%zmm", r"\{vex\}"),
        ("avx-vnni", X86, r"\{vex\}\s+vpdpbusd", AVX512),
        ("avx2", X86, "vpmaddubsw", f"{AVX512}|vpdp|vfm"),
        ("portable", X86, "pmullw", r"%[yz]mm|\tv[a-z]+\t|pmaddubsw"),
        ("arm-dot", ARM, r"\tsdot\t", "usdot|fmla"),
        ("portable", ARM, r"\tmul\t", r"\t[su]+dot|fmla"),
    ],
)
def test_each_form_has_its_own_instructions_and_no_later_ones(form, triple, wanted, forbidden):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    instructions = instruction_sets.INSTRUCTION_SETS[form]
    machine = compiler.target_machine(instructions, triple)
    assembly = machine.emit_assembly(compiler.kernel_module(instructions, machine))
    assert re.search(wanted, assembly) and not re.search(forbidden, assembly)


def test_only_what_the_processor_has_can_be_chosen(monkeypatch):
    monkeypatch.setattr(instruction_sets, "_host_features", lambda: frozenset({"avx2", "avx512f"}))
    monkeypatch.delenv("FUSIFORM_INSTRUCTIONS", raising=False)
    assert instruction_sets.choose().name == "avx2"
    monkeypatch.setenv("FUSIFORM_INSTRUCTIONS", "portable")
    assert instruction_sets.choose().name == "portable"
    monkeypatch.setenv("FUSIFORM_INSTRUCTIONS", "avx512-vnni")
    with pytest.raises(ModelError, match="can be avx2, portable on this processor"):
        instruction_sets.choose()


def test_code_is_compiled_once(monkeypatch):
    compiler.MachineCode(instruction_sets.choose())
    monkeypatch.delattr(compiler, "kernel_module")
    assert compiler.MachineCode(instruction_sets.choose()).run


def test_a_damaged_or_unwritable_cache_only_costs_time(tmp_path, monkeypatch):
    monkeypatch.setenv("FUSIFORM_CACHE", str(tmp_path))
    assert cached("label", "key", lambda: b"first") == b"first"
    assert cached("label", "key", lambda: b"second") == b"first"
    (path,) = (tmp_path / "engine").iterdir()
    assert cached("label", "other key", lambda: b"other") == b"other"
    for damaged in b"", path.read_bytes()[:-1], path.read_bytes().replace(b"first", b"fir5t"):
        path.write_bytes(damaged)
        assert cached("label", "key", lambda: b"again") == b"again"
    monkeypatch.setenv("FUSIFORM_CACHE", str(path))
    assert cached("label", "key", lambda: b"unkept") == b"unkept"
