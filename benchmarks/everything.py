"""Every feature through the shell and Python, on small and large inputs.

    python benchmarks/everything.py [photos camera_roll folders memories first_run]

The peer is YuNet + SFace, told the same smallest face, and dlib if `face_recognition` is
installed. Run nothing else meanwhile.
"""

import importlib.util
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat

import numpy as np
import peer
import pillow_heif
import scale
from common import data_folder, lfw_people
from PIL import Image
from speed import FUSIFORM, run

import fusiform
from fusiform.io.resolution import FINE

ALL = [photo for own in lfw_people().values() for photo in own]
RNG = np.random.default_rng(7)


def seconds(job, rounds=3):
    return median(repeat(job, number=1, repeat=rounds + 1)[1:])


def shell(*arguments, rounds=3):
    taken, peaks = zip(*(run(FUSIFORM, *arguments) for _ in range(rounds)), strict=True)
    return f"{median(taken):6.2f} s {max(peaks):4.0f} MB"


def composed(size, faces, scene):
    """LFW photos on a scene, with the grain of a camera so that decoding costs what it does."""
    scenes = sorted((data_folder() / "scenes").glob("*.jpg"))
    picture = Image.open(scenes[scene]).convert("RGB").resize(size, Image.Resampling.BICUBIC)
    columns = min(faces, 8)
    side = min(size[0] // columns, size[1] // -(-faces // columns), size[1] * 2 // 3)
    for index, photo in enumerate(RNG.choice(ALL, faces)):
        corner = side * (index % columns), side * (index // columns)
        picture.paste(Image.open(photo).resize((side, side), Image.Resampling.BICUBIC), corner)
    grain = RNG.integers(-4, 5, (size[1], size[0], 1), np.int8)
    return Image.fromarray((np.asarray(picture, np.int16) + grain).clip(0, 255).astype(np.uint8))


def make_photos(scratch):
    pillow_heif.register_heif_opener()
    Image.open(RNG.choice(ALL)).resize((160, 160)).save(scratch / "thumbnail.jpg")
    for name, size, faces in [
        ("12 MP, 1", (4000, 3000), 1),
        ("12 MP, 40", (4000, 3000), 40),
        ("50 MP, 1", (8160, 6120), 1),
    ]:
        picture = composed(size, faces, scene=faces)
        picture.save(scratch / f"{name}.jpg", quality=90)
        if faces == 1:
            picture.save(
                scratch / f"{name}.heic",
                quality=50,
                tile_size=512,
                enc_params={"preset": "ultrafast"},
            )


def in_turn(jobs, rounds):
    """Each job's median. They take turns, so that a busy moment slows them all."""
    times = [[seconds(job, 1) for job in jobs.values()] for _ in range(rounds)]
    return dict(zip(jobs, np.median(times, axis=0), strict=True))


def photos(scratch):
    make_photos(scratch)
    peer.prepare(data_folder() / "models", scratch)
    networks = peer.Networks(scratch)
    for path in sorted([*scratch.glob("*.jpg"), *scratch.glob("*.heic")]):
        jobs = {
            "encode": partial(fusiform.encode, path),
            "sface": partial(fusiform.encode, path, encoder="sface"),
            "peer": partial(networks.see, path, min_face=FINE.min_face(*Image.open(path).size)),
        }
        taken = in_turn(jobs, rounds=9 if path.suffix == ".jpg" else 3)
        if importlib.util.find_spec("face_recognition") and path.suffix == ".jpg":
            taken["dlib"] = seconds(partial(peer.dlib_signatures, path), 1)
        times = ", ".join(f"{name} {1000 * own:.0f} ms" for name, own in taken.items())
        found = f"{len(jobs['encode']().boxes)} faces, peer {len(jobs['peer']())}"
        fit = seconds(partial(fusiform.fit, path), 1)
        print(
            f"{path.name:15} {found}; {times}; {taken['peer'] / taken['encode']:.2f}x; "
            f"fit {fit:.2f} s; shell find {shell('find', path, rounds=1)}"
        )


def finding(scratch):
    """Finding alone, in decoded pixels, with YuNet given the smallest face at two sizes."""
    yunet, min_face = peer.Finder(data_folder() / "models"), FINE.min_face(4000, 3000)
    for faces in (1, 5, 40):
        rgb = np.asarray(composed((4000, 3000), faces, scene=faces))
        bgr = rgb[..., ::-1].copy()
        jobs = {
            "builtin": partial(fusiform.find_faces, rgb, encoder="sface"),
            "YuNet at 24 px": partial(yunet.find, bgr, min_face),
            "YuNet at 12 px": partial(yunet.find, bgr, 2 * min_face),
        }
        taken = in_turn(jobs, rounds=9)
        for name, own in taken.items():
            found, ratio = len(jobs[name]()), own / taken["builtin"]
            print(f"{faces:2} pasted, {name:15} {found:2} found {1000 * own:4.0f} ms {ratio:.1f}x")


def camera_roll(scratch):
    """Whole processes on 300 JPEGs of 12 megapixels: twenty pictures of one to five faces."""
    peer.prepare(data_folder() / "models", scratch)
    roll = [scratch / f"{index}.jpg" for index in range(300)]
    for index, path in enumerate(roll):
        if index < 20:
            composed((4000, 3000), 1 + index % 5, scene=index).save(path, quality=90)
        else:
            # Bytes after the end of a JPEG make it another photo to a scan.
            path.write_bytes(roll[index % 20].read_bytes() + bytes(index))
    out, min_face = scratch / "out.npz", FINE.min_face(4000, 3000)
    jobs = {
        "peer": [sys.executable, peer.__file__, scratch, out, f"--min-face={min_face}"],
        "encode": [FUSIFORM, "encode", "--out", out],
        "scan": [FUSIFORM, "scan", "--memory", scratch / "memory.db"],
    }
    for command in jobs.values():
        run(*command, *ALL[:4])
    taken = {name: run(*command, *roll) for name, command in jobs.items()}
    for name, (own, peak) in taken.items():
        print(
            f"{name:7} {len(roll) / own:5.1f} a second, {taken['peer'][0] / own:.2f}x, {peak:.0f} "
            "MB"
        )


def folders(scratch):
    for count in (1, 1000, 10_000):
        collection, memory = scratch / str(count), scratch / f"{count}.db"
        collection.mkdir()
        for index, photo in enumerate(RNG.choice(ALL, count, replace=False)):
            (collection / f"{index}.jpg").write_bytes(Path(photo).read_bytes())
        first, again = (shell("scan", collection, "--memory", memory, rounds=1) for _ in range(2))
        print(
            f"{count:6} photos: scan {first}; again {again}; sleep "
            f"{shell('sleep', '--memory', memory, rounds=1)}"
        )


def memories(scratch):
    photo = RNG.choice(ALL)
    for people in (1, 10_000):
        path = scratch / f"people-{people}.db"
        scale.fill(path, people // 10, people)
        where = "--memory", path
        print(f"{people * scale.PHOTOS} faces: sleep {shell('sleep', *where, rounds=1)}")
        for command in (
            ["identify", photo],
            ["people"],
            ["export", "--format", "csv"],
            ["enroll", "New", photo],
        ):
            print(f"  shell {command[0]:9} {shell(*command, *where, rounds=1)}")
        with fusiform.Memory(path) as memory:
            print(f"  Python identify {1000 * seconds(partial(memory.identify, photo)):.0f} ms")


def first_run(scratch):
    first, second = RNG.choice(ALL, 2)
    for command in (["verify", first, second], ["demo", "--out", scratch]):
        empty = tempfile.mkdtemp(dir=scratch)
        os.environ.update(NUMBA_CACHE_DIR=empty, FUSIFORM_CACHE=empty)
        print(f"{command[0]}: first {shell(*command, rounds=1)}; then {shell(*command)}")
    del os.environ["NUMBA_CACHE_DIR"], os.environ["FUSIFORM_CACHE"]


if __name__ == "__main__":
    for part in sys.argv[1:] or (
        "finding",
        "photos",
        "camera_roll",
        "folders",
        "memories",
        "first_run",
    ):
        with tempfile.TemporaryDirectory() as folder:
            globals()[part](Path(folder))
