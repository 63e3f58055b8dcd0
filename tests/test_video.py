from collections import Counter
from itertools import count, islice

import numpy as np
import pytest
import stand_ins
from clips import write_clip
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from people import photo_of, save
from PIL import Image

import fusiform
from fusiform.errors import PhotoError
from fusiform.io.folders import expand

FACE = np.pad(photo_of(0), [(3, 3), (35, 35), (0, 0)])
EMPTY = np.full_like(FACE, 90)
TWO_VISITS = 8 * [FACE] + 16 * [EMPTY] + 12 * [FACE]


def spans(faces):
    return [(face.start, face.end) for face in faces]


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm", ".avi"])
def test_each_appearance_is_one_face(tmp_path, suffix):
    path = write_clip(tmp_path / f"a{suffix}", TWO_VISITS).rename(tmp_path / "misnamed.dat")
    assert list(expand(tmp_path)) == [str(path)]
    faces = fusiform.find_faces(path)
    assert np.allclose(spans(faces), [(0, 1), (3, 4.5)], atol=0.2)
    assert all(face.start <= face.time <= face.end for face in faces)


def test_rotation_tags_and_variable_rates_are_honoured(run, tmp_path):
    frames = [np.rot90(own) for own in (EMPTY, EMPTY, FACE, FACE, FACE, EMPTY)]
    write_clip(tmp_path / "a.mp4", frames, times=[0, 0.1, 5, 5.5, 6, 6.3], rotation=-90)
    ((face,),) = (own["faces"] for own in run("find", "a.mp4", "--json", "--draw", "out").records)
    assert np.allclose([face["start"], face["end"]], [5, 6], atol=0.2)
    assert np.allclose(face["box"], fusiform.find_faces(FACE)[0].box, atol=5)
    assert len(fusiform.find_faces(tmp_path / "out" / "a.faces.jpg")) == 1


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_damaged_clip_gives_what_can_be_read_and_says_so(tmp_path, caplog, suffix):
    frames = [np.roll(FACE, at % 9, 1) // 2 + at for at in range(64)]
    path = write_clip(tmp_path / f"a{suffix}", frames, movflags="faststart")
    assert fusiform.find_faces(path)[0].end > 7.5 and not caplog.text
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    assert 1 < fusiform.find_faces(path)[0].end < 7 and "damaged" in caplog.text
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(PhotoError, match=r"damaged video|no picture"):
        fusiform.find_faces(path)


@pytest.mark.parametrize(
    "text", ["ffconcat version 1.0\nfile a.mp4\n", "#EXTM3U\n#EXTINF:1,\na.mp4\n#EXT-X-ENDLIST\n"]
)
def test_a_file_is_never_a_playlist_or_an_address(tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    write_clip(tmp_path / "a.mp4", 4 * [FACE])
    (tmp_path / "list.mp4").write_text(text)
    errors = fusiform.encode(["list.mp4", "concat:a.mp4", "file:a.mp4", "a.mp4"]).errors
    assert [error.photo for error in errors] == ["list.mp4", "concat:a.mp4", "file:a.mp4"]


def test_a_live_photos_clip_is_passed_over_and_a_long_namesake_is_not(tmp_path):
    for name, seconds in ("IMG_1", 3), ("IMG_2", 9):
        save(FACE, tmp_path / f"{name}.JPG")
        write_clip(tmp_path / f"{name}.mov", seconds * [EMPTY[:16, :16]], fps=1)
    passed = Counter()
    names = [path[-9:] for path in expand(tmp_path, passed)]
    assert (names, passed) == (["IMG_1.JPG", "IMG_2.JPG", "IMG_2.mov"], {"Live Photo clip": 1})


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.permutations([1, 2, 3, 4]), st.integers(2, 4)), min_size=1, max_size=4)
)
def test_cuts_and_changes_of_place_never_join_two_people(stand_in_finder, shots):
    rows = [people[:2] for people, length in shots for _ in range(length)]
    frames = (stand_ins.picture(*((who, at) for who in row)) for at, row in enumerate(rows))
    known = np.array([stand_ins.signature(who, 0, likeness=1) for who in range(5)])
    seen = set()
    for face in fusiform.track(frames, fps=4, encoder=stand_ins.Encoder()):
        cosines = known @ face.signature
        assert cosines.max() > 0.9, "nearer than one view, which has 0.87"
        seen |= {(at, cosines.argmax()) for at in range(99) if face.start <= at / 4 <= face.end}
    assert seen >= {(at, who) for at, row in enumerate(rows) for who in row}


def test_an_endless_stream_gives_each_appearance_soon_after_it_ends():
    frames = (FACE if at // 30 % 3 == 0 else EMPTY for at in count())
    assert np.allclose(spans(islice(fusiform.track(frames), 2)), [(0, 1), (3, 4)], atol=0.2)


def test_real_people_who_cross_or_replace_each_other_stay_apart(data):
    names = "Tony_Blair", "Gerhard_Schroeder", "Colin_Powell"
    photos = [np.asarray(Image.open(data / "lfw" / own / f"{own}_0003.jpg")) for own in names]

    def frame(at):
        canvas = np.zeros((250, 500, 3), np.uint8)
        for who, left in (0, 8 * at), (1 if at < 42 else 2, 370 - 8 * at):
            left = np.clip(left, 0, 370)
            canvas[:, left : left + 130] = photos[who][:, 60:190]
        return canvas

    known = fusiform.encode(photos, main_face=True, encoder="sface").signatures
    faces = list(fusiform.track(map(frame, range(56)), fps=12, encoder="sface"))
    cosines = np.sort([known @ face.signature for face in faces])
    assert {np.argmax(known @ face.signature) for face in faces} == {0, 1, 2}
    assert cosines[:, -1].min() > 0.85 and len(faces) <= 4
