"""The one operation that differs between processors.

To each of 16 sums of 32 bits, add the dot product of four unsigned bytes (activations) and four
signed bytes (weights). All three arguments are given as 16 lanes of 32 bits.
"""

from collections.abc import Callable
from functools import partial

from fusiform.nn.emitter import I8, I16, I32, Value, vector
from fusiform.nn.instruction_sets import LANES

DotProduct = Callable[[Value, Value, Value], Value]


def _vnni(bits: int, sums: Value, activations: Value, weights: Value) -> Value:
    return sums.intrinsic(f"llvm.x86.avx512.vpdpbusd.{bits}", sums.raw.type, activations, weights)


def _avx2(sums: Value, activations: Value, weights: Value) -> Value:
    bytes_, shorts = vector(I8, 32), vector(I16, 16)
    # This would saturate, had quantisation not bounded each pair of weights.
    pairs = activations.view(bytes_).intrinsic(
        "llvm.x86.avx2.pmadd.ub.sw", shorts, weights.view(bytes_)
    )
    ones = Value(sums.builder, shorts(1))
    return sums + pairs.intrinsic("llvm.x86.avx2.pmadd.wd", sums.raw.type, ones)


def _arm(sums: Value, activations: Value, weights: Value) -> Value:
    bytes_ = vector(I8, 16)
    # `sdot` is signed on both sides. The sums start with what this takes away.
    signed = activations.view(bytes_) ^ -128
    name = "llvm.aarch64.neon.sdot.v4i32.v16i8"
    return sums.intrinsic(name, sums.raw.type, signed, weights.view(bytes_))


def _portable(sums: Value, activations: Value, weights: Value) -> Value:
    """Shifts part the bytes within their lanes, which any vector unit can do."""
    shorts = vector(I16, 2 * LANES)
    unsigned, signed = activations.view(shorts), weights.view(shorts)
    even = (unsigned & 255) * (signed << 8 >> 8)
    odd = unsigned.apply("lshr", 8) * (signed >> 8)
    pairs = (even + odd).view(vector(I32, LANES))
    return sums + (pairs << 16 >> 16) + (pairs >> 16)


def _by_halves(narrow: DotProduct) -> DotProduct:
    """A dot product twice as wide."""

    def wide(sums: Value, activations: Value, weights: Value) -> Value:
        lanes = range(sums.raw.type.count)
        low, high = (
            narrow(sums.shuffled(half), activations.shuffled(half), weights.shuffled(half))
            for half in (lanes[: len(lanes) // 2], lanes[len(lanes) // 2 :])
        )
        return low.shuffled(lanes, high)

    return wide


DOT_PRODUCTS: dict[str, DotProduct] = {
    "avx512-vnni": partial(_vnni, 512),
    "avx-vnni": _by_halves(partial(_vnni, 256)),
    "avx2": _by_halves(_avx2),
    "arm-dot": _by_halves(_by_halves(_arm)),
    "portable": _portable,
}
