import io
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from people import PORTRAIT, blank, centre, photo_of, portrait
from PIL import Image, ImageDraw, ImageFilter

import fusiform
from fusiform.finders.builtin import finder, proposer
from fusiform.numerics.dead_leaves import dead_leaves
from fusiform.parallel import on_cores

find = partial(fusiform.find_faces, finder="builtin")
LANDMARKS = np.array([(221, 192), (306, 190), (266, 236), (231, 274), (303, 273)])
"""Of the portrait, to within a few pixels. Model-labelled."""
WIDTH = 185


def scaled(width):
    picture = Image.fromarray(portrait())
    return picture.resize([round(side * width / WIDTH) for side in picture.size], Image.LANCZOS)


def jpeg(picture):
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=95)
    return file.getvalue()


@given(degrees=st.floats(-180, 180), width=st.integers(30, 200))
def test_a_face_is_found_at_any_tilt_and_size_with_its_landmarks(degrees, width):
    warp = cv2.getRotationMatrix2D((265, 230), -degrees, 1) * width / WIDTH
    warp[:, 2] += np.array([170, 150]) - warp @ (265, 230, 1)
    blurred = cv2.GaussianBlur(portrait(), (0, 0), 0.4 * WIDTH / width)
    (face,) = find(cv2.warpAffine(blurred, warp, (340, 300)), encoder="hierarchy")
    errors = np.subtract(face.landmarks, LANDMARKS @ warp[:, :2].T + warp[:, 2])
    assert np.linalg.norm(errors, axis=1).mean() < 0.07 * width
    assert abs((face.tilt - degrees + 180) % 360 - 180) < 10


def test_a_sideways_face_has_a_sideways_box():
    (upright,), (sideways,) = find(portrait()), find(np.rot90(portrait()))
    assert upright.box[3] > 1.2 * upright.box[2]
    assert sideways.box[2] > 1.2 * sideways.box[3]


def test_a_close_up_that_the_photo_cuts_on_every_side_is_found():
    assert len(find(portrait()[160:310, 190:340])) == 1


def test_every_face_of_a_class_photo_is_found():
    sheet = Image.new("RGB", (4000, 3000), (120, 130, 120))
    corners = [(200 + 300 * column, 700 + 300 * row) for row in range(5) for column in range(12)]
    for person, corner in enumerate(corners):
        sheet.paste(Image.fromarray(photo_of(person)).resize((180, 180)), corner)
    cells = {tuple((centre(face) - (200, 700)) // 300) for face in find(jpeg(sheet))}
    assert cells == {(column, row) for row in range(5) for column in range(12)}


def test_a_panoramas_length_does_not_hide_its_faces():
    panorama = Image.new("RGB", (20000, 1000), "grey")
    panorama.paste(scaled(100), (15000, 300))
    (face,) = find(jpeg(panorama))
    assert 15000 < centre(face)[0] < 15300


@pytest.mark.parametrize(
    ("size", "width", "count"),
    [((640, 480), 24, 1), ((640, 480), 13, 0), ((4000, 3000), 60, 1), ((4000, 3000), 34, 0)],
)
def test_the_narrowest_face_is_20_pixels_or_a_share_of_the_photo(size, width, count):
    picture = Image.new("RGB", size, "grey")
    picture.paste(scaled(width), (300, 200))
    assert len(find(picture)) == count
    assert len(find(picture, min_face=20)) == (width > 20)


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2), (9, 9), (11, 4000), (200, 300)])
def test_a_blank_of_any_shape_has_no_face(shape):
    assert not find(np.resize(blank(), (*shape, 3)))


def test_clutter_has_no_face():
    rng = np.random.default_rng(0)
    assert not any(find(dead_leaves(300, 400, rng)) for _ in range(5))


def test_quality_falls_as_a_face_is_blurred_or_covered():
    picture = Image.fromarray(portrait())
    covered = picture.copy()
    ImageDraw.Draw(covered).ellipse((180, 215, 350, 335), fill="lightblue")
    blurs = [picture.filter(ImageFilter.GaussianBlur(radius)) for radius in (0, 6, 10)]
    sharp, soft, blurred, masked = (find(own)[0].quality for own in (*blurs, covered))
    assert sharp > soft > blurred
    assert sharp > masked + 0.1


@given(sizes=st.tuples(st.integers(6, 400), st.integers(6, 400)))
def test_no_scale_overlaps_another_in_the_mosaic(sizes):
    tiles = proposer.octaves(np.full((*sizes, 3), 255, np.uint8), proposer.SHORTEST_SIDE)
    mosaic, corners = proposer._mosaic(tiles)
    assert cv2.connectedComponents(mosaic[..., 0])[0] == len(tiles) + 1
    for tile, corner in zip(tiles, corners, strict=True):
        top, left = corner[::-1]
        assert mosaic[top : top + len(tile), left : left + tile.shape[1]].min() == 255


@pytest.mark.parametrize("height", [512, 777, 1003])
def test_sharing_a_photo_between_cores_changes_no_answer(height):
    pixels = np.random.default_rng(0).integers(0, 256, (height, 90, 3), np.uint8)
    network = finder.networks()["proposer"]
    with on_cores(3):
        assert np.array_equal(proposer._answers(network, pixels), network(pixels))


def test_a_small_face_is_encoded_from_more_pixels_than_the_search_decoded():
    picture = Image.new("RGB", (4000, 3000), "grey")
    picture.paste(scaled(64), (1000, 1000))
    photo = jpeg(picture)
    decoded = np.asarray(Image.open(io.BytesIO(photo)))
    halved = np.asarray(Image.open(io.BytesIO(photo)).reduce(2))
    encode = partial(fusiform.encode, finder="builtin")
    ours, whole, coarse = (encode([own]).signatures[0] for own in (photo, decoded, halved))
    assert 1 - ours @ whole < (1 - coarse @ whole) / 2


@pytest.mark.parametrize("main_face", [False, True])
def test_photos_that_are_worked_on_together_give_what_each_gives_alone(main_face):
    pair = np.hstack([photo_of(0), np.rot90(photo_of(1))])
    photos = [
        photo_of(2),
        blank(),
        pair,
        b"broken",
        np.zeros((3, 3), np.uint8),
        portrait()[::3, ::3],
    ]
    together = fusiform.encode(5 * photos, main_face=main_face, jobs=1)
    alone = [fusiform.encode([photo], main_face=main_face) for photo in photos]
    assert [len(own.boxes) for own in alone] == [1, 0, 2 - main_face, 0, 0, 1]
    assert together.boxes.tolist() == [box for own in 5 * alone for box in own.boxes.tolist()]
    expected = np.concatenate([own.signatures for own in 5 * alone])
    assert np.vecdot(together.signatures, expected).min() > 0.9999
    assert len(together.errors) == 5


def test_the_bundled_file_is_small():
    assert finder.WEIGHTS.stat().st_size < 2_000_000


def test_find_prints_landmarks_and_quality(run):
    (face,) = run("find", PORTRAIT, "--finder", "builtin", "--json").records[0]["faces"]
    assert np.abs(face["landmarks"] - LANDMARKS).max() < 14
    assert 0.5 < face["quality"] <= 1


def test_a_memory_keeps_landmarks_and_quality(tmp_path):
    (found,) = find(PORTRAIT)
    with fusiform.Memory(tmp_path / "m.db", finder="builtin") as memory:
        (stored,) = memory.scan(PORTRAIT)[0]
    assert np.allclose(stored.landmarks, found.landmarks, atol=0.11)
    assert stored.quality == pytest.approx(found.quality)


def test_another_finder_adds_the_faces_that_were_missed_and_is_remembered(tmp_path):
    path, photo = tmp_path / "m.db", tmp_path / "two.png"
    Image.fromarray(np.hstack([photo_of(0), np.rot90(photo_of(1))])).save(photo)
    with fusiform.Memory(path, finder="consensus") as memory:
        (named,) = memory.scan(photo)[0]
        memory.name(named.id, "Ada")
    with fusiform.Memory(path, finder="builtin") as memory:
        faces = memory.scan(photo)[0]
    assert len(faces) == 2
    assert [face.person for face in faces if face.id == named.id] == ["Ada"]
    with fusiform.Memory(path) as memory:
        assert len(memory.identify(np.rot90(photo_of(2)))) == 1


def test_a_memory_remembers_min_face(tmp_path):
    path = tmp_path / "m.db"
    fusiform.Memory(path, finder="builtin", min_face=150).close()
    with fusiform.Memory(path) as memory:
        assert not memory.identify(scaled(60))
    with fusiform.Memory(path, min_face=40) as memory:
        assert memory.scan([scaled(60)])[0]
    with fusiform.Memory(path) as memory:
        assert memory.identify(scaled(50))
