"""How many faces the default finder finds and imagines, beside YuNet, on photos not trained on.

    PYTHONPATH=. python benchmarks/finding.py PHOTOS [--development]

PHOTOS is the folder that training/README.md describes. Settings are chosen with --development.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import peer
from common import data_folder
from PIL import Image, ImageDraw, ImageFilter

import fusiform
from fusiform.io.resolution import FINE
from training.alterations import ALTERATIONS
from training.coco import People
from training.sources import Sources, fairface_labels

LFW_FACE = (125, 128, 95)
"""The centre and width of the central face, which LFW's own framing fixes."""
GROUPS = 200
WITH_PEOPLE = set(Path(__file__).with_name("animals_with_people.txt").read_text().split())
"""Test photos of animals in which either finder found a real person's face. Model-labelled."""


class Finders:
    """Each gives a picture's faces as rows of centre x, centre y and width."""

    def __init__(self):
        self._yunet = peer.Finder(data_folder() / "models")

    def __call__(self, picture):
        pixels = np.asarray(picture.convert("RGB"))
        ours = [face.box for face in fusiform.find_faces(pixels, finder="builtin", encoder="sface")]
        min_face = FINE.min_face(*picture.size)
        theirs = self._yunet.find(pixels[..., ::-1], min_face)[:, :4]
        theirs = theirs[theirs[:, 2] >= 0.85 * min_face]
        boxes = (np.reshape(own, (-1, 4)) for own in (ours, theirs))
        return [np.column_stack([own[:, :2] + own[:, 2:] / 2, own[:, 2]]) for own in boxes]


def holds(faces, x, y, width):
    offsets, sizes = np.hypot(faces[:, 0] - x, faces[:, 1] - y), faces[:, 2] / width
    return bool(np.any((offsets < 0.35 * width) & (sizes > 0.6) & (sizes < 1.6)))


def fills(faces, left, top, side):
    """A FairFace crop has no box, and profiles lie off centre, so any large face in it counts."""
    offsets, sizes = abs(faces[:, :2] - (left + side / 2, top + side / 2)), faces[:, 2] / side
    return bool(np.any((offsets.max(axis=1) < side / 2) & (sizes > 0.4) & (sizes < 1.5)))


def report(what, hits):
    ours, theirs = np.mean(hits, axis=0)
    print(f"| {what} | {len(hits):,} | {ours:.1%} | {theirs:.1%} |", flush=True)


def laid_on_scenes(find, photos, labels, scenes, rng):
    groups = defaultdict(list)
    for photo in photos:
        picture = Image.open(rng.choice(scenes)).convert("RGB").resize((400, 300))
        side = int(rng.integers(64, 225))
        left, top = rng.integers(0, np.subtract(picture.size, side)).tolist()
        picture.paste(Image.open(photo).resize((side, side), Image.LANCZOS), (left, top))
        hits, row = [fills(faces, left, top, side) for faces in find(picture)], labels[photo.name]
        for group in ("", row["race"], "aged " + row["age"]):
            groups[group].append(hits)
    for group, hits in sorted(groups.items()):
        report(f"FairFace on scenes {group}", hits)


def compose(photos, scenes, rng):
    """Up to 12 heads, 20 to 220 px wide and tilted up to 25 degrees more, on a 1280 px scene."""
    picture = Image.open(rng.choice(scenes)).convert("RGB").resize((1280, 960), Image.BICUBIC)
    oval = Image.new("L", (250, 250))
    ImageDraw.Draw(oval).ellipse((50, 25, 200, 225), fill=255)
    oval = oval.filter(ImageFilter.GaussianBlur(4))
    placed = []
    for photo in rng.choice(photos, 12):
        width = np.exp(rng.uniform(np.log(20), np.log(220)))
        x, y = rng.uniform(width, np.subtract(picture.size, width))
        if any(np.hypot(x - u, y - v) < 0.95 * (width + other) for u, v, other in placed):
            continue
        head = Image.open(photo).convert("RGB")
        head.putalpha(oval)
        side = round(250 * width / LFW_FACE[2])
        head = head.rotate(rng.uniform(-25, 25), Image.BICUBIC).resize((side, side), Image.LANCZOS)
        picture.paste(head, (round(x - side / 2), round(y - side / 2)), head)
        placed.append((x, y, width))
    return picture, placed


def in_groups(find, photos, scenes, rng):
    hits = []
    for _ in range(GROUPS):
        picture, placed = compose(photos, scenes, rng)
        found = find(picture)
        hits += [[holds(faces, *place) for faces in found] for place in placed]
    report("Composed groups", hits)


def altered(find, photos):
    for name, alter in ALTERATIONS.items():
        found = (find(alter(Image.open(photo))) for photo in photos)
        report(f"LFW, {name}", [[holds(faces, *LFW_FACE) for faces in both] for both in found])


def in_everyday_photos(find, photos):
    """COCO's annotators marked the noses and eyes. A face outside every person's box is false."""
    hits, false = [], np.zeros(2, int)
    for photo in photos:
        picture = Image.open(photo)
        people, found = People.of(photo, *picture.size), find(picture)
        centres = [faces[:, 0] + 1j * faces[:, 1] for faces in found]
        false += [np.sum(~people.contain(own)) for own in centres]
        for nose, width in zip(*people.faces(), strict=True):
            if width >= 24:
                hits.append([bool(np.any(abs(own - nose) < 0.6 * width)) for own in centres])
    report("COCO, faces of 24 px or more", hits)
    print(f"| Faces off people in COCO | {len(photos)} photos | {false[0]} | {false[1]} |")


def imagined(find, what, photos):
    counts = np.sum([[len(faces) for faces in find(Image.open(photo))] for photo in photos], axis=0)
    print(f"| Faces in {what} | {len(photos)} photos | {counts[0]} | {counts[1]} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--development", action="store_true")
    given = parser.parse_args()
    part = "development" if given.development else "test"
    splits = Sources(given.photos).splits()
    photos = {name: getattr(split, part) for name, split in splits.items()}
    scenes = photos["ade20k"] or sorted((data_folder() / "scenes").iterdir())
    labels = fairface_labels(photos["fairface"][0].parent)

    find, rng = Finders(), np.random.default_rng(0)
    print("| What | How many | builtin | YuNet |\n|---|---|---|---|")
    laid_on_scenes(find, photos["fairface"], labels, scenes, rng)
    in_groups(find, photos["lfw"], scenes, rng)
    altered(find, rng.choice(photos["lfw"], 300, replace=False))
    in_everyday_photos(find, photos["coco"])
    imagined(find, "scenes", scenes)
    for name in ("animals", "dogs", "pets"):
        if photos[name]:
            imagined(find, name, [photo for photo in photos[name] if photo.stem not in WITH_PEOPLE])


if __name__ == "__main__":
    main()
