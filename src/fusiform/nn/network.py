"""A quantised network, ready to run."""

from functools import lru_cache, partial

import numpy as np

from fusiform.nn import instruction_sets
from fusiform.nn.compiler import machine_code
from fusiform.nn.graph import COLOURS, Array
from fusiform.nn.packing import pack
from fusiform.nn.plan import Plan
from fusiform.nn.quantisation import QuantisedGraph

SIZES_KEPT = 32
"""Plans for the latest sizes of picture are kept, with their workspaces of a megabyte or so."""


class Network:
    """Call it on pictures, from any number of threads. Each call uses one core, without the GIL.

    Parameters
    ----------
    quantised
        From `quantise` or `load`.
    instructions
        The instruction set to use. By default FUSIFORM_INSTRUCTIONS, or else the fastest that this
        processor has. All give the same answer.

    Raises
    ------
    ModelError
        If this processor lacks that instruction set.
    """

    def __init__(self, quantised: QuantisedGraph, instructions: str | None = None) -> None:
        chosen = instruction_sets.choose(instructions)
        self.instructions = chosen.name
        self._run = machine_code(chosen).run
        self._plan = lru_cache(SIZES_KEPT)(partial(Plan, pack(quantised, chosen)))

    def __call__(self, pictures: Array) -> Array:
        """Run the network.

        Parameters
        ----------
        pictures
            uint8 RGB, (height, width, 3) or (count, height, width, 3).

        Returns
        -------
        ndarray
            For each picture, float32 (channels,) if the last layer is dense, and otherwise (height,
            width, channels).

        Raises
        ------
        ValueError
            If the pictures have another type or shape, or a size that does not fit.
        """
        if (
            pictures.dtype != np.uint8
            or pictures.ndim not in (3, 4)
            or pictures.shape[-1] != COLOURS
        ):
            raise ValueError(
                f"pictures must be uint8 RGB, channels last, not {pictures.dtype} {pictures.shape}"
            )
        pictures = np.ascontiguousarray(pictures)
        plan = self._plan(pictures.shape[-3:-1])
        outputs = np.empty(pictures.shape[:-3] + plan.output_shape, np.float32)
        count = len(pictures) if pictures.ndim == 4 else 1
        try:
            workspace = plan.idle.pop()
        except IndexError:
            workspace = plan.workspace()
        self._run(
            plan.program, workspace.ctypes.data, pictures.ctypes.data, outputs.ctypes.data, count
        )
        plan.idle.append(workspace)
        return outputs
