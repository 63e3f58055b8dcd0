"""Section 3.3: six strangers seen from the front, and then from the side."""

from dataclasses import replace

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.allen import sequential_clustering, stimuli
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.results import Outcome, Row
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.models.morphable import random_latents, within_person_draw
from fusiform.face3d.render.ranges import camera_on
from fusiform.face3d.render.view import Pose

PEOPLE, LEAST_TURN = 6, 45


def run(context: Context) -> Outcome:
    """Measure how often first views open a cluster, and side views join the right one."""
    size = context.size

    def paper(seed: int) -> Floats:
        views, people = _views(context, seed)
        guessed = [(view, stimuli.bottom_up(context, view)) for view in views]
        assignments, traces = sequential_clustering.by_pixels(
            context, guessed, context.rng("seating", seed)
        )
        return np.column_stack([_right(assignments, people), traces])

    def default(seed: int) -> Floats:
        views, people = _views(context, seed)
        return _right(sequential_clustering.by_evidence(context, views), people)

    stimuli.prepare(context)
    ours = context.cached_array(
        "clustering-paper", lambda: context.map(paper, range(size.sampler_seeds))
    )
    usual = context.cached_array(
        "clustering-default", lambda: context.map(default, range(size.seeds))
    )
    halves = {
        "First views that open a cluster": (slice(PEOPLE), 100),
        "Side views that join the right one": (slice(PEOPLE, None), 66.7),
    }
    rows = [
        Row.of(
            what,
            published,
            ours[:, half, 0].mean(axis=1),
            PEOPLE * size.seeds,
            usual[:, half].mean(axis=1),
        )
        for what, (half, published) in halves.items()
    ]
    figure, (left, right) = charts.panels(2)
    charts.draw_bars(
        left, [replace(row, what=row.what.split(" that")[0]) for row in rows], "Right, %"
    )
    figure.legend(loc="outside upper left", ncols=3, frameon=False)
    for label, (half, _), style in zip(
        ("First views", "Side views"), halves.values(), ("-", "--"), strict=True
    ):
        right.plot(ours[:, half, 1:].mean(axis=(0, 1)), style, color=charts.OURS, label=label)
    right.set(xlabel="Sweeps", ylabel="Mean log-likelihood")
    right.legend(frameon=False)
    method = (
        f"Side views are turned by {LEAST_TURN}° to 86°. The paper's pixel likelihood, with "
        f"{size.crp_sweeps} sweeps a view, runs for {size.sampler_seeds} seeds. Our variant, for "
        f"{size.seeds} seeds, optimises each head and weighs each cluster by its marginal "
        f"likelihood. {stimuli.CAVEAT}"
    )
    return Outcome(method, rows, figure)


def _views(context: Context, seed: int) -> tuple[list[Observation], list[int]]:
    rng = context.rng("clustering", seed)
    heads = [random_latents(rng) for _ in range(PEOPLE)]
    people, views = [*range(PEOPLE), *rng.permutation(PEOPLE).tolist()], []
    for turn, person in enumerate(people):
        view = stimuli.RANGES.draw(stimuli.SIDE, rng)
        yaw = rng.choice([-1, 1]) * rng.uniform(LEAST_TURN, stimuli.RANGES.yaw)
        pose = Pose() if turn < PEOPLE else replace(view.pose, yaw=yaw)
        camera = camera_on(pose, stimuli.SIDE / 2, stimuli.SIDE / 2, view.camera.pixels_per_mm)
        views.append(
            stimuli.observe(
                context,
                within_person_draw(heads[person], rng),
                replace(view, pose=pose, camera=camera),
            )
        )
    return views, people


def _right(assignments: list[int], people: list[int]) -> Floats:
    """A side view is right only if it joins a cluster that its own person opened."""
    opened = [
        assigned not in assignments[:turn] for turn, assigned in enumerate(assignments[:PEOPLE])
    ]
    joined = [
        opened[person] and assigned == assignments[person]
        for assigned, person in zip(assignments[PEOPLE:], people[PEOPLE:], strict=True)
    ]
    return np.array(opened + joined, float)
