"""Whole processes, timed in turn against YuNet + SFace in one run. Run nothing else meanwhile.

FUSIFORM_INSTRUCTIONS=avx2 shows a processor without VNNI. The peer is not held back.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import peer
from common import data_folder, lfw_people

FUSIFORM = str(Path(sys.executable).with_name("fusiform"))


# A child's peak memory counts its parent's, so a small process stands between.
LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(process.pid, 0)
print(status, time.perf_counter() - start, usage.ru_maxrss / 1024)
"""


def run(*command):
    """Seconds and peak megabytes."""
    report = subprocess.check_output([sys.executable, "-c", LAUNCHER, *map(str, command)])
    status, seconds, megabytes = map(float, report.split())
    if status:
        sys.exit(f"failed: {' '.join(map(str, command[:8]))}")
    return seconds, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=4000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=[""], help="starts of the jobs' names")
    arguments = parser.parse_args()
    everything = [photo for own in lfw_people().values() for photo in own]
    photos = np.random.default_rng(0).choice(everything, arguments.photos, replace=False)

    with tempfile.TemporaryDirectory() as scratch:
        peer.prepare(data_folder() / "models", scratch)
        out, memory = f"{scratch}/out.npz", Path(scratch, "memory.db")
        theirs = [sys.executable, peer.__file__, scratch, out]
        ours = [FUSIFORM, "encode", "--out", out]
        jobs = {
            "peer, main face": [*theirs, "--main-face"],
            "peer, all faces": theirs,
            "encode, main face": [*ours, "--main-face"],
            "encode, all faces": ours,
            "scan, all faces": [FUSIFORM, "scan", "--memory", memory],
            **{
                f"{name} encode, main face": [*ours, "--main-face", "--encoder", name]
                for name in ("sface", "hierarchy")
            },
        }
        jobs = {name: job for name, job in jobs.items() if name.startswith(tuple(arguments.only))}
        for command in jobs.values():
            run(*command, *photos[:20])  # Fills the caches of compiled code.
        rounds = []
        for _ in range(arguments.rounds):
            memory.unlink(missing_ok=True)
            rounds.append({name: run(*command, *photos) for name, command in jobs.items()})
    seconds = {name: statistics.median(times[name][0] for times in rounds) for name in jobs}
    for name in jobs:
        ratio = seconds["peer, " + name.split(", ")[-1]] / seconds[name]
        memory = max(times[name][1] for times in rounds)
        print(
            f"{name:34} {len(photos) / seconds[name]:5.0f} photos/s {ratio:5.2f}x {memory:5.0f} MB"
        )
    for command in (["verify", *photos[:2]], ["--help"]):
        median = statistics.median(run(FUSIFORM, *command)[0] for _ in range(7))
        print(f"{command[0]:34} {median:5.2f} s")


if __name__ == "__main__":
    main()
