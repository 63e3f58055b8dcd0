"""What an experiment reports."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Row:
    """One measure, `what`, over `n` cases: the paper's value, ours, and our variant's."""

    what: str
    paper: float | None
    ours: float | None
    """At the paper's settings."""
    n: int
    spread: float | None = None
    """The standard deviation over folds, seeds or people."""
    default: float | None = None
    """At our own settings: of the hierarchy, the memory or the 3D fit."""
    default_spread: float | None = None
    unit: str = "%"

    @classmethod
    def of(
        cls,
        what: str,
        paper: float | None,
        ours: ArrayLike | None,
        n: int,
        default: ArrayLike | None = None,
        unit: str = "%",
    ) -> Self:
        """Summarise `ours` and `default`, which hold one value per repeat.

        If the `unit` is %, they are passed as shares, and `paper` as a percentage.
        """
        scale = 100 if unit == "%" else 1
        (mean, spread), usual = _summary(ours, scale), _summary(default, scale)
        return cls(what, paper, mean, int(n), spread, *usual, unit)

    def cells(self) -> list[str]:
        """Return the row as text: what, the paper's value, ours, our variant's, and n."""

        def cell(value: float | None, spread: float | None = None) -> str:
            if value is None:
                return ""
            text = _number(value) + ("" if spread is None else f" ± {_number(spread, 2)}")
            return f"{text} {self.unit}".strip()

        measured = cell(self.ours, self.spread), cell(self.default, self.default_spread)
        return [self.what, cell(self.paper), *measured, f"{self.n:,}"]


def _number(value: float, digits: int = 4) -> str:
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"


def _summary(values: ArrayLike | None, scale: float) -> tuple[float | None, float | None]:
    if values is None:
        return None, None
    repeats = scale * np.ravel(values).astype(float)
    spread = round(float(repeats.std(ddof=1)), 4) if len(repeats) > 1 else None
    return round(float(repeats.mean()), 4), spread


@dataclass(frozen=True)
class Outcome:
    """What an experiment's `run` returns."""

    method: str
    """What was done, at what size, and how it differs from the paper."""
    rows: Sequence[Row]
    figure: Figure = field(repr=False)


@dataclass(frozen=True)
class Result:
    """One experiment's rows, with the part of the paper that is their `source`."""

    name: str
    source: str
    size: str
    seed: int
    method: str
    rows: Sequence[Row]

    def record(self) -> dict[str, Any]:
        """Return what the experiment's JSON file holds."""
        record = asdict(self)
        record["results"] = record.pop("rows")
        return record

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Return the result in a `record`. Raises KeyError or TypeError if it is none."""
        rows = [Row(**row) for row in record.pop("results")]
        return cls(**record, rows=rows)
