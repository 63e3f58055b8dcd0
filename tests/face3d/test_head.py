import json

import numpy as np
import pytest
from PIL import Image

import fusiform
from fusiform.face3d.models.morphable import EXPRESSIONS, random_latents


@pytest.fixture(scope="module")
def couple(builtin):
    rng = np.random.default_rng(0)
    return [fusiform.Head(builtin, random_latents(rng)) for _ in range(2)]


def marks(head):
    return head.mesh.vertices[head.model.landmarks]


@pytest.mark.parametrize("model", ["builtin", "ict"])
def test_expressions_do_what_they_are_called(model, request):
    if model == "ict":
        request.getfixturevalue("data")
    rest = fusiform.Head(fusiform.load_face_model(model), np.zeros((2, 4, 50)))
    moves = {name: marks(rest.with_expression(**{name: 1})) - marks(rest) for name in EXPRESSIONS}
    assert moves["smile"][54, 0] > 3 and moves["smile"][54, 1] > 3 > -moves["smile"][48, 1]
    assert moves["jaw_open"][66, 1] < -8 and abs(moves["jaw_open"][27]).max() < 1
    assert moves["brows_up"][24, 1] > 2 and moves["blink"][43, 1] < -4
    assert moves["mouth_left"][57, 0] < -1 and moves["mouth_right"][57, 0] > 1


def test_a_morph_lies_between_and_a_caricature_beyond(couple, builtin):
    first, second = couple
    assert marks(first.morph(second, 0.25)) == pytest.approx(
        0.75 * marks(first) + 0.25 * marks(second), abs=1e-3
    )
    mean = builtin.mean.vertices[builtin.landmarks]
    assert marks(first.caricature(2)) - mean == pytest.approx(2 * (marks(first) - mean), abs=1e-3)
    assert first.with_expression(smile=1).caricature(0).weights["smile"] == 1


def test_a_bad_request_is_named(couple):
    head = couple[0]
    for message, ask in {
        "no expression 'grin'": lambda: head.with_expression(grin=1),
        "from 0 to 2": lambda: head.with_expression(smile=float("nan")),
        "must be numbers": lambda: head.caricature(float("inf")),
        "size of 32 to 2048": lambda: head.draw(size=10**6),
    }.items():
        with pytest.raises(ValueError, match=message):
            ask()


def test_a_saved_head_is_drawn_as_it_was_asked_for(run, tmp_path):
    run("render", "--out", "r", "--people", 2, "--views", 1)
    first, second = (fusiform.Head.load(tmp_path / "r" / f"person-00{at}") for at in (1, 2))
    asked = "--from", "r/person-001", "--morph", "r/person-002", "--out", "new", "--json"
    asked += "--yaw", -30, "--yaw", 40, "--light", -50, "--expression", "smile,jaw_open=0.5"
    for _ in range(2):
        records = run("render", *asked).records
    assert [record["yaw"] for record in records] == [-30, 40]
    wanted = first.morph(second).with_expression(smile=1, jaw_open=0.5).draw(yaw=40, azimuth=-50)
    drawn = np.asarray(Image.open(tmp_path / records[1]["photo"]), int)
    assert abs(drawn - np.asarray(wanted)).max() <= 1


def test_drawing_a_saved_head_never_replaces_a_photo(run, tmp_path):
    run("render", "--out", "r", "--people", 1, "--views", 1)
    Image.new("RGB", (40, 40), "red").save(tmp_path / "001.png")
    assert "will not be overwritten" in run("render", "--from", "r/person-001", "--out", ".").err


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ([], "is not a saved head"),
        ({"face_model": "builtin-2", "latents": [0]}, "is not a saved head"),
        ({"face_model": "builtin-2", "latents": [None] * 400}, "not numbers"),
        ({"face_model": "builtin-2", "latents": [0] * 400, "textured": True}, "texture.npy"),
        ({"face_model": "builtin-1", "latents": [0] * 400}, "fit the photo again"),
    ],
)
def test_what_is_not_a_head_is_refused(tmp_path, record, message):
    (tmp_path / "fit.json").write_text(json.dumps(record))
    with pytest.raises(fusiform.FusiformError, match=message):
        fusiform.Head.load(tmp_path)
