import numpy as np
import pytest
from people import blank, photo_of, save

import fusiform

PAIR = np.hstack([photo_of(0), np.rot90(photo_of(1))])


def test_rows_are_traced_to_their_input_in_python_and_in_the_file(run, tmp_path):
    paths = [
        save(own, tmp_path / f"{at}.png") for at, own in enumerate([blank(), PAIR, PAIR[:, :250]])
    ]
    paths.insert(1, "missing.png")
    encoding = fusiform.encode(paths)
    assert encoding.indices.tolist() == [2, 2, 3]
    (face,) = fusiform.find_faces(paths[3])
    assert np.allclose(encoding.landmarks[2], face.landmarks)
    assert np.allclose([encoding.scores[2], encoding.qualities[2]], [face.score, face.quality])
    run("encode", *paths, "--out", "out.npz")
    with np.load(tmp_path / "out.npz") as saved:
        assert len(saved) == 9
        for name, column in saved.items():
            assert np.array_equal(column, getattr(encoding, name)), name


def test_each_rough_box_gives_its_face_at_any_turn():
    found = fusiform.encode([PAIR])
    rough = [*np.add(found.boxes[::-1], [6, -5, 10, 8]).tolist(), [2, 2, 30, 30]]
    given = fusiform.encode([blank(), PAIR], boxes=[[], rough])
    assert given.boxes.tolist() == rough and given.indices.tolist() == [1, 1, 1]
    assert np.vecdot(given.signatures[:2], found.signatures[::-1]).min() > 0.95
    assert given.scores[2] < 0.1 < 0.5 < given.scores[:2].min()
    assert np.allclose(fusiform.encode(PAIR, boxes=rough).signatures, given.signatures)


@pytest.mark.parametrize("boxes", [[], [[(900, 0, 50, 50)]], [[(0, 0, 1, 50)]], [[(1, 2, 3)]]])
def test_boxes_that_do_not_fit_are_refused(boxes):
    with pytest.raises(ValueError, match="box"):
        fusiform.encode([PAIR], boxes=boxes)


def test_signatures_are_verified_as_their_photos_are():
    photos = [photo_of(0), photo_of(1, 1)]
    encoding = fusiform.encode(photos)
    by_signature = fusiform.verify(*encoding.signatures, qualities=encoding.qualities)
    assert by_signature.probability == pytest.approx(fusiform.verify(*photos).probability, abs=1e-4)
    with pytest.raises(ValueError, match="name the encoder"):
        fusiform.verify(np.ones(4) / 2, photos[0])
