"""Just enough sugar over llvmlite for a kernel to read as arithmetic and loops.

Nothing here computes: each operation appends an instruction to the function being written.
Addresses are plain 64-bit integers.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

Type = Any
Branch = AbstractContextManager[None]
I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
F32 = ir.FloatType()
vector = ir.VectorType


@dataclass(frozen=True, eq=False)
class Value:
    """A signed integer or a float, or a vector of either. Python's numbers mix with it."""

    builder: ir.IRBuilder
    raw: ir.Value

    def __add__(self, other: "Operand") -> "Value":
        return self.apply("fadd" if self._is_float else "add", other)

    def __sub__(self, other: "Operand") -> "Value":
        return self.apply("fsub" if self._is_float else "sub", other)

    def __mul__(self, other: "Operand") -> "Value":
        return self.apply("fmul" if self._is_float else "mul", other)

    def __floordiv__(self, other: "Operand") -> "Value":
        return self.apply("udiv", other)

    def __and__(self, other: "Operand") -> "Value":
        return self.apply("and_", other)

    def __xor__(self, other: "Operand") -> "Value":
        return self.apply("xor", other)

    def __lshift__(self, other: "Operand") -> "Value":
        return self.apply("shl", other)

    def __rshift__(self, other: "Operand") -> "Value":
        return self.apply("ashr", other)

    def __lt__(self, other: "Operand") -> "Value":
        return self._compare("<", other)

    def __gt__(self, other: "Operand") -> "Value":
        return self._compare(">", other)

    def equals(self, other: "Operand") -> "Value":
        return self._compare("==", other)

    def replaced(self, condition: "Value", other: "Operand") -> "Value":
        """`other` where the condition holds, and this value elsewhere."""
        return self._new(self.builder.select(condition.raw, self._alike(other), self.raw))

    def at_least(self, bound: "Operand") -> "Value":
        return self.replaced(self < bound, bound)

    def at_most(self, bound: "Operand") -> "Value":
        return self.replaced(self > bound, bound)

    def apply(self, instruction: str, other: "Operand") -> "Value":
        return self._new(getattr(self.builder, instruction)(self.raw, self._alike(other)))

    def cast(self, instruction: str, kind: Type) -> "Value":
        return self._new(getattr(self.builder, instruction)(self.raw, kind))

    def view(self, kind: Type) -> "Value":
        """The same bits as another type."""
        return self.cast("bitcast", kind)

    def broadcast(self, lanes: int) -> "Value":
        single = self._new(
            self.builder.insert_element(vector(self.raw.type, 1)(None), self.raw, I32(0))
        )
        return single.shuffled([0] * lanes)

    def shuffled(self, lanes: Sequence[int], other: "Value | None" = None) -> "Value":
        """Those lanes of this vector and `other`, laid end to end."""
        mask = vector(I32, len(lanes))(list(lanes))
        return self._new(self.builder.shuffle_vector(self.raw, (other or self).raw, mask))

    def load(self, kind: Type) -> "Value":
        """What lies at this address."""
        pointer = self.builder.inttoptr(self.raw, ir.PointerType())
        return self._new(self.builder.load(pointer, typ=kind, align=1))

    def store(self, value: "Value") -> None:
        """Write to this address."""
        self.builder.store(value.raw, self.builder.inttoptr(self.raw, ir.PointerType()), align=1)

    def intrinsic(self, name: str, result: Type, *others: "Value") -> "Value":
        """Call one of LLVM's intrinsics, with this value as its first argument."""
        arguments = [each.raw for each in (self, *others)]
        signature = ir.FunctionType(result, [each.type for each in arguments])
        module = self.builder.module
        function = module.globals.get(name) or ir.Function(module, signature, name)
        return self._new(self.builder.call(function, arguments))

    @property
    def _is_float(self) -> bool:
        return getattr(self.raw.type, "element", self.raw.type) == F32

    def _new(self, raw: ir.Value) -> "Value":
        return Value(self.builder, raw)

    def _alike(self, other: "Operand") -> ir.Value:
        return other.raw if isinstance(other, Value) else self.raw.type(other)

    def _compare(self, relation: str, other: "Operand") -> "Value":
        compare = self.builder.fcmp_ordered if self._is_float else self.builder.icmp_signed
        return self._new(compare(relation, self.raw, self._alike(other)))


Operand = Value | int | float


class Variable:
    """A value that changes in a loop or a branch. LLVM moves it from the stack to a register."""

    def __init__(self, initial: Value) -> None:
        self._builder = initial.builder
        with self._builder.goto_entry_block():
            self._slot = self._builder.alloca(initial.raw.type)
        self.value = initial

    @property
    def value(self) -> Value:
        return Value(self._builder, self._builder.load(self._slot))

    @value.setter
    def value(self, value: Value) -> None:
        self._builder.store(value.raw, self._slot)


class Function:
    """A function of 64-bit integers that returns nothing. Write its body inside `with`."""

    def __init__(self, module: ir.Module, name: str, arity: int) -> None:
        self._raw = ir.Function(module, ir.FunctionType(ir.VoidType(), [I64] * arity), name)
        self._raw.attributes.add("nounwind")
        self._builder = ir.IRBuilder(self._raw.append_basic_block())
        self.arguments = [Value(self._builder, each) for each in self._raw.args]

    def __enter__(self) -> "Function":
        return self

    def __exit__(self, *_: object) -> None:
        self._builder.ret_void()

    def constant(self, kind: Type, number: float) -> Value:
        return Value(self._builder, kind(number))

    def call(self, callee: "Function", *arguments: Value) -> None:
        self._builder.call(callee._raw, [each.raw for each in arguments])

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        with self._builder.if_then(condition.raw):
            yield

    def either(self, condition: Value) -> AbstractContextManager[tuple[Branch, Branch]]:
        """The branch taken if the condition holds, and the other."""
        return self._builder.if_else(condition.raw)

    @contextmanager
    def loop(self, start: Value | int, stop: Value, step: Value | int = 1) -> Iterator[Value]:
        """As `for index in range(start, stop, step)`."""
        index = Variable(start if isinstance(start, Value) else self.constant(I64, start))
        body, after = self._raw.append_basic_block(), self._raw.append_basic_block()
        self._builder.cbranch((index.value < stop).raw, body, after)
        self._builder.position_at_end(body)
        yield index.value
        index.value += step
        self._builder.cbranch((index.value < stop).raw, body, after)
        self._builder.position_at_end(after)
