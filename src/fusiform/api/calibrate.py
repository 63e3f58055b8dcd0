"""Calibrating a pretrained network on labelled photos."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from fusiform.api.train import Training, labelled_photos
from fusiform.arrays import Ints, Points, cosines
from fusiform.encoders.interface import EncoderLike
from fusiform.encoders.table import ENCODERS
from fusiform.errors import ModelError, NoFaceError, PhotoError, Skipped
from fusiform.geometry.scene import Scene
from fusiform.hierarchy.training.trainer import spread_over
from fusiform.io import model_files
from fusiform.io.files import replacing
from fusiform.io.folders import people_in
from fusiform.io.photos import PathLike
from fusiform.perception import Perception
from fusiform.scoring.calibration import NetworkCalibration
from fusiform.scoring.cohort import Cohort
from fusiform.scoring.fitting import (
    FACES_PER_CENTRE,
    FEWEST_CENTRES,
    HeldOut,
    fit_calibration,
    fit_cohort,
    require_repeats,
)

MOST_PEOPLE = 1000
MOST_PHOTOS = 4000
TUNING_PHOTOS = 300
LEAST_AUC = 0.8
"""How often two photos of one person must be more alike than photos of two. Chance is a half,
and SFace fed pixels on the wrong scale still reaches 0.7."""


def held_out(
    perception: Perception, photos: list[str], people: Ints, skipped: Skipped, jobs: int | None
) -> HeldOut:
    """Encode the main faces of a fair sample of the people who have several photos.

    Parameters
    ----------
    perception
        The finder and encoder.
    photos, people
        Paths, and each one's person as a number.
    skipped
        Collects the photos that gave no face.
    jobs
        Threads; all cores by default.

    Returns
    -------
    HeldOut

    Raises
    ------
    DataError
        If too few people are left with two photos.
    """
    require_repeats(people)
    repeated = np.flatnonzero(
        np.isin(people, np.flatnonzero(np.bincount(people) > 1)[:MOST_PEOPLE])
    )
    chosen = repeated[spread_over(people[repeated], MOST_PHOTOS)]
    outcomes = perception.see_all([photos[index] for index in chosen], main_face=True, jobs=jobs)
    signatures, labels, qualities = [], [], []
    for outcome, person in zip(outcomes, people[chosen], strict=True):
        if isinstance(outcome, PhotoError):
            skipped.add(outcome)
        elif not outcome:
            skipped.add(NoFaceError(outcome.photo))
        else:
            signatures.append(outcome[0].signature)
            labels.append(person)
            qualities.append(outcome[0].quality)
    require_repeats(np.array(labels, np.intp))
    return HeldOut(np.array(signatures), np.array(labels), np.array(qualities))


def main_faces(perception: Perception, photos: Iterable[str]) -> Iterator[tuple[Scene, Points]]:
    """The scene and main face of each photo that can be read, as `Encoder.tune` takes them."""
    for photo in photos:
        with suppress(PhotoError):
            scene = Scene(perception.read(photo))
            yield scene, perception.detect(scene, main_face=True).alignments


def calibrate(
    folder: PathLike,
    encoder: EncoderLike,
    *,
    finder: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Training:
    """Learn an ONNX network's thresholds, and save them beside it.

    Parameters
    ----------
    folder
        One subfolder of photos per person. If 1,200 people or more have just one, they make a
        cohort, which keeps the error rate even across kinds of face.
    encoder
        The path of the .onnx file.
    finder
        As for `find_faces`.
    seed
        Of the choice of pairs.
    jobs
        Threads; all cores by default.

    Returns
    -------
    Training
        How many people and photos were used, and the photos that were not.

    Raises
    ------
    DataError
        If fewer than four people have two photos that show a face.
    ModelError
        If the network cannot be loaded, or the encoder comes calibrated.
    """
    if encoder in ENCODERS:
        raise ModelError(f"{encoder} comes calibrated; give the path of an .onnx network")
    perception = Perception.load(encoder, finder)
    network = perception.encoder
    if network.calibration_path is None:
        raise ModelError(f"{network.name} was calibrated when it was trained")
    skipped = Skipped()
    with replacing(network.calibration_path) as file:
        photos, people = labelled_photos(people_in(folder))
        group = held_out(perception, photos, people, skipped, jobs)
        _refuse_if_near_chance(network.name, group, np.random.default_rng(seed))
        cohort = _cohort(perception, photos, people, set(group.people.tolist()), jobs)
        network.calibration = fit_calibration([group], np.random.default_rng(seed), cohort)
        file.write(
            model_files.to_bytes(NetworkCalibration(network.fingerprint, network.calibration))
        )
    network.tune(main_faces(perception, (photos[at] for at in spread_over(people, TUNING_PHOTOS))))
    return Training(network.name, len(set(group.people)), len(group.people), tuple(skipped))


def _cohort(
    perception: Perception, photos: list[str], people: Ints, used: set[int], jobs: int | None
) -> Cohort | None:
    """Of the people whom the ratio is not fitted on, if there are enough."""
    spare = np.flatnonzero(~np.isin(people, list(used)))
    if len(spare) < FEWEST_CENTRES * FACES_PER_CENTRE:
        return None
    chosen = [photos[at] for at in spare[spread_over(people[spare], MOST_PHOTOS)]]
    seen = perception.see_all(chosen, main_face=True, jobs=jobs)
    usable = (faces for faces in seen if not isinstance(faces, PhotoError))
    return fit_cohort(np.array([face.signature for faces in usable for face in faces]))


def _refuse_if_near_chance(name: str, group: HeldOut, rng: np.random.Generator) -> None:
    first, second, same = group.pairs(rng)
    scores = cosines(first, second)
    auc = np.mean(np.sign(np.nan_to_num(scores[same] - scores[~same])) + 1) / 2
    if auc < LEAST_AUC:
        raise ModelError(
            f"{name} hardly tells these people apart: it picks a person's other photo over a "
            f"stranger's {auc:.0%} of the time, and chance is 50%. Check that it is a face "
            "network for RGB from -1 to 1, and that each folder holds one person"
        )
