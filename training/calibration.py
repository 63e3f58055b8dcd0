"""Refit the calibration of each bundled encoder, behind the builtin finder.

    python -m training.calibration PHOTOS [ENCODER ...] [--cache FOLDER]

Run it whenever an encoder or the finder changes. The cohort comes from training photos. All the
rest comes from development photos, because a network tells apart the faces that it learned from
better than those that it will meet.
"""

import argparse
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from fusiform.encoders.table import ENCODERS
from fusiform.io import model_files
from fusiform.perception import Perception
from fusiform.scoring.calibration import Calibration, NetworkCalibration
from fusiform.scoring.cohort import Cohort
from fusiform.scoring.fitting import HeldOut, fit_calibration, fit_cohort
from fusiform.scoring.tails import fit_tails
from training.samples import Sampler, Shot, fairface_populations
from training.sources import DEVELOPMENT_FOLDS, TRAINING_FOLDS, Sources, Split, lfw_people

MODELS = Path(model_files.__file__).parents[1] / "models"
COHORT_FAIRFACE, COHORT_LFW = 3000, 2800
PHOTOS_EACH, ALTERED_EACH = 10, 2
FAIRFACE_REPEATS = 1e-4
"""FairFace names nobody, and about this share of its pairs within a race show one person."""
ALTERED = ("masked", "in sunglasses", "blurred", "as an old print")
IN_COHORT = ("as taken", "in grey", "badly blurred", *ALTERED)
"""No cohort can foresee a collection's camera, so the studio is left out, to stand for one."""


def calibrate(sample: Sampler, fairface: Split) -> Calibration:
    everyone = list(lfw_people(DEVELOPMENT_FOLDS).values())
    groups = [
        _people(sample, everyone, PHOTOS_EACH),
        *(_people(sample, everyone, ALTERED_EACH, name) for name in (*ALTERED, "one studio")),
        *_fairface_groups(sample, fairface),
    ]
    calibration = fit_calibration(groups, np.random.default_rng(0), _cohort(sample, fairface))
    return fit_tails(calibration, groups)


def _people(
    sample: Sampler, photos: list[list[Path]], most: int, condition: str = "as taken"
) -> HeldOut:
    faces = sample([Shot(photo, condition) for own in photos for photo in own[:most]])
    labels = np.repeat(np.arange(len(photos)), [len(own[:most]) for own in photos])
    return HeldOut(faces.signatures, labels[faces.shots], faces.qualities)


def _cohort(sample: Sampler, fairface: Split) -> Cohort | None:
    """Altered faces are in it so that two masks, say, do not pass for a resemblance."""
    portraits = [own[0] for own in lfw_people(TRAINING_FOLDS).values()][:COHORT_LFW]
    shots = *map(Shot, fairface.training[:COHORT_FAIRFACE]), *map(Shot, portraits, cycle(IN_COHORT))
    return fit_cohort(sample(shots).signatures)


def _fairface_groups(sample: Sampler, fairface: Split) -> Iterator[HeldOut]:
    faces = sample(list(map(Shot, fairface.development)))
    for members in fairface_populations(fairface.development).values():
        rows = np.flatnonzero(np.isin(faces.shots, members))
        yield HeldOut(faces.signatures[rows], rows, faces.qualities[rows], FAIRFACE_REPEATS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder that training/README.md describes")
    parser.add_argument("encoders", nargs="*", default=list(ENCODERS))
    parser.add_argument("--cache", type=Path, help="keeps faces; empty it for a new finder")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    fairface = Sources(arguments.photos).fairface()
    for name in arguments.encoders:
        perception = Perception.load(name, "builtin")
        sample = Sampler(perception, arguments.cache, arguments.jobs)
        calibration = calibrate(sample, fairface)
        path = MODELS / f"{name}.calibration"
        stored = NetworkCalibration(perception.encoder.fingerprint, calibration)
        path.write_bytes(model_files.to_bytes(stored))
        print(f"Wrote {path}, with a caution of {calibration.caution:.1f}")


if __name__ == "__main__":
    main()
