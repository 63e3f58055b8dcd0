"""The time and memory that a large memory takes, on generated signatures, 20 of each person.

    python benchmarks/scale.py [PEOPLE] [--confirmed N]

5,000 people take about a minute, and 50,000 make a million faces. Everyone is first a stranger,
and is then named from N of their faces. Commands run in processes of their own, on one thread.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from matplotlib import cbook
from threadpoolctl import threadpool_limits

import fusiform
from fusiform.api.memory import transaction
from fusiform.arrays import unit
from fusiform.geometry.detections import Detections
from fusiform.memory import assignment, corrections, queries
from fusiform.memory.history import Step
from fusiform.memory.intake import BATCH, EncodedPhoto, IncomingPhoto, Recorder
from fusiform.memory.search import search
from fusiform.memory.store.photos import File

PEOPLE, PHOTOS, NEW_FACES = 5000, 20, 1000
ENCODER, DIMENSIONS = "sface", 128
DETECTION = Detections.estimated(np.array([[125 + 125j, 95]]), np.ones(1))


def signatures_of(rng, people):
    """Two faces of one person have a cosine of 0.7."""
    return unit(0.837 * people + 0.548 * unit(rng.standard_normal(people.shape, np.float32)))


def encoded_photo(signature):
    return EncodedPhoto(250, 250, "builtin", 48, DETECTION, signature[None], [b""])


def fill(path, named=0, count=PEOPLE, confirmed=PHOTOS // 2):
    """Store the faces, assigned to nobody. Face n + 1 is of person n modulo `count`."""
    rng = np.random.default_rng(0)
    people = unit(rng.standard_normal((count, DIMENSIONS), np.float32))
    with fusiform.Memory(path, encoder=ENCODER) as memory:
        for _ in range(PHOTOS):
            with transaction(memory, write=True) as state:
                for signature in signatures_of(rng, people):
                    photo = state.store.photos.add(rng.bytes(32), 250, 250)
                    state.store.photos.link(File(f"/photos/{photo}.jpg", ""), photo)
                    state.store.faces.add(photo, DETECTION, signature, b"")
    name(path, named, count, confirmed)
    return people


def name(path, named, count, confirmed):
    """Confirm the first few faces of the first `named` people, and leave the rest to `sleep`."""
    with fusiform.Memory(path) as memory, transaction(memory, write=True) as state:
        for person in range(named):
            faces = range(person + 1, confirmed * count + 1, count)
            corrections.confirm(Step(state), faces, f"Person {person}")
            state.store.assignments.reset_to_confirmed(faces)
        state.recount_people(state.store.facts.people())


def command(*arguments):
    """The CPU seconds and peak memory of one command, in words."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    line = [sys.executable, "-m", "fusiform", *map(str, arguments)]
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, line
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:,.0f} MB"


def add_faces(path, people, seed):
    """Identify new faces one at a time, then scan them. Return the CPU milliseconds of each."""
    rng = np.random.default_rng(seed)
    shown = people[rng.integers(len(people), size=NEW_FACES)]
    encoded = list(map(encoded_photo, signatures_of(rng, shown)))
    with fusiform.Memory(path) as memory:
        for some in encoded[:1], encoded:  # The first loads the looks and the groups.
            start = time.thread_time()
            for seen in some:
                with transaction(memory, write=False) as state:
                    queries.identified_faces(state, None, seen)
        middle = time.thread_time()
        for first in range(0, NEW_FACES, BATCH):
            with transaction(memory, write=True) as state:
                recorder = Recorder(state)
                photos = [
                    recorder.record(IncomingPhoto(b"", digest=rng.bytes(32), encoded=seen))
                    for seen in encoded[first : first + BATCH]
                ]
                recorder.finish()
                assignment.assign(state, photos)
                queries.remembered_faces(state.store, photos)
        return 1000 * np.diff([start, middle, time.thread_time()]) / NEW_FACES


def searches(path, people):
    """In words, the CPU time of a first search, of later ones, and of the command on a portrait."""
    signatures, times = signatures_of(np.random.default_rng(3), people[:21]), []
    with fusiform.Memory(path) as memory:
        for signature in signatures:
            start = time.thread_time()
            with transaction(memory, write=False) as state:
                assert len(search(state, None, encoded_photo(signature), 0, None)) >= PHOTOS / 2
            times.append(1000 * (time.thread_time() - start))
    portrait = cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)
    shell = command("search", portrait, "--top", PHOTOS, "--memory", path)
    return f"{times[0]:.0f} ms at first, then {np.median(times[1:]):.0f} ms; the command {shell}"


def found(path):
    with fusiform.Memory(path) as memory, transaction(memory, write=False) as state:
        totals = state.store.listings.totals()
    return f"{totals.named:,} of {totals.faces:,} faces named, {totals.groups:,} groups"


def report(title, path, people, seed):
    print(f"{title}\n  full sleep: {command('sleep', '--full', '--memory', path)}; {found(path)}")
    identify, scan = add_faces(path, people, seed)
    print(f"  a face adds {identify:.2f} ms to identify, and {scan:.2f} ms to scan")
    print(f"  sleep after {NEW_FACES:,}: {command('sleep', '--memory', path)}; {found(path)}")


def main(count=PEOPLE, confirmed=5):
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        path = Path(scratch, "memory.db")
        people = fill(path, count=count)
        report("All strangers", path, people, seed=1)
        name(path, count, count, confirmed)
        report(f"All named from {confirmed} faces", path, people, seed=2)
        print(f"  search: {searches(path, people)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=PEOPLE, metavar="PEOPLE")
    parser.add_argument("--confirmed", type=int, default=5, metavar="N")
    main(**vars(parser.parse_args()))
