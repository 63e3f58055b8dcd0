"""Section 3.2: how fast the sampler climbs from a random start, a bottom-up one, and memory."""

from itertools import islice

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.allen import stimuli
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.lab import Lab
from fusiform.experiments.reproduction.results import Finding, Row
from fusiform.face3d.inference import sampler
from fusiform.face3d.inference.belief import Belief
from fusiform.face3d.inference.likelihoods import Incremental
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.models.morphable import random_latents, sighting_of

STARTS = {"Random": charts.PAPER, "Bottom-up": charts.OURS, "Memory": "#2e8b57"}


def climb(
    lab: Lab, observation: Observation, start: Floats, sweeps: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The log-likelihood at the start and after each sweep, and the last latents."""
    chain = Incremental(lab.model, observation, start)
    first = chain.log_likelihood
    return np.array(
        [first, *islice(sampler.sweeps(chain, Belief.anyone(), rng), sweeps)]
    ), chain.latents


def run(lab: Lab) -> Finding:
    faces, sweeps = lab.size.faces, lab.size.sweeps
    figure, axes = charts.panels(2)
    rows = []
    for chart, kind in zip(axes, ("familiar", "unfamiliar"), strict=True):
        *traces, optimiser = _traces(lab, kind).swapaxes(0, 1)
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
        "known. A familiar face starts from a draw from its person's cluster; an unfamiliar one "
        f"has only the bottom-up guess. A chain that never gets there counts as {sweeps + 1} "
        f"sweeps. The paper gives curves. {stimuli.NOT_THEIRS}"
    )
    return Finding(method, rows, figure)


def _traces(lab: Lab, kind: str) -> Floats:
    """For each face, a trace per start, and then our optimiser's level."""

    def one(face: int) -> list[Floats]:
        rng = lab.rng("initialisation", kind, face)
        person = random_latents(rng)
        observation = stimuli.observe(
            lab, sighting_of(person, rng), stimuli.RANGES.draw(stimuli.SIDE, rng)
        )
        starts = [random_latents(rng), stimuli.bottom_up(lab, observation)]
        starts += [sighting_of(person, rng)] if kind == "familiar" else []
        traces = [climb(lab, observation, start, lab.size.sweeps, rng)[0] for start in starts]
        return [*traces, np.full_like(traces[0], stimuli.optimised(lab, observation)[0])]

    stimuli.prepare(lab)
    return lab.kept(f"initialisation-{kind}", lambda: lab.map(one, range(lab.size.faces)))
