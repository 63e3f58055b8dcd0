import numpy as np
import pytest
from people import PORTRAIT, blank, centre, photo_of, write_folders
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import fusiform
from fusiform.errors import DataError
from fusiform.hierarchy.training.finder import FinderTrainer

STRANGERS = range(50, 58)


def shots(people, numbers):
    pairs = [(person, shot) for person in people for shot in numbers]
    return [photo_of(*pair) for pair in pairs], [person for person, _ in pairs]


def matched(first, second):
    return np.mean((first @ second.T).argmax(axis=1) == np.arange(len(first)))


def test_training_finds_the_faces_without_boxes(own_model):
    for photo in shots(STRANGERS, [0])[0]:
        own, bundled = (fusiform.find_faces(photo, encoder=e)[0] for e in (own_model, "hierarchy"))
        assert centre(own) == pytest.approx(centre(bundled), abs=15)
    assert not fusiform.find_faces(blank(), encoder=own_model)


def test_a_trained_model_tells_new_people_apart(own_model):
    first, second = (
        fusiform.encode(shots(STRANGERS, [shot])[0], encoder=own_model, main_face=True)
        for shot in (0, 1)
    )
    assert matched(first.signatures, second.signatures) == 1
    assert fusiform.verify(photo_of(50), photo_of(50, 1), encoder=own_model).probability > 0.5
    assert fusiform.verify(photo_of(50), photo_of(51, 1), encoder=own_model).probability < 0.5


def test_a_model_holds_no_names(own_model):
    with open(own_model, "rb") as file:
        assert b"Person_" not in file.read()


def test_too_few_people_fail_at_once_and_keep_the_earlier_model(tmp_path):
    (tmp_path / "model").write_text("earlier")
    with pytest.raises(DataError, match="at least 4 people"):
        fusiform.train(write_folders(tmp_path / "few", range(3), 2), tmp_path / "model")
    assert (tmp_path / "model").read_text() == "earlier"


@pytest.fixture
def trained_finder(own_model, monkeypatch):
    """The finder takes most of the time and depends on no setting, so these tests share one."""
    finder = fusiform.load_encoder(own_model).model.lower.finder
    monkeypatch.setattr(FinderTrainer, "train", lambda *_: finder)


@pytest.mark.usefixtures("trained_finder")
@pytest.mark.parametrize(
    "settings",
    [
        fusiform.Settings.paper(scales=5, hash_bits=12),
        fusiform.Settings.aligned(),
        fusiform.Settings.aligned(decision="svm"),
        fusiform.Settings.aligned(identities="learned", features=("hog",)),
    ],
)
def test_the_papers_model_trains_saves_and_recognises(settings, tmp_path):
    photos, people = shots(range(24), range(3))
    hierarchy = fusiform.Hierarchy(settings)
    hierarchy.fit([*photos, b"junk"], [*people, 0])
    assert [error.reason for error in hierarchy.skipped_] == ["not an image"]
    first, second = (hierarchy.transform(shots(STRANGERS, [shot])[0]) for shot in (0, 1))
    assert matched(first, second) >= 0.5  # Chance is one in eight.
    hierarchy.save(tmp_path / "model")
    saved, live = (
        fusiform.verify(photo_of(50), photo_of(50, 1), encoder=encoder)
        for encoder in (tmp_path / "model", hierarchy.encoder_)
    )
    assert saved.probability == pytest.approx(live.probability, abs=1e-4)


@pytest.mark.usefixtures("trained_finder")
def test_the_transformer_works_in_a_scikit_learn_pipeline():
    pipeline = clone(make_pipeline(fusiform.Hierarchy(), KNeighborsClassifier(1)))
    pipeline.set_params(hierarchy__settings__seed=3).fit(*shots(range(6), range(3)))
    assert pipeline[0].settings.seed == 3
    assert pipeline.score(*shots(range(6), [7])) == 1
    rows = pipeline[0].transform([blank(), PORTRAIT], boxes=[None, (10, 10, 80, 100)])
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-5)
