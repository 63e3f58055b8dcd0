"""Photos whose faces and signatures are known exactly, for testing the memory on its own.

A photo is a small real PNG. Each 100 px column holds one face, written as a person's number and a
shot's. Everything behind the finder and the encoder is the real product.
"""

from dataclasses import replace

import numpy as np
from people import save

import fusiform
from fusiform import perception
from fusiform.arrays import unit
from fusiform.encoders import interface
from fusiform.finders.interface import FaceFinder
from fusiform.geometry.detections import Detections
from fusiform.memory import intake, looks
from fusiform.memory.gallery import Gallery
from fusiform.scoring.calibration import Calibration
from fusiform.scoring.templates import Templates

DIMENSIONS = 256
MARK = 77
CALIBRATION = Calibration(slope=45, threshold=0.15, near_identical=0.94, stranger_score=0.08)
"""A lone candidate is named from a cosine of 0.25. Strangers' have a deviation of 1 / 16."""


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


def gallery_of(signatures, labels, calibration=None):
    calibration = calibration or CALIBRATION
    faces, people = calibration.faces(signatures), np.unique(labels)
    each = [looks.cluster(faces[labels == person], calibration) for person in people]
    own, owners = Templates.concatenate(each), people.repeat(list(map(len, each)))
    return Gallery(calibration.adapted(own, owners), own, owners)


def picture(*faces):
    pixels = np.zeros((120, 100 * max(len(faces), 1), 3), np.uint8)
    for column, (person, shot) in enumerate(faces):
        pixels[:, 100 * column : 100 * column + 100] = MARK, 5 * person, 5 * shot
    return pixels


def write(path, *faces):
    return save(picture(*faces), path)


class Finder(FaceFinder):
    name = "consensus"
    quality = 0.9
    needs_colour = True

    def find(self, scene, main_face):
        columns = np.flatnonzero(scene.photo.pixels[60, 50::100, 0] == MARK)[
            : 1 if main_face else None
        ]
        alignments = np.stack([100 * columns + 50 + 60j, np.full(len(columns), 60)], axis=1)
        found = Detections.estimated(alignments, 0.9 * 0.1**columns)
        return replace(found, qualities=np.full(len(columns), self.quality))


class Encoder(interface.Encoder):
    needs_colour = True
    consensus = None
    dimensions = DIMENSIONS
    calibration = CALIBRATION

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
