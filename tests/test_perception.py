import io

import numpy as np
import pytest
from people import FACE_CENTRE, PORTRAIT, blank, centre, photo_of, portrait, save
from PIL import Image

import fusiform
from fusiform.hierarchy.consensus import vote

each_finder = pytest.mark.parametrize("finder", ["builtin", "consensus"])


def scene(size, *placements):
    """A picture with the portrait's face at each (x, y, scale, degrees)."""
    picture = Image.new("RGB", size, "#556")
    for x, y, scale, degrees in placements:
        head = Image.fromarray(portrait()).crop((115, 65, 415, 365)).convert("RGBA")
        side = round(300 * scale)
        head = head.rotate(degrees, Image.BICUBIC).resize((side, side), Image.LANCZOS)
        picture.paste(head, (x - side // 2, y - side // 2), head)
    return picture


@each_finder
def test_every_kind_of_source_gives_the_same_face(finder):
    with open(PORTRAIT, "rb") as file:
        content = file.read()
    for source in (PORTRAIT, content, Image.open(io.BytesIO(content)), portrait()):
        (face,) = fusiform.find_faces(source, finder=finder)
        assert centre(face) == pytest.approx(FACE_CENTRE, abs=12)
        assert 150 < face.box[2] < 220


@each_finder
def test_a_group_gives_one_face_each_with_the_large_central_one_first(finder):
    places = [(500, 300, 1.0, 0), (150, 150, 0.6, 25), (850, 480, 0.3, -20)]
    faces = fusiform.find_faces(scene((1000, 600), *places), finder=finder)
    assert len(faces) == 3
    for face, (x, y, _, degrees) in zip(faces, places, strict=True):
        assert centre(face) == pytest.approx((x, y), abs=12)
        assert face.tilt - faces[0].tilt == pytest.approx(-degrees, abs=5)


def test_each_face_of_a_group_is_pooled_on_its_own():
    both = fusiform.encode(np.hstack([photo_of(1), photo_of(2)]), encoder="hierarchy")
    left_first = both.signatures[np.argsort(both.boxes[:, 0])]
    alone = fusiform.encode([photo_of(1), photo_of(2)], encoder="hierarchy").signatures
    similarities = left_first @ alone.T
    assert similarities.argmax(axis=0).tolist() == similarities.argmax(axis=1).tolist() == [0, 1]
    assert similarities[0, 0] > 0.999  # The left half is searched on the same grid as when alone.


@each_finder
def test_main_face_is_the_first_that_find_lists(finder):
    picture = scene((800, 400), (200, 200, 0.7, 0), (560, 200, 0.8, 0))
    encoding = fusiform.encode(picture, main_face=True, finder=finder)
    assert encoding.boxes.tolist() == [list(fusiform.find_faces(picture, finder=finder)[0].box)]


def test_min_face_moves_the_limit_both_ways():
    picture = scene((600, 400), (150, 200, 0.17, 0), (400, 200, 0.5, 0))
    found = (
        fusiform.find_faces(picture, finder="consensus", min_face=size) for size in (24, None, 200)
    )
    counts = list(map(len, found))
    assert counts == [2, 1, 0]


def test_a_50_megapixel_photo_gives_boxes_in_its_own_pixels(tmp_path):
    scene((8660, 5774), (7000, 5000, 1.3, 0)).save(tmp_path / "large.jpg")
    (face,) = fusiform.find_faces(tmp_path / "large.jpg")
    assert centre(face) == pytest.approx((7000, 5000), abs=20)
    assert fusiform.verify(tmp_path / "large.jpg", PORTRAIT).verdict == "same"


def test_no_face_is_lost_or_doubled_between_bands(monkeypatch):
    monkeypatch.setattr(vote, "BAND_PIXELS", 1)
    places = [(60 + 100 * index, 200 + 13 * index, 0.3, 0) for index in range(10)]
    assert len(fusiform.find_faces(scene((1050, 700), *places), finder="consensus")) == 10


@pytest.mark.parametrize("crop", [np.s_[155:330, 180:350], np.s_[:, 195:]])
@each_finder
def test_a_face_cut_off_by_the_frame_is_found_and_recognised(crop, finder):
    cut = portrait()[crop]
    x, y, width, height = fusiform.find_faces(cut, finder=finder)[0].box
    assert 0 <= x < x + width <= cut.shape[1]
    assert 0 <= y < y + height <= cut.shape[0]
    assert fusiform.verify(cut, PORTRAIT, finder=finder).verdict == "same"


@pytest.mark.parametrize("picture", [blank(), blank()[:1, :1], blank()[:3], portrait()[400:]])
@each_finder
def test_no_face_is_never_a_verdict(picture, tmp_path, finder):
    path = save(picture, tmp_path / "empty.png")
    assert not fusiform.find_faces(path, finder=finder)
    with pytest.raises(fusiform.NoFaceError, match=r"^No face in .*empty.png$"):
        fusiform.verify(PORTRAIT, path, finder=finder)


def test_verify_is_symmetric_and_ranks_the_right_person_first():
    results = [fusiform.verify(photo_of(1), photo_of(person, 1)) for person in range(1, 9)]
    assert results[0].verdict == "same"
    assert results[0].similarity > max(other.similarity for other in results[1:])
    assert fusiform.verify(photo_of(2, 1), photo_of(1)).probability == results[1].probability


def test_encode_goes_on_past_bad_photos_and_does_not_depend_on_threads():
    photos = [photo_of(1), b"junk", blank(), photo_of(2)]
    one, several = (fusiform.encode(photos, jobs=jobs) for jobs in (1, 4))
    assert [error.reason for error in one.errors] == ["not an image"]
    assert (one.signatures.shape, one.signatures.dtype) == ((2, 128), np.float32)
    np.testing.assert_allclose(np.linalg.norm(one.signatures, axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(one.signatures, several.signatures)


@each_finder
def test_a_large_photo_gives_the_same_faces_on_any_number_of_cores(finder):
    picture = scene((1900, 1200), *[(150 + 200 * at, 200 + 90 * at, 0.5, 0) for at in range(9)])
    one, several = (fusiform.encode(picture, jobs=jobs, finder=finder) for jobs in (1, 3))
    assert len(one.boxes) == 9
    np.testing.assert_array_equal(one.signatures, several.signatures)


def test_results_draw_themselves():
    results = fusiform.find_faces(PORTRAIT), fusiform.verify(PORTRAIT, PORTRAIT)
    for result in (*results, fusiform.encode(PORTRAIT), fusiform.encode([])):
        assert Image.open(io.BytesIO(result._repr_png_())).format == "PNG"


def test_layers_take_any_picture_or_a_box():
    encoder = fusiform.load_encoder("hierarchy")
    layers = encoder.layers(PORTRAIT)
    np.testing.assert_allclose(
        layers.layer3, fusiform.encode(PORTRAIT, encoder=encoder).signatures[0], atol=1e-5
    )
    assert encoder.layers(PORTRAIT, layers.box).layer3 @ layers.layer3 > 0.8
    assert encoder.layers(PORTRAIT, (50, 400, 140, 180)).layer3 @ layers.layer3 < 0.3
    for picture in (blank(), blank()[:2, :2]):
        assert np.linalg.norm(encoder.layers(picture).layer3) == pytest.approx(1, abs=1e-5)
    with pytest.raises(ValueError, match="overlap"):
        encoder.layers(PORTRAIT, (900, 0, 50, 50))
