"""Video: a scan's speed beside the peer's, what it finds, and what pooling gains.

    PYTHONPATH=. python benchmarks/video.py [speed] [pooling]

Clips are composed from LFW's folds 8 to 10. Run nothing else while `speed` runs.
"""

import sys
import tempfile
from pathlib import Path

import av
import cv2
import numpy as np
import peer
from common import data_folder
from speed import FUSIFORM, run

import fusiform
from fusiform.io.resolution import FINE
from training.sources import TEST_FOLDS, lfw_people

FPS, SIZE = 30, (1920, 1080)
PEOPLE = [own for own in lfw_people(TEST_FOLDS).values() if len(own) > 1]


def picture(path):
    return cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)


def write_minute(path, rng):
    """A panning scene with grain, crossed by two people at a time. Returns when each shows."""
    scene = picture(sorted((data_folder() / "scenes").glob("*.jpg"))[0])
    scene = cv2.resize(scene, (SIZE[0] + 600, SIZE[1]))
    scene = cv2.add(scene, rng.integers(0, 12, (*scene.shape[:2], 1), np.uint8).repeat(3, 2))
    visits = []
    for lane in range(2):
        start = lane / 2
        while (end := start + rng.uniform(1, 5)) < 60:
            side = rng.integers(150, 500)
            face = cv2.resize(picture(PEOPLE[len(visits)][0]), (side, side))
            visits.append((start, end, lane, face))
            start = end + rng.choice([0, 0.7])
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", FPS, {"preset": "veryfast", "b": "8M"})
        stream.cctx.width, stream.cctx.height = SIZE
        for index in range(60 * FPS):
            frame, now = scene[:, index // 3 :][:, : SIZE[0]].copy(), index / FPS
            for start, end, lane, face in visits:
                if start <= now < end:
                    left = round(200 + 200 * (now - start))
                    frame[540 * lane :, left:][: len(face), : len(face)] = face
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
    return visits


def speed(scratch):
    clip = scratch / "minute.mp4"
    visits = write_minute(clip, np.random.default_rng(0))
    faces = fusiform.find_faces(clip)
    known = fusiform.encode([own[0] for own in PEOPLE[: len(visits)]], main_face=True).signatures
    cosines = known @ np.array([face.signature for face in faces]).T
    spans = np.array([(face.start, face.end) for face in faces])[cosines.argmax(axis=1)]
    is_found = (cosines.max(axis=1) > 0.7) & (abs(spans - [v[:2] for v in visits]) < 0.5).all(
        axis=1
    )
    print(f"{is_found.sum()} of {len(visits)} appearances found whole, among {len(faces)} faces")
    peer.prepare(data_folder() / "models", scratch)
    theirs = sys.executable, peer.__file__, scratch, scratch / "out.npz"
    baseline, peak = run(*theirs, f"--min-face={FINE.min_face(*SIZE)}", clip)
    print(f"peer {baseline:5.1f} s {peak:4.0f} MB")
    seconds, peak = run(FUSIFORM, "scan", clip, "--memory", scratch / "memory.db")
    print(f"scan {seconds:5.1f} s {peak:4.0f} MB {baseline / seconds:.1f}x")


def degraded(photo, rng):
    """Three seconds of a small, drifting face, with changing blur, grain and compression."""
    for index in range(12):
        warp = cv2.getRotationMatrix2D((125, 125), rng.normal(0, 5), 0.3)
        warp[:, 2] += (index - 70, -65)
        frame = cv2.warpAffine(
            cv2.GaussianBlur(photo, (0, 0), rng.uniform(1.5, 3)), warp, (128, 120)
        )
        noisy = (frame + rng.normal(0, 7, frame.shape)).clip(0, 255).astype(np.uint8)
        yield cv2.imdecode(cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 35])[1], 1)


def pooling(_):
    """Who is nearest among one portrait of everyone, by the pooled signature or the best view's."""
    people, rng, right = PEOPLE[:200], np.random.default_rng(0), []
    gallery = fusiform.encode([own[0] for own in people], main_face=True)
    for person, own in enumerate(people):
        frames = list(degraded(picture(own[1]), rng))
        faces = list(fusiform.track(frames, fps=4))
        if not faces:
            right.append((False, False))
            continue
        face = max(faces, key=lambda face: (face.end - face.start) * face.box[2])
        best = fusiform.encode(frames[round(4 * face.time)], boxes=[face.box]).signatures[0]
        nearest = gallery.indices[(gallery.signatures @ np.c_[face.signature, best]).argmax(axis=0)]
        right.append(nearest == person)
    pooled, single = 100 * np.mean(right, axis=0)
    print(
        f"Of {len(people)} people: {pooled:.1f}% named by pooling, {single:.1f}% by the best view"
    )


if __name__ == "__main__":
    for job in sys.argv[1:] or ["speed", "pooling"]:
        with tempfile.TemporaryDirectory() as folder:
            globals()[job](Path(folder))
