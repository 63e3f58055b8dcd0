"""Naming and grouping through a real memory, on LFW's folds 8 to 10 and FairFace's `val`.

    python -m benchmarks.memory PHOTOS [ENCODER ...] [--cache FOLDER] [--development]

"default" is the encoder and finder that no option gives. Each photo is encoded once. Settings are
chosen with `--development`, which takes LFW's folds 5 to 7 and the end of FairFace's `train`.
"""

import argparse
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics.cluster import pair_confusion_matrix

import fusiform
from fusiform.api.memory import transaction
from fusiform.geometry.detections import Detections
from fusiform.memory import assignment, corrections
from fusiform.memory.history import Step
from fusiform.memory.intake import EncodedPhoto, IncomingPhoto, Recorder
from fusiform.memory.store.assignments import Assignment
from fusiform.perception import Perception
from training.samples import Sampler, Shot, fairface_populations
from training.sources import TEST_FOLDS, Sources, fairface_labels, lfw_people

MOST_PHOTOS, FAIRFACE, CROWD, ALTERED = 10, 4000, 2000, 500
OTHER_POPULATIONS = {
    "women": ("gender", {"Female"}),
    "men": ("gender", {"Male"}),
    "10 to 29": ("age", {"10-19", "20-29"}),
    "30 to 49": ("age", {"30-39", "40-49"}),
    "50 and over": ("age", {"50-59", "60-69", "more than 70"}),
}
"""Of FairFace, besides its races and its children."""
PLACE = Detections.estimated(np.array([[125 + 125j, 95]]), np.ones(1))


class Seen(NamedTuple):
    """A row for each face. `turns` counts each person's faces from 0."""

    signatures: np.ndarray
    qualities: np.ndarray
    people: np.ndarray
    turns: np.ndarray

    def only(self, rows):
        return Seen(*(column[rows] for column in self))


def seen(sample, people, condition="as taken"):
    faces = sample([Shot(Path(photo), condition) for own in people for photo in own])
    labels = np.repeat(np.arange(len(people)), list(map(len, people)))[faces.shots]
    turns = np.arange(len(labels)) - labels.searchsorted(labels)
    return Seen(faces.signatures, faces.qualities, labels, turns)


def store(state, faces):
    """Each face is a photo of its own. Returns the ids of the photos and of the faces."""
    recorder, ids = Recorder(state), []
    for signature, quality in zip(faces.signatures, faces.qualities, strict=True):
        found = Detections(PLACE.alignments, PLACE.scores, PLACE.landmarks, np.array([quality]))
        encoded = EncodedPhoto(250, 250, "builtin", 48, found, signature[None], [b""])
        photo = recorder.record(IncomingPhoto(b"", digest=signature.tobytes(), encoded=encoded))
        ids.append((photo, *state.store.faces.in_photo(photo)[0]))
    return np.reshape(ids, (-1, 2)).T


@contextmanager
def memory_of(encoder, known):
    with (
        tempfile.TemporaryDirectory() as scratch,
        fusiform.Memory(Path(scratch, "memory.db"), encoder=encoder) as memory,
    ):
        with transaction(memory, write=True) as state:
            step, faces = Step(state), store(state, known)[1]
            for person in np.unique(known.people):
                corrections.confirm(step, faces[known.people == person].tolist(), str(person))
            step.finish()
        yield memory


def identify(memory, faces):
    """The person guessed for each face, or -1, and the confidence."""
    guesses = [Assignment(None, photo) for photo in range(len(faces.people))]
    with transaction(memory, write=False) as state:
        templates = state.calibration.faces(faces.signatures, faces.qualities)
        assignment.guess_people(state, guesses, templates, [])
        names = state.store.listings.names_by_confirmations()
    people = [int(names.get(guess.person, -1)) for guess in guesses]
    return np.array(people), np.array([guess.confidence for guess in guesses])


def scan(memory, faces):
    with transaction(memory, write=True) as state:
        photos, ids = store(state, faces)
        assignment.assign(state, photos.tolist())
    return ids.tolist()


def strangers_named(encoder, faces, count, views=1):
    """Over up to 10 galleries of `count` people, with everyone else as the strangers."""
    people, shares = np.unique(faces.people), []
    for start in range(0, min(10 * count, len(people) - count + 1), count):
        is_known = np.isin(faces.people, people[start : start + count])
        with memory_of(encoder, faces.only(is_known & (faces.turns < views))) as memory:
            shares.append(np.mean(identify(memory, faces.only(~is_known))[0] >= 0))
    return np.mean(shares)


def report_strangers(encoder, populations):
    print("  Strangers named with 1, 100 and half of the people enrolled")
    for name, faces in populations.items():
        half = len(np.unique(faces.people)) // 2
        counts = [count for count in (1, 100) if count < half] + [half]
        shares = (f"{count}: {strangers_named(encoder, faces, count):.2%}" for count in counts)
        print(f"    {name:16}", *shares, sep="  ", flush=True)


def report_naming(encoder, lfw):
    known = np.isin(lfw.people, np.flatnonzero(np.bincount(lfw.people) > 5)[:100])
    probes, strangers = lfw.only(known & (lfw.turns >= 5)), lfw.only(~known)
    for views in (1, 5):
        with memory_of(encoder, lfw.only(known & (lfw.turns < views))) as memory:
            named = np.mean(identify(memory, probes)[0] == probes.people)
            print(f"  {len(set(probes.people))} people named from {views}: {named:.1%}")
            if views == 1:
                report_confidence(memory, lfw.only(~known | (lfw.turns > 0)))
                scan(memory, lfw.only(known & (lfw.turns > 0) & (lfw.turns < 5)))
                memory.sleep()
                named = np.mean(identify(memory, probes)[0] == probes.people)
                wrong = np.mean(identify(memory, strangers)[0] >= 0)
                print(f"    after four more and a sleep: {named:.1%}, strangers {wrong:.2%}")


def report_confidence(memory, faces):
    people, confidences = identify(memory, faces)
    for low, high in (0.9, 0.99), (0.99, 1):
        band = (people >= 0) & (confidences > low) & (confidences <= high)
        right = np.sum((people == faces.people)[band])
        print(f"    confidence {low} to {high}: {right} of {band.sum()} right")


def report_grouping(encoder, lfw, crowd):
    faces = Seen(
        *map(np.concatenate, zip(lfw, crowd._replace(people=-1 - crowd.people), strict=True))
    )
    with memory_of(encoder, faces.only(slice(0))) as memory:
        ids = scan(memory, faces)
        memory.sleep()
        with transaction(memory, write=False) as state:
            found = state.store.assignments.of_faces(ids)
    labels = {face: group or -face for face, _, group in found}
    groups = np.array([labels[face] for face in ids])
    (_, wrong), (missed, right) = pair_confusion_matrix(faces.people, groups)
    (_, within), _ = pair_confusion_matrix(crowd.people, groups[len(lfw.people) :])
    print(
        f"  Grouping: recall {right / (right + missed):.1%}, "
        f"precision {right / (right + wrong):.2%}, "
        f"or {right / (right + wrong - within):.2%} without FairFace's own pairs"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("encoders", nargs="*", default=["default", "sface"])
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--development", action="store_true")
    arguments = parser.parse_args()
    fairface = Sources(arguments.photos).fairface()
    folds, photos = TEST_FOLDS, fairface.test[:FAIRFACE]
    if arguments.development:
        folds, photos = range(5, 8), [*fairface.training, *fairface.development][::-1][:FAIRFACE]
    people = [own[:MOST_PHOTOS] for own in lfw_people(folds).values()]
    for name in arguments.encoders:
        print(name)
        perception = Perception.load() if name == "default" else Perception.load(name)
        sample, encoder = Sampler(perception, arguments.cache), perception.encoder
        lfw, crowd = seen(sample, people), seen(sample, [[photo] for photo in photos])
        populations = {"LFW": lfw}
        for population, members in fairface_populations(photos).items():
            populations[population] = crowd.only(np.isin(crowd.people, members))
        labels = fairface_labels(photos[0].parent)
        for population, (column, values) in OTHER_POPULATIONS.items():
            members = [
                at for at, photo in enumerate(photos) if labels[photo.name][column] in values
            ]
            populations[population] = crowd.only(np.isin(crowd.people, members))
        for condition in ("blurred", "masked", "one studio"):
            populations[condition] = seen(sample, [own[:1] for own in people[:ALTERED]], condition)
        report_naming(encoder, lfw)
        report_grouping(encoder, lfw, crowd.only(slice(CROWD)))
        report_strangers(encoder, populations)


if __name__ == "__main__":
    main()
