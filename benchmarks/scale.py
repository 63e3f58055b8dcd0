"""A memory of generated faces, 20 of each person. Give the number of people; 5,000 by default."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from speed import FUSIFORM, run

import fusiform
from fusiform.api.memory import transaction
from fusiform.arrays import unit
from fusiform.geometry.detections import Detections
from fusiform.memory import assignment, corrections, queries
from fusiform.memory.history import Step
from fusiform.memory.intake import EncodedPhoto, IncomingPhoto, Recorder

PEOPLE, PHOTOS = 5000, 20
ENCODER, DIMENSIONS = "sface", 128


def encoded_photo(rng, person):
    """Two faces of one person have a cosine of 0.7."""
    noise = unit(rng.standard_normal((1, DIMENSIONS), np.float32))
    signature = unit(0.837 * person + 0.548 * noise)
    detections = Detections.estimated(np.array([[125 + 125j, 95]]), np.ones(1))
    return EncodedPhoto(250, 250, "builtin", 48, detections, signature, [b""])


def record(state, rng, encoded):
    photo = Recorder(state).record(IncomingPhoto(b"", digest=rng.bytes(32), encoded=encoded))
    return photo, state.store.faces.in_photo(photo)[0]


def fill(path, named, count=PEOPLE):
    """Half of each named person's faces are confirmed. The rest are left for `sleep` to place."""
    rng = np.random.default_rng(0)
    people = unit(rng.standard_normal((count, DIMENSIONS), np.float32))
    with fusiform.Memory(path, encoder=ENCODER) as memory, transaction(memory, write=True) as state:
        step = Step(state)
        for number, person in enumerate(people):
            photos = [record(state, rng, encoded_photo(rng, person)) for _ in range(PHOTOS)]
            faces = [state.store.faces.in_photo(photo)[0][0] for photo in photos]
            if number < named:
                corrections.confirm(step, faces[: PHOTOS // 2], f"Person {number}")
                state.store.assignments.reset_to_confirmed(faces)
        state.recount_people(state.store.facts.people())
    return people


def recognition_times(path, people):
    """Milliseconds to identify one face, and to record and place one in a scan's batch."""
    rng = np.random.default_rng(1)
    encoded = [encoded_photo(rng, person) for person in people[:500]]
    with fusiform.Memory(path) as memory:
        for _ in range(2):  # The first pass loads the means.
            start = time.perf_counter()
            for seen in encoded:
                with transaction(memory, write=False) as state:
                    queries.identified_faces(state, None, seen)
        middle = time.perf_counter()
        with transaction(memory, write=True) as state:
            photos = [record(state, rng, seen) for seen in encoded]
            assignment.assign(state, photos)
    return 1000 * np.diff([start, middle, time.perf_counter()]) / len(encoded)


def main(everyone=PEOPLE):
    with tempfile.TemporaryDirectory() as scratch:
        for named in (0, everyone):
            path = Path(scratch, f"{named}.db")
            people = fill(path, named, everyone)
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
    main(*map(int, sys.argv[1:]))
