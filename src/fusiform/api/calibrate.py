"""Calibrating a pretrained network on labelled photos."""

import numpy as np

from fusiform.api.train import Training, labelled_photos
from fusiform.arrays import Ints
from fusiform.encoders.interface import EncoderLike
from fusiform.encoders.table import ENCODERS
from fusiform.errors import ModelError, NoFaceError, PhotoError, Skipped
from fusiform.hierarchy.training.trainer import spread_over
from fusiform.io import model_files
from fusiform.io.files import replacing
from fusiform.io.folders import people_in
from fusiform.io.photos import PathLike
from fusiform.perception import Perception
from fusiform.scoring.calibration import NetworkCalibration
from fusiform.scoring.fitting import HeldOut, fit_cosine, require_repeats

MOST_PEOPLE = 1000
MOST_PHOTOS = 4000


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
    signatures, labels = [], []
    for outcome, person in zip(outcomes, people[chosen], strict=True):
        if isinstance(outcome, PhotoError):
            skipped.add(outcome)
        elif not outcome:
            skipped.add(NoFaceError(outcome.photo))
        else:
            signatures.append(outcome[0].signature)
            labels.append(person)
    require_repeats(np.array(labels, np.intp))
    return HeldOut(np.array(signatures), np.array(labels))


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
        One subfolder of photos per person.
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
        group = held_out(perception, *labelled_photos(people_in(folder)), skipped, jobs)
        network.calibration = fit_cosine([group], np.random.default_rng(seed))
        file.write(
            model_files.to_bytes(NetworkCalibration(network.fingerprint, network.calibration))
        )
    return Training(network.name, len(set(group.people)), len(group.people), tuple(skipped))
