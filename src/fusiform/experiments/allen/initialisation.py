"""Section 3.2: how fast the sampler climbs from a random start, a bottom-up one, and memory."""

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.allen import stimuli
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.results import Outcome, Row
from fusiform.face3d.inference.gaussian import person_posterior
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.models.morphable import random_latents, within_person_draw

STARTS = {"Random": charts.PAPER, "Bottom-up": charts.OURS, "Memory": "#2e8b57"}
EARLIER_VIEWS = 3


def run(context: Context) -> Outcome:
    """Trace the sampler's log-likelihood from each start, on familiar and unfamiliar faces."""
    faces, sweeps = context.size.faces, context.size.sweeps
    figure, axes = charts.panels(2)
    rows = []
    for chart, kind in zip(axes, ("familiar", "unfamiliar"), strict=True):
        *traces, optimiser = _traces(context, kind).swapaxes(0, 1)
        for (start, colour), own in zip(STARTS.items(), traces, strict=False):
            chart.semilogy(-np.median(own, axis=0), color=colour, label=start)
            what = f"{start} start, {kind}"
            default = optimiser[:, 0] if start == "Bottom-up" else None
            rows.append(
                Row.of(
                    f"{what}: log-likelihood after {sweeps} sweeps",
                    None,
                    own[:, -1],
                    faces,
                    default,
                    unit="",
                )
            )
            if kind == "familiar" and start != "Bottom-up":
                reached = own[:, 1:] >= traces[1][:, -1:]
                needed = np.where(reached.any(axis=1), reached.argmax(axis=1) + 1, sweeps + 1)
                rows.append(
                    Row.of(
                        f"{what}: median sweeps to the bottom-up start's last",
                        None,
                        np.median(needed),
                        faces,
                        unit="",
                    )
                )
                rows.append(
                    Row.of(f"{what}: faces that get there", None, reached.any(axis=1).mean(), faces)
                )
        chart.axhline(
            -float(np.median(optimiser)), color=charts.DEFAULT, ls="--", label="Our optimiser"
        )
        chart.set(
            title=f"{kind.title()} faces",
            xlabel="Sweeps",
            ylabel="Minus the log-likelihood, median",
        )
        chart.invert_yaxis()
    axes[0].legend(frameon=False)
    method = (
        f"{faces} familiar and {faces} unfamiliar faces at {stimuli.SIDE} px, with pose and light "
        f"known. A familiar face starts from the head that {EARLIER_VIEWS} other views gave, "
        "fitted by our optimiser and pooled as a memory pools them. An unfamiliar one "
        f"has only the bottom-up guess. A chain that never gets there counts as {sweeps + 1} "
        f"sweeps. The paper gives curves. {stimuli.CAVEAT}"
    )
    return Outcome(method, rows, figure)


def _traces(context: Context, kind: str) -> Floats:
    """For each face, a trace per start, and then our optimiser's level."""

    def one(face: int) -> list[Floats]:
        rng = context.rng("initialisation", kind, face)
        person = random_latents(rng)
        observation = _view_of(context, person, rng)
        starts = [random_latents(rng), stimuli.bottom_up(context, observation)]
        starts += [_remembered(context, person, rng)] if kind == "familiar" else []
        traces = [
            stimuli.sample(context, observation, start, context.size.sweeps, rng)[0]
            for start in starts
        ]
        return [*traces, np.full_like(traces[0], stimuli.optimised(context, observation)[0])]

    stimuli.prepare(context)
    return context.cached_array(
        f"initialisation-{kind}", lambda: context.map(one, range(context.size.faces))
    )


def _view_of(context: Context, person: Floats, rng: np.random.Generator) -> Observation:
    view = stimuli.RANGES.draw(stimuli.SIDE, rng)
    return stimuli.observe(context, within_person_draw(person, rng), view)


def _remembered(context: Context, person: Floats, rng: np.random.Generator) -> Floats:
    views = (_view_of(context, person, rng) for _ in range(EARLIER_VIEWS))
    return person_posterior(stimuli.optimised(context, view)[1].widened() for view in views).mean
