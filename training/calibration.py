"""Refit the calibration of each bundled encoder, behind the builtin finder.

    python -m training.calibration PHOTOS [ENCODER ...]

Run it whenever an encoder or the finder changes. The cohort comes from training photos, and the
likelihood ratio from development photos, which no bundled network learned from.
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
from fusiform.scoring.fitting import HeldOut, fit_calibration, fit_caution, fit_cohort
from training.samples import CONDITIONS, Sampler, Shot, fairface_populations
from training.sources import DEVELOPMENT_FOLDS, TRAINING_FOLDS, Sources, Split, lfw_people

MODELS = Path(model_files.__file__).parents[1] / "models"
COHORT_FAIRFACE, COHORT_LFW = 3000, 2100
PHOTOS_EACH, ALTERED_EACH = 8, 2
FAIRFACE_REPEATS = 1e-4
"""FairFace names nobody, and about this share of its pairs within a race show one person."""


def calibrate(sample: Sampler, fairface: Split) -> Calibration:
    groups = [*_lfw_groups(sample), *_fairface_groups(sample, fairface.development)]
    cohort = _cohort(sample, fairface.training)
    calibration = fit_calibration(groups, np.random.default_rng(0), cohort)
    portraits = [own[:1] for own in lfw_people(DEVELOPMENT_FOLDS).values()]
    return fit_caution(calibration, _people(sample, portraits, "one studio"))


def _people(sample: Sampler, photos: list[list[Path]], condition: str) -> HeldOut:
    faces = sample([Shot(photo, condition) for own in photos for photo in own])
    labels = np.repeat(np.arange(len(photos)), list(map(len, photos)))
    return HeldOut(faces.signatures, labels[faces.shots], faces.qualities)


def _cohort(sample: Sampler, fairface: list[Path]) -> Cohort | None:
    """Altered faces are in it so that two masks, say, do not pass for a resemblance."""
    portraits = [own[0] for own in lfw_people(TRAINING_FOLDS).values()][:COHORT_LFW]
    # No cohort can foresee a collection's camera, so the studio is left for the caution to meet.
    altered = [name for name in CONDITIONS if name != "one studio"]
    parts = map(Shot, fairface[:COHORT_FAIRFACE]), map(Shot, portraits, cycle(altered))
    return fit_cohort(np.vstack([sample(list(shots)).signatures for shots in parts]))


def _lfw_groups(sample: Sampler) -> Iterator[HeldOut]:
    everyone = list(lfw_people(DEVELOPMENT_FOLDS).values())
    for condition in CONDITIONS:
        plain = condition == "as taken"
        people = everyone if plain else [own for own in everyone if len(own) > 1]
        photos = [own[: PHOTOS_EACH if plain else ALTERED_EACH] for own in people]
        yield _people(sample, photos, condition)


def _fairface_groups(sample: Sampler, photos: list[Path]) -> Iterator[HeldOut]:
    faces = sample(list(map(Shot, photos)))
    for members in fairface_populations(photos).values():
        rows = np.flatnonzero(np.isin(faces.shots, members))
        yield HeldOut(faces.signatures[rows], rows, faces.qualities[rows], FAIRFACE_REPEATS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder that training/README.md describes")
    parser.add_argument("encoders", nargs="*", default=list(ENCODERS))
    parser.add_argument("--cache", type=Path, help="keeps signatures; empty it for a new finder")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    fairface = Sources(arguments.photos).splits()["fairface"]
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
