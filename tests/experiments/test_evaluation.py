import numpy as np
import pytest
from people import photo_of

import fusiform
from fusiform.errors import DataError
from fusiform.experiments.evaluation import folds, protocol
from fusiform.experiments.evaluation.pairs import Pair, read_pairs
from fusiform.experiments.evaluation.variants import generator_for, jittered
from fusiform.hierarchy.training.finder import FinderTrainer
from fusiform.hierarchy.training.trainer import Trainer

PEOPLE = {"Zoë_B": ["z/a_0001.jpg", "z/a_0003.jpg"], "Ada": ["a/x.jpg", "a/y.jpg"]}
CLEAN = "1\t1\nZoë_B\t1\t3\nAda\t2\tZoë_B\t1\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n\r\n",
        CLEAN.replace("\t", "   "),
        CLEAN.replace("1\n", "1.0\n"),
        CLEAN.upper().replace("Ë", "E\u0308"),
        '1;1;;\n"Zoë_B";1;3;\n;;;\nAda;2;Zoë_B;1',
        "# made by hand\nZoë_B, 0001, 0003\nAda, 2, Zoë_B, 1",
    ],
)
def test_pair_lists_as_people_save_them(text, tmp_path):
    (tmp_path / "pairs").write_bytes(text.encode())
    assert read_pairs(tmp_path / "pairs", PEOPLE) == [
        [Pair("z/a_0001.jpg", "z/a_0003.jpg", True), Pair("a/y.jpg", "z/a_0001.jpg", False)]
    ]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "no pairs"),
        (b"Ada 1 2\nAda 1", "line 2: expected"),
        (b"Bob 1 2", "line 1: there is no folder of photos for 'Bob'"),
        (b"Ada 1 3", "no photo number 3"),
        (b"10 300\nAda 1 2", "promises 6000 pairs, but 1 follow"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_bad_pair_lists_name_the_fault(content, reason, tmp_path):
    (tmp_path / "pairs").write_bytes(content)
    with pytest.raises(DataError, match=reason):
        read_pairs(tmp_path / "pairs", PEOPLE)


def test_jitter_depends_on_the_seed_and_the_photos_name_alone():
    first, moved, reseeded = (
        jittered(photo_of(0), generator_for(path, seed))
        for path, seed in [("/a/Ada/1.jpg", 0), ("/b/Ada/1.jpg", 0), ("/a/Ada/1.jpg", 1)]
    )
    assert (first == moved).all()
    assert (first != reseeded).any()


def test_a_missed_face_is_an_error_whatever_the_pair():
    fold = [Pair("", "", same) for same in (True, False, True, False)]
    judged = np.array([[0.999, 0.5], [np.nan, np.nan], [0.6, 0.2], [0.997, 0.4]])
    score = protocol.summarise("original", [fold], [judged])
    assert (score.accuracy, score.best_accuracy, score.missed) == (0.5, 0.5, 0.25)
    assert (score.committed, score.right_when_committed, score.stranger_cosine) == (0.5, 0.5, 0.4)


@pytest.mark.parametrize("shared_photos", [1, 1000])
def test_no_stage_learns_from_a_folds_people(
    shared_photos, people_folder, own_model, tmp_path, monkeypatch
):
    lines = ["2 2"]
    for a, b in [("Person_00", "Person_01"), ("Person_02", "Person_03")]:
        lines += [f"{a} 1 2", f"{b} 1 2", f"{a} 1 {b} 1", f"{a} 2 {b} 2"]
    (tmp_path / "pairs.txt").write_text("\n".join(lines))
    finder = fusiform.load_encoder(own_model).model.lower.finder
    lower_layers, upper_layers, taught, by_fold = Trainer.lower_layers, Trainer.upper_layers, [], []

    def watch_lower(self, photos, people):
        taught[:] = people
        return lower_layers(self, photos, people)

    def watch_upper(self, lower, examples):
        by_fold.append({*taught, *examples.people})
        return upper_layers(self, lower, examples)

    monkeypatch.setattr(FinderTrainer, "train", lambda *_: finder)
    monkeypatch.setattr(Trainer, "lower_layers", watch_lower)
    monkeypatch.setattr(Trainer, "upper_layers", watch_upper)
    monkeypatch.setattr(folds, "SHARED_PHOTOS", shared_photos)
    result = fusiform.evaluate(
        people_folder, tmp_path / "pairs.txt", encoder="hierarchy", variants=["jittered"]
    )
    assert [set(range(16)) - people for people in by_fold] == [{0, 1}, {2, 3}]
    assert [score.variant for score in result.scores] == ["original", "jittered"]
    assert result.accuracy == 1


def test_best_accuracy_sees_what_a_shifted_score_still_tells():
    fold = [Pair("", "", same) for same in (True, False, True, False)]
    score = protocol.summarise("masked", [fold], [np.array([[0.9, 0], [0.8, 0]] * 2)])
    assert (score.accuracy, score.best_accuracy) == (0.5, 1)


def test_a_networks_calibration_never_sees_a_folds_people(people_folder, tmp_path, monkeypatch):
    lines = ["2 1", "Person_00 1 2", "Person_00 1 Person_01 1"]
    lines += ["Person_02 1 2", "Person_02 1 Person_03 1"]
    (tmp_path / "pairs.txt").write_text("\n".join(lines))
    fit_calibration, by_fold = folds.fit_calibration, []

    def watch(groups, rng):
        by_fold.append(set(groups[0].people.tolist()))
        return fit_calibration(groups, rng)

    monkeypatch.setattr(folds, "fit_calibration", watch)
    fusiform.evaluate(people_folder, tmp_path / "pairs.txt", encoder="builtin")
    assert [set(range(16)) - people for people in by_fold] == [{0, 1}, {2, 3}]
