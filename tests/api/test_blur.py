import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from people import photo_of, portrait, save
from PIL import Image

import fusiform
from fusiform.errors import RequestError
from fusiform.geometry import arcface
from fusiform.geometry.hiding import hidden


@given(seed=st.integers(0, 999), width=st.floats(12, 150), tilt=st.floats(-3.2, 3.2))
def test_nothing_that_an_encoder_would_see_is_left(seed, width, tilt):
    rng = np.random.default_rng(seed)
    noise = rng.integers(0, 256, (160, 200, 3), np.uint8)
    face = np.array([[rng.uniform(0, 160, 2) @ [1, 1j], width * np.exp(1j * tilt)]])
    inside = arcface.crops(np.full_like(noise, 255), face) == 255
    left = arcface.crops(hidden(noise, face, face[:0]), face)
    assert left[inside].std() < 8 < arcface.crops(noise, face)[inside].std()


def test_a_copy_is_upright_and_has_no_face_and_no_metadata(run, tmp_path):
    pair = Image.fromarray(np.rot90(np.hstack([photo_of(0), photo_of(1)])))
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "Ada at home"})
    pair.save(tmp_path / "a.jpg", exif=exif, xmp=b"<x>Ada</x>", comment="Ada")
    original = (tmp_path / "a.jpg").read_bytes()
    for _ in range(2):
        (record,) = run("blur", "a.jpg", "--out", ".", "--json").records
    assert (record["copy"], len(record["hidden"])) == ("a (2).jpg", 2)
    copy = tmp_path / record["copy"]
    assert (tmp_path / "a.jpg").read_bytes() == original
    assert b"Ada" not in copy.read_bytes() and Image.open(copy).size == (500, 250)
    assert not fusiform.find_faces(copy)


def test_a_face_too_small_for_find_is_hidden(tmp_path):
    picture = Image.new("RGB", (4000, 3000), "grey")
    picture.paste(Image.fromarray(portrait()).reduce(10), (900, 700))
    assert not fusiform.find_faces(picture)
    result = fusiform.blur([picture, b"broken"], tmp_path)
    assert (len(result.copies[0].hidden), len(result.errors)) == (1, 1)


def test_only_those_excepted_show(tmp_path):
    photo = save(np.hstack([photo_of(0), photo_of(1)[:, ::-1]]), tmp_path / "a.png")
    ada = fusiform.find_faces(photo)[0]
    with fusiform.Memory(tmp_path / "m.db", finder="builtin") as memory:
        memory.enroll("Ada", photo)
        memory.enroll("Bob", photo, face=2)
        (copy,) = fusiform.blur(photo, tmp_path / "out", memory=memory, except_for=["ada"]).copies
        with pytest.raises(RequestError, match="Eve"):
            fusiform.blur(photo, tmp_path / "out", memory=memory, except_for=["Eve"])
    (left,) = fusiform.find_faces(copy.copy)
    assert np.allclose(left.box, ada.box, atol=4) and len(copy.hidden) == len(copy.shown) == 1


@pytest.mark.parametrize("encoder", ["builtin", "hierarchy", "sface"])
def test_no_hidden_face_is_matched_even_where_it_is_known_to_be(data, tmp_path, encoder):
    photos = sorted((data / "lfw").glob("A*/*_0002.jpg"))[:40]
    clear = fusiform.encode(photos, main_face=True, encoder=encoder)
    copies = [copy.copy for copy in fusiform.blur(photos, tmp_path).copies]
    left = fusiform.encode(copies, boxes=clear.boxes[:, None], encoder=encoder)
    pairs = zip(clear.signatures, left.signatures, strict=True)
    assert "same" not in {fusiform.verify(*pair, encoder=encoder).verdict for pair in pairs}
    assert np.sum((left.signatures @ clear.signatures.T).argmax(axis=1) == np.arange(40)) <= 5
