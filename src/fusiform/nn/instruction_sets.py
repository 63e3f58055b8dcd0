"""The kinds of processor that the engine has code for, and which of them this one is."""

import os
import platform
from dataclasses import dataclass
from functools import cache

import llvmlite.binding as llvm

from fusiform.errors import ModelError

VARIABLE = "FUSIFORM_INSTRUCTIONS"
LANES = 16
"""Channels in a vector. LLVM splits it into as many registers as it takes."""


@dataclass(frozen=True)
class InstructionSet:
    """Code is compiled for exactly these features, never for the processor at hand.

    Attributes
    ----------
    name
        As FUSIFORM_INSTRUCTIONS gives it.
    features
        In LLVM's names.
    pixels, vectors
        The tile of sums that fits the registers.
    offset
        What its dot product takes from every activation.
    """

    name: str
    features: tuple[str, ...]
    pixels: int
    vectors: int = 1
    offset: int = 0

    @property
    def block(self) -> int:
        """Channels in a tile."""
        return LANES * self.vectors


_AVX512 = ("avx2", "fma", "f16c", "avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vnni")
INSTRUCTION_SETS = {
    each.name: each
    for each in (
        InstructionSet("avx512-vnni", _AVX512, pixels=8, vectors=2),
        InstructionSet("avx-vnni", ("avx2", "avxvnni"), pixels=6),
        InstructionSet("avx2", ("avx2",), pixels=4),
        InstructionSet("arm-dot", ("dotprod",), pixels=5, offset=128),
        InstructionSet("portable", (), pixels=2),
    )
}
"""Fastest first."""


def available() -> list[str]:
    """The names of the instruction sets that this processor has, fastest first."""
    features = _host_features()
    return [name for name, each in INSTRUCTION_SETS.items() if features.issuperset(each.features)]


def choose(name: str | None = None) -> InstructionSet:
    """The instruction set named, or else that in FUSIFORM_INSTRUCTIONS, or else the fastest.

    Raises
    ------
    ModelError
        If this processor lacks it.
    """
    names = available()
    name = name or os.environ.get(VARIABLE) or names[0]
    if name not in names:
        raise ModelError(f"{VARIABLE} can be {', '.join(names)} on this processor, not {name!r}")
    return INSTRUCTION_SETS[name]


@cache
def _host_features() -> frozenset[str]:
    # Every Apple processor has the dot product, but not every LLVM can ask macOS.
    if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
        return frozenset({"dotprod"})
    try:
        return frozenset(name for name, has in llvm.get_host_cpu_features().items() if has)
    except RuntimeError:
        return frozenset()
