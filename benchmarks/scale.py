"""A memory of 100,000 generated faces of 10,000 people."""

import tempfile
import time
from pathlib import Path

import numpy as np
from speed import FUSIFORM, run

import fusiform
from fusiform.arrays import unit
from fusiform.memory import assignment, corrections, queries
from fusiform.memory.catalogue import Sighting
from fusiform.memory.history import Step

PEOPLE, PHOTOS, DIMENSIONS = 10_000, 10, 512


def sighting(rng, person):
    """Two faces of one person have a cosine of 0.7."""
    noise = unit(rng.standard_normal((1, DIMENSIONS), np.float32))
    signature = unit(0.837 * person + 0.548 * noise)
    return Sighting(
        250, 250, 48, np.array([[125 + 125j, 95]]), np.ones(1), signature, [bytes(3500)]
    )


def fill(path, named, count=PEOPLE):
    """Half of each named person's faces are labelled. The rest are left for `sleep` to place."""
    rng = np.random.default_rng(0)
    people = unit(rng.standard_normal((count, DIMENSIONS), np.float32))
    with fusiform.Memory(path) as memory, memory.transaction(write=True) as state:
        step = Step(state)
        for number, person in enumerate(people):
            faces = [
                state.catalogue.record(rng.bytes(32), None, sighting(rng, person))[1][0]
                for _ in range(PHOTOS)
            ]
            if number < named:
                corrections.label(step, faces[: PHOTOS // 2], f"Person {number}")
        state.store.run(
            "UPDATE placements SET person = "
            "(SELECT person FROM labels WHERE labels.face = placements.face)"
        )
        state.recount_people(step.people)
    return people


def recognition_times(path, people):
    """Milliseconds to identify one face, and to record and place one in a scan's batch."""
    rng = np.random.default_rng(1)
    sightings = [sighting(rng, person) for person in people[::20]]
    with fusiform.Memory(path) as memory:
        for _ in range(2):  # The first pass loads the means.
            start = time.perf_counter()
            for seen in sightings:
                with memory.transaction(write=False) as state:
                    queries.judged_faces(state, None, seen)
        middle = time.perf_counter()
        with memory.transaction(write=True) as state:
            photos = [state.catalogue.record(rng.bytes(32), None, seen)[0] for seen in sightings]
            assignment.take_in(state, photos)
    return 1000 * np.diff([start, middle, time.perf_counter()]) / len(sightings)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        for named in (0, PEOPLE):
            path = Path(scratch, f"{named}.db")
            people = fill(path, named)
            seconds, megabytes = run(FUSIFORM, "sleep", "--memory", path)
            with fusiform.Memory(path) as memory:
                count = len(memory.people())
            identify, scan = recognition_times(path, people)
            print(
                f"{named} named: sleep {seconds:.0f} s, {megabytes:.0f} MB, "
                f"{count} people and groups; "
                f"a face adds {identify:.2f} ms to identify, {scan:.2f} ms to scan",
                flush=True,
            )


if __name__ == "__main__":
    main()
