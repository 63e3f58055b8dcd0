"""Naming and grouping on LFW people whom the encoder never saw, beside YuNet + SFace.

The test people are those of folds 8 to 10, or with --development those of View 1's test list.
The first run trains a hierarchy and calibrates SFace on everyone else, and keeps them in --cache.
"""

import argparse
import functools
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import peer
from common import data_folder, lfw_people
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.cluster import pair_confusion_matrix

import fusiform
from fusiform.experiments.evaluation.pairs import photos_in, read_pairs
from fusiform.memory import intake
from fusiform.memory.regrouping import inherit_labels
from fusiform.perception import Perception

ENROLLED_PHOTOS = 5
MOST_PHOTOS = 10
STRANGERS = 1000


def held_out_people(people, development):
    lists = data_folder() / "lfw-protocol"
    if development:
        return {
            line.split()[0] for line in (lists / "peopleDevTest.txt").read_text().splitlines()[1:]
        }
    folds = read_pairs(lists / "pairs.txt", people)[7:]
    return {Path(photo).parent.name for fold in folds for photo in photos_in(fold)}


def unseen_encoder(kind, others, cache):
    path = cache / {"hierarchy": "hierarchy.safetensors", "sface": "sface.onnx"}[kind]
    if not (path if kind == "hierarchy" else Path(f"{path}.calibration")).exists():
        with tempfile.TemporaryDirectory() as folder:
            for name in others:
                Path(folder, name).symlink_to(data_folder().absolute() / "lfw" / name)
            if kind == "hierarchy":
                fusiform.train(folder, path)
            else:
                shutil.copyfile(data_folder() / "models" / peer.SFACE, path)
                fusiform.calibrate(folder, path)
    return path


class Ours:
    def __init__(self, encoder, scratch):
        self.encoder, self.path = encoder, Path(scratch, "memory.db")

    def fresh(self):
        self.path.unlink(missing_ok=True)
        return fusiform.Memory(self.path, encoder=self.encoder)

    def names(self, gallery, probes, rounds=1):
        with self.fresh() as memory:
            for names in np.array_split(list(gallery), rounds):
                memory.enroll_many({name: gallery[name] for name in names})
                memory.sleep()
            seen = memory.identify_each(probes)
            return [faces[0].person if faces and faces[0].familiar else None for faces in seen]

    def groups(self, photos):
        with self.fresh() as memory:
            memory.scan(photos)
            memory.sleep()
            return [faces[0].person if faces else faces.photo for faces in memory.scan(photos)]


class Peer:
    """The nearest mean signature, or linked groups, at SFace's published threshold."""

    def __init__(self, photos, scratch):
        peer.prepare(data_folder() / "models", scratch)
        seen = peer.encode(scratch, photos, main_face=True)
        rows = [faces[0][1] if faces else np.zeros(128) for faces in seen]
        self.signatures = dict(zip(photos, rows, strict=True))

    def rows(self, photos):
        return np.array([self.signatures[photo] for photo in photos])

    def names(self, gallery, probes, rounds=1):
        means = np.array([self.rows(own).sum(axis=0) for own in gallery.values()])
        cosines = self.rows(probes) @ means.T / np.linalg.norm(means, axis=1)
        names = list(gallery)
        return [
            names[row.argmax()] if row.max() > peer.PUBLISHED_THRESHOLD else None for row in cosines
        ]

    def groups(self, photos):
        return connected_components(
            self.rows(photos) @ self.rows(photos).T > peer.PUBLISHED_THRESHOLD
        )[1]


def perceive_once(encoder):
    """Every experiment sees the same photos, so the memory's perception of each is kept."""
    once = functools.cache(functools.partial(intake.encode_photo, Perception.load(encoder)))
    intake.encode_photo = lambda _, photo, main_face: once(photo, main_face=main_face)


def pairwise(photos, groups):
    people = [Path(photo).parent.name for photo in photos]
    (_, wrong), (missed, right) = pair_confusion_matrix(people, groups)
    return f"precision {right / (right + wrong):.2%}, recall {right / (right + missed):.1%}"


def measure(system, people):
    rng = np.random.default_rng(0)
    # Those with photos to spare come first, so that the 60 can be tested on them.
    order = sorted(
        rng.permutation(list(people)).tolist(), key=lambda name: -min(len(people[name]), 6)
    )
    enrollable = [name for name in order if len(people[name]) >= ENROLLED_PHOTOS]

    def gallery(count):
        return {name: people[name][:ENROLLED_PHOTOS] for name in enrollable[:count]}

    strangers = [photo for name in order[len(enrollable) :] for photo in people[name]]
    assert len(order) - len(enrollable) >= STRANGERS
    for count in (1, 10, 100, len(enrollable)):
        named = np.mean([name is not None for name in system.names(gallery(count), strangers)])
        print(f"  of {len(strangers)} strangers' photos, named with {count} enrolled: {named:.2%}")

    def rightly_named(names, rounds):
        probes = [(name, photo) for name in names for photo in people[name][ENROLLED_PHOTOS:]]
        answers = system.names(gallery(60), [photo for _, photo in probes], rounds)
        return np.mean(
            [answer == name for answer, (name, _) in zip(answers, probes, strict=True)]
        ), len(probes)

    print(
        "  known people named, 60 enrolled: {:.1%} of {}".format(*rightly_named(enrollable[:60], 1))
    )
    at_once, in_rounds = (rightly_named(enrollable[:54], rounds)[0] for rounds in (1, 10))
    print(
        f"  old people named: {at_once:.1%} if enrolled at once, {in_rounds:.1%} after ten rounds"
    )

    photos = np.array([photo for own in people.values() for photo in own])
    groups = np.unique(system.groups(photos.tolist()), return_inverse=True)[1]
    print(f"  {len(photos)} faces grouped: {pairwise(photos, groups)}")
    shuffle = rng.permutation(len(photos))
    again = np.unique(system.groups(photos[shuffle].tolist()), return_inverse=True)[1]
    former = (groups[shuffle] + 1).tolist()
    labels = inherit_labels(again, former)
    moved = Counter(labels.get(new) != old for new, old in zip(again.tolist(), former, strict=True))
    print(
        f"  faces that changed group in a shuffled scan: {moved[True] / len(photos):.2%}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=["hierarchy", "sface", "peer"])
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--cache", type=Path, default=Path("build/benchmarks"))
    arguments = parser.parse_args()
    everyone = lfw_people()
    tested = held_out_people(everyone, arguments.development)
    people = {name: own[:MOST_PHOTOS] for name, own in everyone.items() if name in tested}
    cache = arguments.cache / ("development" if arguments.development else "test")
    cache.mkdir(parents=True, exist_ok=True)
    for kind in arguments.systems:
        print(kind)
        with tempfile.TemporaryDirectory() as scratch:
            if kind == "peer":
                measure(Peer([photo for own in people.values() for photo in own], scratch), people)
                continue
            encoder = unseen_encoder(kind, everyone.keys() - tested, cache)
            perceive_once(encoder)
            measure(Ours(encoder, scratch), people)


if __name__ == "__main__":
    main()
