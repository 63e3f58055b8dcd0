"""SFace in the 8-bit engine and in OpenCV, side by side on one core: time, and cosine.

    python benchmarks/engine.py [FOLDER...]

The faces come from the folders given, or else from LFW.
"""

import random
import sys
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from common import data_folder

from fusiform import nn
from fusiform.api.calibrate import main_faces
from fusiform.arrays import unit
from fusiform.encoders.onnx import SFACE_RANGES
from fusiform.encoders.onnx_float import FloatNetwork
from fusiform.encoders.onnx_quantised import ActivationRanges
from fusiform.geometry.arcface import crops
from fusiform.io import downloads, model_files
from fusiform.nn import instruction_sets
from fusiform.perception import Perception

PHOTOS = 200
ROUNDS = 50
CONDITIONS = {
    "as taken": lambda face: face,
    "dark": lambda face: face // 5,
    "grey": lambda face: cv2.cvtColor(cv2.cvtColor(face, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB),
    "blurred": lambda face: cv2.GaussianBlur(face, (0, 0), 3),
}


def faces_in(folder):
    photos = sorted(map(str, Path(folder).rglob("*.jpg")))
    sample = random.Random(1).sample(photos, min(PHOTOS, len(photos)))
    found = main_faces(Perception.load("sface", "yunet"), sample)
    return np.concatenate([crops(scene.photo.pixels, alignments) for scene, alignments in found])


def least_milliseconds(jobs):
    """The jobs take turns, so that each meets the same disturbances."""
    least = dict.fromkeys(jobs, np.inf)
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            for _ in range(2):
                start = time.perf_counter()
                job()
                least[name] = min(least[name], 1000 * (time.perf_counter() - start))
    return least


def main():
    cv2.setNumThreads(1)
    content = downloads.SFACE.read()
    measured, _ = model_files.load(SFACE_RANGES, ActivationRanges)
    quantised = nn.quantise(nn.from_onnx(content), measured.ranges)
    exact, engine = FloatNetwork(content), nn.Network(quantised)

    for folder in sys.argv[1:] or [data_folder() / "lfw"]:
        faces = faces_in(folder)
        print(f"Cosine with float, {len(faces)} faces of {folder}")
        for name, change in CONDITIONS.items():
            changed = np.array([change(face) for face in faces])
            cosines = np.vecdot(unit(engine(changed)), unit(exact(changed)))
            print(f"  {name:12} mean {cosines.mean():.4f}, least {cosines.min():.4f}")

    networks = {"OpenCV": exact}
    networks |= {name: nn.Network(quantised, name) for name in instruction_sets.available()}
    times = least_milliseconds({name: partial(run, faces[:1]) for name, run in networks.items()})
    print("One face")
    for name, milliseconds in times.items():
        print(f"  {name:12} {milliseconds:5.2f} ms, {times['OpenCV'] / milliseconds:.1f}x")


if __name__ == "__main__":
    main()
