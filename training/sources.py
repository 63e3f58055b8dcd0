"""Which photos teach, which settle settings, and which are kept for the final figures."""

import csv
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fusiform.io.cache import in_data_folder
from training.corpus import Kind

TRAINING_FOLDS, DEVELOPMENT_FOLDS, TEST_FOLDS = range(1, 7), range(7, 8), range(8, 11)
"""Of LFW. No person is in two folds."""
ANIMAL_CLASSES = 398
"""ImageNet's first classes."""
MANGLED_AGES = {"03-Sep": "3-9", "Oct-19": "10-19"}
"""Some copies of FairFace's labels went through a spreadsheet."""


class Split(NamedTuple):
    kind: Kind
    training: list[Path]
    development: list[Path]
    test: list[Path]


@dataclass(frozen=True)
class Sources:
    """`photos` holds the sets that README.md lists, but for LFW, which is in FUSIFORM_DATA."""

    photos: Path

    def fairface(self) -> Split:
        train = sorted(self._listed("fairface/train/*.jpg"), key=lambda photo: int(photo.stem))
        return Split(Kind.TIGHT, train[:-2000], train[-2000:], self._listed("fairface/val/*.jpg"))

    def portraits(self) -> dict[str, Split]:
        """The sets with one subject in each photo."""
        folds = TRAINING_FOLDS, DEVELOPMENT_FOLDS, TEST_FOLDS
        lfw = [[photo for own in lfw_people(f).values() for photo in own] for f in folds]
        return {
            "fairface": self.fairface(),
            "lfw": Split(Kind.PORTRAIT, *lfw),
            "renders": Split(Kind.RENDER, self._listed("renders/*/*.jpg"), [], []),
        }

    def splits(self) -> dict[str, Split]:
        coco, imagenet = self._listed("coco/images/*.jpg"), self._listed("imagenet/*.JPEG")
        animals, objects = imagenet[:ANIMAL_CLASSES], imagenet[ANIMAL_CLASSES:]
        pets, rooms = self._listed("pets/*.jpg"), self._listed("ade20k/*.jpg")
        dogs, other_dogs = (self._listed(f"imagewoof/{part}/*/*") for part in ("train", "val"))
        return self.portraits() | {
            "coco": Split(Kind.SCENE, _but_every(6, coco), coco[::12], coco[6::12]),
            "ade20k": Split(Kind.SCENE, rooms[:1600], rooms[1600:], []),
            "imagenette": Split(Kind.SCENE, self._listed("imagenette/train/*/*")[::5], [], []),
            "objects": Split(Kind.SCENE, objects[::2], [], objects[1::2]),
            "animals": Split(Kind.EMPTY, animals[::2], [], animals[1::2]),
            "dogs": Split(Kind.EMPTY, dogs[::5], other_dogs[::10], other_dogs[5::10]),
            "pets": Split(Kind.EMPTY, _but_every(8, pets), [], pets[::8]),
        }

    def _listed(self, pattern: str) -> list[Path]:
        if not (photos := sorted(self.photos.glob(pattern))):
            raise FileNotFoundError(f"no photos at {self.photos / pattern}")
        return photos


def lfw_people(folds: Container[int] = range(1, 11)) -> dict[str, list[Path]]:
    """The photos of each person in these folds, which are numbered from 1."""
    photos, listing = in_data_folder("lfw"), in_data_folder("lfw-protocol", "people.txt")
    if not (photos and listing):
        raise FileNotFoundError("set FUSIFORM_DATA to a folder with lfw/ and lfw-protocol/")
    people, fold = {}, 0
    for line in listing.read_text().splitlines()[1:]:
        name, *count = line.split()
        fold += not count
        if count and fold in folds:
            people[name] = sorted((photos / name).glob("*.jpg"))
    return people


def fairface_labels(part: Path) -> dict[str, dict[str, str]]:
    """The race and age band of each photo in FairFace's folder `part`, by file name."""
    with (part.parent / f"fairface_label_{part.name}.csv").open() as file:
        return {
            Path(row["file"]).name: row | {"age": MANGLED_AGES.get(row["age"], row["age"])}
            for row in csv.DictReader(file)
        }


def _but_every(step: int, photos: list[Path]) -> list[Path]:
    return [photo for index, photo in enumerate(photos) if index % step]
