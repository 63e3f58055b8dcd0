"""Learning a hierarchy of one's own: `train` from folders, and the scikit-learn transformer."""

import os
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from fusiform.arrays import Floats, Ints
from fusiform.encoders.hierarchy import HierarchyEncoder
from fusiform.errors import DataError, PhotoError
from fusiform.geometry.alignments import Box
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.trainer import Trainer
from fusiform.io import model_files
from fusiform.io.files import replacing
from fusiform.io.folders import Sources, expand, name_key, people_in
from fusiform.io.photos import PathLike, Source
from fusiform.parallel import ordered_map


@dataclass(frozen=True)
class Training:
    """What `train` or `calibrate` learned from."""

    model: str
    """The path to give as `encoder`."""
    people: int
    photos: int
    skipped: tuple[PhotoError, ...]
    """Photos that were broken or showed no face."""


def numbered(people: Iterable[Hashable]) -> Ints:
    """Number `people`: 0 for the first one mentioned, 1 for the second, and so on."""
    numbers: dict[Hashable, int] = {}
    keys = (name_key(person) if isinstance(person, str) else person for person in people)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def labelled_photos(people: dict[str, list[str]]) -> tuple[list[str], Ints]:
    """Return all the photos of `people`, and each one's person as a number."""
    photos = [photo for own in people.values() for photo in own]
    return photos, numbered(name for name, own in people.items() for _ in own)


def make_trainer(
    settings: Settings | None, backgrounds: Sources | None, jobs: int | None
) -> Trainer:
    """Return a trainer for `train`'s arguments. Raises DataError if a background is missing."""
    scenes = [] if backgrounds is None else list(expand(backgrounds))
    for scene in scenes:
        if isinstance(scene, str | os.PathLike) and not os.path.lexists(scene):
            raise DataError(f"the backgrounds {os.fspath(scene)} do not exist")
    return Trainer(settings or Settings(), scenes, jobs)


def train(
    folder: PathLike,
    out: PathLike,
    *,
    settings: Settings | None = None,
    backgrounds: Sources | None = None,
    jobs: int | None = None,
) -> Training:
    """Train a hierarchy on unaligned photos, and save it.

    Parameters
    ----------
    folder
        One subfolder of photos per person.
    out
        Where to save the model, which appears only once it is whole.
    settings
        The architecture; by default `Settings()`.
    backgrounds
        Photos with no face in them, which teach the finder what to ignore.
    jobs
        Threads; all cores by default.

    Returns
    -------
    Training
        The model's path, and the photos that could not be used.

    Raises
    ------
    DataError
        If fewer than four people have two photos that show a face, or `out` cannot be used.
    """
    people = people_in(folder)
    photos, labels = labelled_photos(people)
    trainer = make_trainer(settings, backgrounds, jobs)
    with replacing(out) as file:
        file.write(model_files.to_bytes(trainer.train(photos, labels)))
    return Training(os.fspath(out), len(people), len(photos), tuple(trainer.skipped))


class Hierarchy(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The hierarchy as a scikit-learn transformer from pictures to signatures.

    After `fit`, `encoder_` can be passed to any function that takes an encoder, and `skipped_`
    lists the photos that gave no face.

    Parameters
    ----------
    settings
        The architecture; `Settings.paper()` is that of Liao et al. Its fields can be searched over
        as `settings__consensus` and so on.
    backgrounds, jobs
        As for `train`.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        backgrounds: Sources | None = None,
        jobs: int | None = None,
    ) -> None:
        self.settings = settings
        self.backgrounds = backgrounds
        self.jobs = jobs

    def set_params(self, **params: Any) -> Self:
        """Set `params`, which may include `settings__<field>`, and return this transformer."""
        nested = {key: params.pop(key) for key in list(params) if key.startswith("settings__")}
        super().set_params(**params)
        if nested:
            changes = {key.removeprefix("settings__"): value for key, value in nested.items()}
            self.settings = replace(self.settings or Settings(), **changes)
        return self

    def fit(self, photos: Iterable[Source], people: Iterable[Hashable]) -> Self:
        """Learn from each photo's main face.

        Parameters
        ----------
        photos
            Unaligned photos.
        people
            A label for each.

        Returns
        -------
        Hierarchy
            This transformer.

        Raises
        ------
        DataError
            If fewer than four people have two photos that show a face.
        ValueError
            If there are not as many labels as photos.
        """
        photos, labels = list(photos), numbered(people)
        if len(photos) != len(labels):
            raise ValueError(f"{len(photos)} photos came with {len(labels)} people")
        trainer = make_trainer(self.settings, self.backgrounds, self.jobs)
        self.encoder_ = HierarchyEncoder(trainer.train(photos, labels))
        self.skipped_ = tuple(trainer.skipped)
        return self

    def transform(
        self, photos: Iterable[Source], boxes: Sequence[Box | None] | None = None
    ) -> Floats:
        """Compute a signature for each picture, face or not.

        Parameters
        ----------
        photos
            The pictures.
        boxes
            For each, the (x, y, width, height) to describe, or None to pool over all of it.

        Returns
        -------
        ndarray
            Unit-length float32 rows.

        Raises
        ------
        PhotoError
            If a picture cannot be read.
        ValueError
            If a box misses its picture, or `fit` has not been called.
        """
        check_is_fitted(self)
        photos = list(photos)
        tasks = zip(photos, [None] * len(photos) if boxes is None else boxes, strict=True)
        rows = ordered_map(lambda task: self.encoder_.layers(*task).layer3, tasks, self.jobs)
        return np.array(list(rows), np.float32).reshape(-1, self.encoder_.dimensions)

    def save(self, path: PathLike) -> None:
        """Save the fitted model at `path`. Raises DataError if that is a folder or a photo."""
        check_is_fitted(self)
        with replacing(path) as file:
            file.write(model_files.to_bytes(self.encoder_.model))
