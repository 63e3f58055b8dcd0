import os

import numpy as np
import pytest
from people import PORTRAIT, blank, photo_of, save

import fusiform


@pytest.fixture
def collection(tmp_path):
    folder = tmp_path / "album"
    save(np.hstack([photo_of(1), photo_of(2)]), folder / "a [red]two.png")
    (folder / "b.jpg").write_text("junk")
    save(blank(), folder / "c.png")
    save(photo_of(3), folder / os.fsdecode(b"d\xff\x1b.png"))
    return folder


def test_find_reports_every_photo_and_fails_for_the_broken_one(run, collection):
    result = run("find", collection, "--json")
    assert result.status == 1
    assert [len(record.get("faces", [])) for record in result.records] == [2, 0, 0, 1]
    assert result.records[1] == {"photo": str(collection / "b.jpg"), "error": "not an image"}
    assert set(result.records[0]["faces"][0]) == {"box", "score", "landmarks", "quality"}


def test_names_are_printed_as_text(run, collection):
    result = run("find", collection)
    assert "a [red]two.png: 2 faces" in result.out
    assert f"No face in {collection / 'c.png'}" in result.out
    assert "\x1b" not in result.out
    assert "b.jpg: not an image" in result.err


def test_drawn_copies_overwrite_neither_photos_nor_each_other(run, tmp_path):
    for name in ("x/a.png", "x/a.faces.jpg", "x/y/a.png"):
        save(photo_of(1), tmp_path / name)
    original = (tmp_path / "x/a.faces.jpg").read_bytes()
    assert run("find", "x", "--draw", "x").status == 0
    assert (tmp_path / "x/a.faces.jpg").read_bytes() == original
    assert len(list(tmp_path.glob("x/*.faces.jpg"))) == 4


def test_verify(run, collection):
    same = run("verify", PORTRAIT, PORTRAIT, "--json")
    assert (same.status, same.records[0]["verdict"]) == (0, "same")
    assert set(same.records[0]) == {"verdict", "probability"}
    faceless = run("verify", PORTRAIT, collection / "c.png")
    assert (faceless.status, faceless.out) == (1, "")
    assert f"No face in {collection / 'c.png'}" in faceless.err


@pytest.mark.parametrize(("flags", "rows"), [([], 3), (["--main-face"], 2)])
def test_encode_saves_what_python_returns(run, collection, tmp_path, flags, rows):
    (tmp_path / "out.npz").write_text("an earlier result")
    assert run("encode", collection, "--out", "out.npz", *flags).status == 1
    expected = fusiform.encode(collection, main_face=bool(flags))
    with np.load(tmp_path / "out.npz") as saved:
        assert len(saved["photos"]) == rows
        for name in ("photos", "boxes", "signatures"):
            np.testing.assert_array_equal(saved[name], getattr(expected, name), strict=True)


def test_a_result_never_replaces_a_photo(run, collection):
    before = (collection / "c.png").read_bytes()
    result = run("encode", "--out", collection / "c.png", PORTRAIT)
    assert (result.status, (collection / "c.png").read_bytes()) == (1, before)
    assert "is a photo" in result.err


def test_encoding_no_faces_saves_empty_arrays(run, collection, tmp_path):
    assert run("encode", collection / "c.png", "--out", "new/out.npz").status == 0
    assert np.load(tmp_path / "new/out.npz")["signatures"].shape == (0, 128)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["verify", PORTRAIT], 2, "Missing argument"),
        (["find", PORTRAIT, "--min-face", "3"], 2, "--min-face"),
        (["find", PORTRAIT, "--encoder", "nothing"], 1, "no encoder 'nothing'"),
        (["find", "."], 1, "no photos in ."),
        (["encode", PORTRAIT, "--out", "."], 1, "is a folder"),
        (["train", "nowhere", "--out", "model"], 1, "nowhere: No such file"),
    ],
)
def test_mistakes_get_a_plain_message(run, arguments, status, message):
    result = run(*arguments)
    assert result.status == status
    assert message in result.err


def test_saved_signatures_say_which_encoder_made_them(run, tmp_path):
    photo = save(photo_of(1), tmp_path / "a.png")
    assert run("encode", photo, "--out", "a.npz", "--encoder", "hierarchy").status == 0
    saved, encoding = np.load(tmp_path / "a.npz"), fusiform.encode(photo, encoder="hierarchy")
    expected = "hierarchy", fusiform.load_encoder("hierarchy").fingerprint
    assert (str(saved["encoder"]), str(saved["fingerprint"])) == expected
    assert (encoding.encoder, encoding.fingerprint) == expected
