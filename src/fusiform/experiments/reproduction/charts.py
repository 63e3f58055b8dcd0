"""The figures' shared look."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fusiform.experiments.reproduction.results import Row

PAPER, OURS, DEFAULT = "#999999", "#1f6fb2", "#d9731a"


def panels(count: int = 1, height: float = 3.4, rows: int = 1) -> tuple[Figure, list[Axes]]:
    """Return a figure `height` inches tall, and its `count` axes, laid out in `rows`."""
    figure = Figure((8 if count == 1 else 10, height), layout="constrained")
    axes = list(figure.subplots(rows, count // rows, squeeze=False).flat)
    for own in axes:
        own.spines[["top", "right"]].set_visible(False)
    return figure, axes


def draw_bars(axes: Axes, rows: Sequence[Row], label: str) -> None:
    """Draw the paper's value, ours and our variant's for each of `rows`, along an axis `label`."""
    series = [
        ("Paper", PAPER, [(row.paper, None) for row in rows]),
        ("Ours, at its settings", OURS, [(row.ours, row.spread) for row in rows]),
        ("Our variant", DEFAULT, [(row.default, row.default_spread) for row in rows]),
    ]
    for offset, (name, colour, cells) in enumerate(series):
        values, spreads = np.array(cells, float).T
        if np.isfinite(values).any():
            places = np.arange(len(rows)) + 0.27 * (offset - 1)
            axes.barh(
                places,
                values,
                0.26,
                xerr=np.nan_to_num(spreads),
                color=colour,
                label=name,
                error_kw={"lw": 0.8},
            )
    axes.set_yticks(range(len(rows)), [row.what for row in rows])
    axes.set(xlabel=label, ylim=(len(rows) - 0.5, -0.5))


def bars(rows: Sequence[Row], label: str = "Accuracy, %") -> Figure:
    """Return a figure of `draw_bars`, with its legend."""
    figure, (axes,) = panels(height=1.3 + 0.45 * len(rows))
    draw_bars(axes, rows, label)
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    return figure
