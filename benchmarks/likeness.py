"""How much fitted heads look like the people in the photos.

    python -m benchmarks.likeness [--development] [--face-model ict] [--people N]

SFace and dlib's 68 landmarks are the judges, and the fit uses neither. It needs dlib, and Debian's
libdlib-data.
"""

import argparse
from typing import NamedTuple

import dlib
import numpy as np
from PIL import Image

import fusiform
from fusiform.face3d.mesh import distance_after_alignment
from fusiform.parallel import ordered_map
from training.sources import DEVELOPMENT_FOLDS, TEST_FOLDS, lfw_people

LANDMARK_MODEL = "/usr/share/dlib/shape_predictor_68_face_landmarks.dat"
DETECTOR = dlib.get_frontal_face_detector()
TURNED = 25
PEER_THRESHOLD = 0.363
"""The cosine over which SFace's publisher says "same"."""


class Judged(NamedTuple):
    yaw: float
    landmark_error: float
    """NaN if dlib does not find the face."""
    shape: np.ndarray
    untextured: np.ndarray
    textured: np.ndarray
    photo: np.ndarray
    """The last three are SFace's signatures, or zero if no face is found."""


def signature(picture):
    faces = fusiform.encode([picture], encoder="sface", main_face=True).signatures
    return faces[0] if len(faces) else np.zeros(128)


def landmark_error(pixels, fit, predictor):
    """Of the 51 inner landmarks, as a share of the distance between the outer eye corners."""
    own = fit.landmarks @ [1, 1j] - (0.5 + 0.5j)
    middle = dlib.point(round(own[30].real), round(own[30].imag))
    for box in DETECTOR(pixels):
        if box.contains(middle):
            theirs = np.array([complex(at.x, at.y) for at in predictor(pixels, box).parts()])
            return abs(own - theirs)[17:].mean() / abs(theirs[45] - theirs[36])
    return np.nan


def redrawn(pixels, face_model):
    """The fit, its untextured head from the front, and its textured head turned."""
    fit = fusiform.fit(pixels, face_model=face_model, texture=True)
    untextured = fusiform.Head(fit.model, fit.latents, fit.expression)
    return fit, untextured.draw(), fit.head.draw(yaw=TURNED)


def judge(photo, face_model, predictor):
    pixels = np.asarray(Image.open(photo))
    fit, *pictures = redrawn(pixels, face_model)
    shape = fit.model.mesh(fit.latents).vertices[fit.model.facial]
    error = landmark_error(pixels, fit, predictor)
    return Judged(fit.view.pose.yaw, error, shape, *map(signature, [*pictures, pixels]))


def most_turned(photos, count):
    """Few of LFW's faces are turned, so those are sought out by how far the nose is off centre."""
    marks = fusiform.encode(photos, main_face=True)
    left, right, nose = (marks.landmarks[:, :3] @ [1, 1j]).T
    offsets = abs(((nose - left) / (right - left)).real - 0.5)
    return [photos[marks.indices[row]] for row in np.argsort(-offsets)[:count]]


def report(first, second, turned):
    errors, yaws = np.array([(one.landmark_error, one.yaw) for one in [*first, *second, *turned]]).T
    usual, far = errors[: 2 * len(first)], errors[abs(yaws) > TURNED]
    for label, own in ("all", usual), (f"turned over {TURNED} degrees", far):
        own = own[np.isfinite(own)]
        print(f"Landmarks, {label} ({len(own)}): {own.mean():.2%}, median {np.median(own):.2%}")
    heads, others, same = [*first, *second], [*second, *first], np.tile(np.arange(len(first)), 2)
    for label, galleries in ("another photo", (second, first)), ("its photo", (first, second)):
        picks = [
            np.argmax([photo.photo @ head.untextured for photo in gallery])
            for half, gallery in zip((first, second), galleries, strict=True)
            for head in half
        ]
        print(f"Untextured, picked among {len(first)} by {label}: {np.mean(picks == same):.1%}")
    cosines = [head.textured @ other.photo for head, other in zip(heads, others, strict=True)]
    print(f"Textured and turned, the same: {np.mean(np.greater(cosines, PEER_THRESHOLD)):.1%}")
    within, between = (
        np.mean(
            [
                distance_after_alignment(a.shape, b.shape)
                for a, b in zip(first, [*second[shift:], *second[:shift]], strict=True)
            ]
        )
        for shift in (0, 1)
    )
    print(f"Shape: {within:.2f} mm within a person, {between:.2f} between: {within / between:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true", help="use people outside the test")
    parser.add_argument("--face-model", default="builtin")
    parser.add_argument("--people", type=int, default=100)
    given = parser.parse_args()
    everyone = list(lfw_people(DEVELOPMENT_FOLDS if given.development else TEST_FOLDS).values())
    people = [own for own in everyone if len(own) > 1][: given.people]
    singles = [own[0] for own in everyone if len(own) == 1]
    predictor = dlib.shape_predictor(LANDMARK_MODEL)
    sets = *zip(*(own[:2] for own in people), strict=True), most_turned(singles, len(people) // 2)
    report(
        *(
            list(ordered_map(lambda photo: judge(photo, given.face_model, predictor), photos))
            for photos in sets
        )
    )


if __name__ == "__main__":
    main()
