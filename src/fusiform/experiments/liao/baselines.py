"""The baselines of Liao et al.'s tables 3 and 4: a descriptor, and an SVM on pairs' differences."""

from collections.abc import Callable

import cv2
import numpy as np
from sklearn.cluster import MiniBatchKMeans

from fusiform.arrays import Floats, unit
from fusiform.experiments.evaluation.variants import VARIANTS
from fusiform.experiments.liao.hierarchies import CENTRE, faces_in, map_photos
from fusiform.experiments.reproduction.lfw import Split
from fusiform.experiments.reproduction.matching import Pairs
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.features.windows import Window
from fusiform.hierarchy.whole_templates import face_window
from fusiform.scoring.fitting import fit_difference_svm

WORDS = 200
_WHOLE_PHOTO = Window(rows=15, columns=15, pixels_per_cell=8, pixels_per_face=48)


def _sift(pyramid: Pyramid) -> Floats:
    found = cv2.SIFT.create().detectAndCompute(pyramid.octaves[0], None)[1]
    return np.zeros((1, 128), np.float32) if found is None else np.asarray(found, np.float32)


def _descriptor(split: Split, name: str) -> Callable[[Pyramid], Floats]:
    if name != "sift":
        window = face_window("hog") if name == "cropped" else _WHOLE_PHOTO
        return lambda pyramid: unit(window.template(pyramid, CENTRE))
    faces = faces_in(split.context, split.template_photos(split.context.size.few_template_faces))
    clusters = MiniBatchKMeans(WORDS, n_init=1, random_state=split.context.seed)
    words = clusters.fit(np.vstack([_sift(pyramid) for pyramid, _ in faces])).cluster_centers_

    def bag(pyramid: Pyramid) -> Floats:
        nearest = (2 * _sift(pyramid) @ words.T - np.vecdot(words, words)).argmax(axis=1)
        return unit(np.sqrt(np.bincount(nearest, minlength=WORDS), dtype=np.float32))

    return bag


def scores(split: Split, name: str, variant: str) -> Floats:
    """Return a baseline's score for each test pair in a `variant`. It learns from other folds.

    Its `name` is "sift", or for HOG, "cropped" to the face or the "whole" photo.
    """

    def compute() -> Floats:
        respond, examples = (
            _descriptor(split, name),
            Pairs.of(split.other_folds, split.context.size.few_pairs),
        )
        training, tested = (
            pairs.sides(map_photos(split.context, pairs.photos, respond, VARIANTS[variant]))
            for pairs in (examples, split.pairs)
        )
        first, second = (side.reshape(examples.same.size, -1) for side in training)
        return fit_difference_svm(first, second, examples.same.ravel())(*tested)

    return split.context.cached_array(f"{split.name}-{name}-{variant}", compute)
