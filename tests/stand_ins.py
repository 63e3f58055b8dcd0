"""Photos whose faces and signatures are known exactly, for testing the memory on its own.

A photo is a small real PNG. Each 100 px column holds one face, written as a person's number and a
shot's. Everything behind the finder and the encoder is the real product.
"""

import numpy as np
from people import save

import fusiform
from fusiform import perception
from fusiform.arrays import unit
from fusiform.geometry.detections import Detections
from fusiform.memory import classifier, intake
from fusiform.memory.centroids import Centroids
from fusiform.memory.gallery import Gallery
from fusiform.scoring.calibration import Calibration, Likeness

DIMENSIONS = 256
MARK = 77


def signature(person, shot, likeness=0.75, camera=0.0):
    """Two shots of a person have about this cosine, before `camera` lifts everyone's."""
    own, noise, shared = (
        unit(np.random.default_rng(seed).normal(size=DIMENSIONS))
        for seed in ([1, person], [2, person, shot], [3])
    )
    mixed = np.sqrt(likeness) * own + np.sqrt(1 - likeness) * noise
    return unit(np.sqrt(1 - camera) * mixed + np.sqrt(camera) * shared).astype(np.float32)


def shots(people, count, first=0, **options):
    labels = np.repeat(people, count)
    rows = [
        signature(person, first + index % count, **options) for index, person in enumerate(labels)
    ]
    return np.array(rows), labels


def gallery_of(signatures, labels):
    totals = np.array([signatures[labels == person].sum(axis=0) for person in np.unique(labels)])
    people = Centroids(np.unique(labels).tolist(), np.bincount(labels).tolist(), totals)
    return Gallery(people, classifier.imprinted(totals))


def picture(*faces):
    pixels = np.zeros((120, 100 * max(len(faces), 1), 3), np.uint8)
    for column, (person, shot) in enumerate(faces):
        pixels[:, 100 * column : 100 * column + 100] = MARK, 5 * person, 5 * shot
    return pixels


def write(path, *faces):
    return save(picture(*faces), path)


class Finder:
    name = "consensus"
    needs_colour = True

    def find(self, scene, main_face):
        columns = np.flatnonzero(scene.photo.pixels[60, 50::100, 0] == MARK)[
            : 1 if main_face else None
        ]
        alignments = np.stack([100 * columns + 50 + 60j, np.full(len(columns), 60)], axis=1)
        return Detections.estimated(alignments, 0.9 * 0.1**columns)


class Encoder:
    needs_colour = True
    consensus = None
    dimensions = DIMENSIONS
    calibration = Calibration(30, 0.35, Likeness(0.75, -0.08, 0, 1 / 16, rare=0.2, tail=0.02))

    def __init__(self, name="stand-in", order=1):
        self.name = self.fingerprint = name
        self.order = order

    def signatures(self, scene, alignments):
        codes = [scene.photo.pixels[int(centre.imag), int(centre.real)] for centre, _ in alignments]
        # Thumbnails are JPEGs, so codes are read to the nearest multiple of five.
        rows = [
            signature(round(int(person) / 5), round(int(shot) / 5))[:: self.order]
            for _, person, shot in codes
        ]
        return np.array(rows, np.float32).reshape(-1, DIMENSIONS)


LIKENESS = Encoder.calibration.likeness


class Faint(Encoder):
    """Shots from 10 on are just too unlike their person's first four to be named."""

    def signatures(self, scene, alignments):
        _, person, shot = (round(int(code) / 5) for code in scene.photo.pixels[60, 50])
        if shot < 10:
            return super().signatures(scene, alignments)
        known = [signature(person, at) for at in range(4)]
        apart = np.linalg.qr(np.transpose([*known, signature(50, shot, 0)]))[0][:, -1]
        return unit(0.25 * known[0] + 0.97 * apart)[None].astype(np.float32)


def scan_in_small_batches(path, photos, saved):
    """For a process of its own. `saved` counts the photos that the scan has reported."""
    perception.load_finder = lambda *_: Finder()
    intake.BATCH = 3
    with fusiform.Memory(path, encoder=Encoder()) as memory:
        for _ in memory.scan_each(photos):
            saved.value += 1
