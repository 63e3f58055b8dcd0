"""Names follow photos through copies, edits and moves."""

import shutil

import numpy as np
import pytest
import stand_ins
from PIL import ExifTags, Image
from PIL.PngImagePlugin import PngInfo
from stand_ins import write

import fusiform
from fusiform.api import inventory
from fusiform.memory import intake


def retag(path, rating=0, turn=1):
    info, exif = PngInfo(), Image.Exif()
    info.add_text("Rating", str(rating))
    exif[ExifTags.Base.Orientation] = turn
    Image.fromarray(np.array(Image.open(path))).save(path, pnginfo=info, exif=exif)


def confirmed(memory):
    return [
        (file.path.rsplit("/")[-1] if file else None, face.person)
        for photo in inventory.every_photo(memory)
        for file in photo.files or [None]
        for face in photo.faces
        if face.id in photo.confirmed
    ]


@pytest.fixture(params=[1, 256])
def album(request, memory, tmp_path, monkeypatch):
    """Ada and Bo are confirmed in a.png, as faces 1 and 2."""
    monkeypatch.setattr(intake, "BATCH", request.param)
    memory.scan(write(tmp_path / "album" / "a.png", (1, 0), (2, 0)))
    memory.name(1, "Ada")
    memory.name(2, "Bo")
    return tmp_path / "album"


def both_in(*files):
    return [(file, name) for file in files for name in ("Ada", "Bo")]


@pytest.mark.parametrize("edited", ["a", "b", "ab"])
def test_copies_keep_their_names_when_they_are_retagged(memory, album, edited):
    shutil.copy(album / "a.png", album / "b.png")
    memory.scan(album)
    for name in edited:
        retag(album / f"{name}.png", 4)
    assert [len(faces) for faces in memory.scan(album)] == [2, 2]
    assert sorted(confirmed(memory)) == both_in("a.png", "b.png")
    memory.undo()
    assert sorted(confirmed(memory)) == [("a.png", "Ada"), ("b.png", "Ada")]


@pytest.mark.parametrize("is_old", [False, True])
def test_a_face_follows_a_photo_that_is_retagged_and_renamed(memory, album, is_old):
    if is_old:
        memory._store._database.execute("UPDATE photos SET pixel_digest = NULL, miniature = NULL")
    retag(album / "a.png", 4)
    (album / "a.png").rename(album / "z.png")
    assert [face.id for face in memory.scan(album)[0]] == [1, 2]
    assert confirmed(memory) == both_in("z.png")


@pytest.mark.parametrize("turn", [2, 6])
def test_a_face_follows_a_photo_that_is_turned_and_turned_back(memory, album, turn):
    retag(album / "a.png")
    for now in (1, turn, 1):
        retag(album / "a.png", turn=now)
        memory.scan(album)
    assert sorted(confirmed(memory)) == both_in("a.png")
    assert [person.faces for person in memory.people()] == [1, 1]


def test_enrolling_from_a_retagged_photo_keeps_its_other_names(memory, album):
    retag(album / "a.png", 4)
    assert memory.enroll("Ada", album / "a.png").faces == (1,)
    assert confirmed(memory) == both_in("a.png")


def test_the_original_that_an_editor_sets_aside_keeps_its_names(memory, album):
    shutil.copy(album / "a.png", album / "b.png")
    retag(album / "a.png", 4)
    memory.scan(album)
    assert sorted(confirmed(memory)) == both_in("a.png", "b.png")


def test_a_dismissal_follows_an_edit(memory, album):
    memory.dismiss(2)
    shutil.copy(album / "a.png", album / "b.png")
    retag(album / "b.png", 4)
    assert [len(faces) for faces in memory.scan(album)] == [1, 1]


def test_enrolling_never_takes_a_face_and_can_choose_one(memory, tmp_path):
    photo = write(tmp_path / "g.png", (1, 0), (2, 0))
    memory.enroll("Ada", photo)
    with pytest.raises(fusiform.PhotoError, match=r"already Ada; choose one of its 2 .* --face N"):
        memory.enroll("Bob", photo)
    with pytest.raises(fusiform.PhotoError, match="no face 3"):
        memory.enroll("Bob", photo, face=3)
    memory.enroll("Bob", photo, face=2)
    assert [face.person for face in memory.identify(photo)] == ["Ada", "Bob"]


def test_someone_elses_photo_under_a_known_name_is_enrolled_with_a_warning(memory, tmp_path):
    assert memory.enroll("Ada", write(tmp_path / "a.png", (1, 0))).warnings == ()
    photos = [write(tmp_path / "b.png", (1, 1)), write(tmp_path / "c.png", (2, 0))]
    enrolment = memory.enroll("Ada", photos)
    assert [warning.photo for warning in enrolment.warnings] == photos[1:]
    assert "`reject 3`" in str(enrolment.warnings[0]) and len(enrolment.faces) == 2


def test_reencode_takes_the_usual_finder_and_adds_the_faces_that_were_missed(
    open_memory, collection, monkeypatch
):
    class Hasty(stand_ins.Finder):
        name = "yunet"

        def find(self, scene, main_face):
            return super().find(scene, True)

    def load_finder(name, _):
        return Hasty() if name == "yunet" else stand_ins.Finder()

    monkeypatch.setattr(fusiform.perception, "load_finder", load_finder)
    open_memory(finder="yunet").scan(collection)
    memory, other = open_memory(), stand_ins.Encoder("other", -1)
    memory.name("stranger-2", "Bo")
    memory.reencode(other, finder="yunet")
    assert len(memory.photos_of("Bo")) == 1
    memory = open_memory(encoder=other)
    memory.reencode(other)
    assert len(memory.photos_of("Bo")) == 2 and confirmed(memory) == [("d.png", "Bo")]
    monkeypatch.delattr(intake, "_hash_and_encode")
    open_memory(encoder=other).scan(collection)
