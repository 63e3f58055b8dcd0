"""Guards against regressions on real data. The bundled model has seen LFW: these are no scores."""

import numpy as np
import pytest
from people import centre

import fusiform
from fusiform.experiments.evaluation.pairs import read_pairs
from fusiform.io.folders import people_in


@pytest.mark.parametrize("finder", ["builtin", "consensus"])
def test_central_faces_are_listed_first(data, finder):
    photos = sorted((data / "lfw").glob("*/*_0002.jpg"))[:300]
    seen = [fusiform.find_faces(photo, finder=finder) for photo in photos]
    assert (
        np.mean([bool(faces) and np.hypot(*centre(faces[0]) - 126) < 30 for faces in seen]) >= 0.98
    )


@pytest.mark.parametrize(("encoder", "count"), [("hierarchy", 300), ("builtin", 100)])
def test_stopping_early_gives_the_same_main_face(data, encoder, count):
    photos = sorted((data / "lfw").glob("*/*_0003.jpg"))[:count]
    seen = (fusiform.find_faces(photo, encoder=encoder) for photo in photos)
    firsts = [list(faces[0].box) for faces in seen if faces]
    assert fusiform.encode(photos, main_face=True, encoder=encoder).boxes.tolist() == firsts


@pytest.mark.parametrize("encoder", ["builtin", "hierarchy", "sface"])
def test_scenes_hold_few_false_faces(data, encoder):
    assert len(fusiform.encode(data / "scenes", encoder=encoder).boxes) <= 92 // 20


def test_sface_confirms_a_face_that_the_consensus_doubts(data):
    photo = data / "lfw" / "Tom_Daschle" / "Tom_Daschle_0021.jpg"
    assert not fusiform.find_faces(photo, finder="consensus")
    assert (
        np.hypot(*centre(fusiform.find_faces(photo, encoder="sface", finder="consensus")[0]) - 126)
        < 30
    )


def test_all_three_verdicts_occur_and_committed_ones_are_right(data):
    folds = read_pairs(data / "lfw-protocol" / "pairs.txt", people_in(data / "lfw"))
    assert [len(fold) for fold in folds] == [600] * 10
    outcomes = [
        (fusiform.verify(pair.first, pair.second).verdict, pair.same) for pair in folds[0][::6]
    ]
    assert {verdict for verdict, _ in outcomes} == {"same", "different", "unsure"}
    assert outcomes.count(("same", False)) + outcomes.count(("different", True)) <= 2
