"""`verify` on the pairs of LFW's folds 8 to 10, whose people taught and calibrated nothing.

    python -m benchmarks.verification [ENCODER ...] [--cache FOLDER] [--development]

Each photo is encoded once, and a missed face is an error. `--development` takes fold 7.
"""

import argparse
from pathlib import Path

import numpy as np

from fusiform.api.verify import verdict_for
from fusiform.experiments.evaluation.pairs import read_pairs
from fusiform.io.cache import in_data_folder
from fusiform.perception import Perception
from training.samples import Sampler, Shot
from training.sources import DEVELOPMENT_FOLDS, TEST_FOLDS, lfw_people

BOTH_PHOTOS = ("as taken", "jittered", "tight")
SECOND_PHOTO = ("masked", "in sunglasses", "blurred", "as an old print")


def probabilities(sample, pairs, change):
    """Of one person, for each pair. NaN where a face was missed."""
    calibration, found = sample.perception.encoder.calibration, np.full(len(pairs), np.nan)
    first_change = change if change in BOTH_PHOTOS else "as taken"
    first = sample([Shot(Path(pair.first), first_change) for pair in pairs])
    second = sample([Shot(Path(pair.second), change) for pair in pairs])
    both, *rows = np.intersect1d(first.shots, second.shots, return_indices=True)
    found[both] = calibration.probability(
        *(
            calibration.faces(side.signatures[own], side.qualities[own])
            for side, own in zip((first, second), rows, strict=True)
        )
    )
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoders", nargs="*", default=["default", "sface"])
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--development", action="store_true")
    arguments = parser.parse_args()
    people = {name: list(map(str, own)) for name, own in lfw_people().items()}
    folds = read_pairs(in_data_folder("lfw-protocol", "pairs.txt"), people)
    chosen = DEVELOPMENT_FOLDS if arguments.development else TEST_FOLDS
    pairs = [pair for fold in chosen for pair in folds[fold - 1]]
    same = np.array([pair.same for pair in pairs])
    print("| Encoder | Photos | Accuracy | Commits | Right when it does |\n" + "|---" * 5 + "|")
    for name in arguments.encoders:
        sample = Sampler(Perception.load(None if name == "default" else name), arguments.cache)
        for change in (*BOTH_PHOTOS, *SECOND_PHOTO):
            found = probabilities(sample, pairs, change)
            is_right = np.where(same, found > 0.5, found <= 0.5)
            commits = np.array([verdict_for(one) != "unsure" for one in found])
            shares = is_right.mean(), commits.mean(), is_right[commits].mean()
            print("", name, change, *(f"{share:.2%}" for share in shares), "", sep=" | ")


if __name__ == "__main__":
    main()
