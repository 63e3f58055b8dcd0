"""Two one-thread Dask workers against two local threads, and what the one writer spends."""

import tempfile
import time

import numpy as np
from common import lfw_people
from distributed import Client, LocalCluster

import fusiform

PHOTOS, ROUNDS = 2000, 3


def timed(job, photos, client):
    """Seconds of the clock, and of this process."""
    started = time.perf_counter(), time.process_time()
    job(photos, client)
    return np.subtract((time.perf_counter(), time.process_time()), started)


def encode(photos, client):
    fusiform.encode(photos, jobs=2, client=client)


def scan(photos, client):
    with (
        tempfile.TemporaryDirectory() as scratch,
        fusiform.Memory(f"{scratch}/m.db", jobs=2) as memory,
    ):
        memory.scan(photos, client=client)


def main():
    everything = [photo for own in lfw_people().values() for photo in own]
    photos = np.random.default_rng(1).choice(everything, PHOTOS, replace=False).tolist()
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(**settings) as workers, Client(workers) as client:
        for job in (encode, scan):
            for own in (None, client):
                job(photos[:200], own)
            rounds = [[timed(job, photos, own) for own in (None, client)] for _ in range(ROUNDS)]
            (local, _), (remote, writer) = np.median(rounds, axis=0)
            print(
                f"{job.__name__}: {PHOTOS / local:.0f} photos/s locally, {PHOTOS / remote:.0f} on "
                f"the cluster ({local / remote:.0%}); writer and scheduler "
                f"{1000 * writer / PHOTOS:.2f} ms a photo"
            )


if __name__ == "__main__":
    main()
