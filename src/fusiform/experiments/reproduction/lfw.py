"""Labeled Faces in the Wild: fetching it, and keeping test people apart from training."""

import tarfile
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fusiform.experiments.evaluation.pairs import Pair, photos_in, read_pairs
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.matching import Pairs, People
from fusiform.hierarchy.model import Model
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.identities import POOLED_PHOTOS
from fusiform.hierarchy.training.trainer import Trainer
from fusiform.io.cache import cache_folder, in_data_folder
from fusiform.io.downloads import fetch
from fusiform.io.folders import people_in

# The publisher's site is down. These are the mirror and the checksums that scikit-learn lists.
MIRROR = "https://ndownloader.figshare.com/files/"
ARCHIVE = "5976018", "055f7d9c632d7370e6fb4afc7468d40f970c34a80d4c6f50ffec63f5a8d536c0"
PAIRS = "5976006", "ea42330c62c92989f9d7c03237ed5d591365e89b3e649747777b70e692dc1592"
LAST_FOLDS = (7, 8, 9)


def photo_folder() -> Path:
    """Return LFW's folder, downloading it if need be. Raises DataError if that fails."""
    folder = in_data_folder("lfw") or cache_folder() / "lfw"
    if not folder.exists():
        archive = fetch(MIRROR + ARCHIVE[0], folder.with_suffix(".tgz"), ARCHIVE[1])
        # Unpacked aside, so that half a data set is never taken for a whole one.
        with TemporaryDirectory(dir=folder.parent) as aside, tarfile.open(archive) as packed:
            packed.extractall(aside, filter="data")
            Path(aside, "lfw").rename(folder)
        archive.unlink()
    return folder


def pair_list() -> Path:
    """Return LFW's pairs.txt, downloading it if need be. Raises DataError if that fails."""
    own = in_data_folder("lfw-protocol", "pairs.txt")
    return own or fetch(MIRROR + PAIRS[0], cache_folder() / "pairs.txt", PAIRS[1])


@dataclass(frozen=True, eq=False)
class Split:
    """Some of LFW's folds to test on, and the people outside them to train on."""

    context: Context
    name: str
    folds: list[list[Pair]]
    other_folds: list[list[Pair]]
    tested: list[list[str]]
    spare: list[list[str]]
    """The photos of each person in `folds`, and of everyone else."""

    @cached_property
    def pairs(self) -> Pairs:
        """The test pairs."""
        return Pairs.of(self.folds, self.context.size.pairs)

    @cached_property
    def few_pairs(self) -> Pairs:
        """Fewer test pairs, for experiments with many conditions."""
        return Pairs.of(self.folds, self.context.size.few_pairs)

    @cached_property
    def people(self) -> People:
        """Those from whom layer 3 learns."""
        return People.of(self._regulars[: self.context.size.people], self.context.size.photos_each)

    @cached_property
    def few_people(self) -> People:
        """Fewer of those, for experiments with many conditions."""
        return People.of(self._regulars[: self.context.size.few_people], POOLED_PHOTOS)

    def template_photos(self, count: int) -> list[str]:
        """Return `count` training photos for layer 2. Those of no use to layer 3 come first."""
        return [photo for own in sorted(self.spare, key=len) for photo in own][:count]

    @cached_property
    def default(self) -> Model:
        """Our own hierarchy, trained as `train` does, without the tested people."""
        most = self.context.size.default_photos
        everyone = People.of(self.spare)
        if len(everyone.photos) > most:
            everyone = People.of(self._regulars[: most // POOLED_PHOTOS], POOLED_PHOTOS)
        trainer = Trainer(Settings(seed=self.context.seed), jobs=self.context.jobs)
        return self.context.cached_model(
            f"{self.name}-default", lambda: trainer.train(everyone.photos, everyone.labels), Model
        )

    @property
    def _regulars(self) -> list[list[str]]:
        return [own for own in self.spare if len(own) >= POOLED_PHOTOS]


def split(context: Context, tested: tuple[int, ...] = LAST_FOLDS) -> Split:
    """Return the split that tests the folds `tested`, counted from 0."""
    # The cache would take a default and the same value given for two different calls.
    return _split(context, tested)


@lru_cache(maxsize=2)
def _split(context: Context, tested: tuple[int, ...]) -> Split:
    people = people_in(photo_folder())
    folds = read_pairs(pair_list(), people)
    chosen = [folds[index] for index in tested]
    shown = {photo for fold in chosen for photo in photos_in(fold)}
    return Split(
        context,
        name="lfw" + "".join(map(str, tested)),
        folds=chosen,
        other_folds=[fold for index, fold in enumerate(folds) if index not in tested],
        tested=[own for own in people.values() if not shown.isdisjoint(own)],
        spare=[own for own in people.values() if shown.isdisjoint(own)],
    )
