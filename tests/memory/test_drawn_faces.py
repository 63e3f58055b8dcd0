"""Faces that the finder missed, and a user drew."""

import numpy as np
import pytest
import stand_ins
from people import photo_of, save
from PIL import Image
from stand_ins import picture, write

import fusiform
from fusiform.errors import RequestError
from fusiform.finders.builtin.finder import BuiltinFinder
from fusiform.io import rdf, sidecars
from fusiform.io.orientation import area_of
from fusiform.io.xmp import Packet, Region
from fusiform.perception import Perception

SECOND = 120, 21, 60, 78


@pytest.fixture
def photo(memory, tmp_path, monkeypatch):
    """It has been scanned, and its second face was missed."""
    find = stand_ins.Finder.find
    monkeypatch.setattr(stand_ins.Finder, "find", lambda self, scene, _: find(self, scene, True))
    memory.scan(path := write(tmp_path / "a.png", (1, 0), (2, 0)))
    return path


def faces(memory, photo):
    return [(face.id, face.person) for face in memory.scan(photo)[0]]


@pytest.mark.parametrize("sleeps", [False, True])
@pytest.mark.parametrize("name", [None, "Bob"])
def test_drawing_is_one_step(memory, photo, name, sleeps):
    before = faces(memory, photo)
    assert memory.add_face(photo, SECOND, name) == 2
    assert faces(memory, photo) == (after := [*before, (2, name)])
    if sleeps:
        memory.sleep()
    assert memory.undo() == f"draw {name or 'a face'}"
    assert faces(memory, photo) == before and len(memory.people()) == 1
    memory.redo()
    assert faces(memory, photo) == after
    memory.undo()
    memory.sleep()
    with pytest.raises(RequestError, match="draw it again"):
        memory.redo()


def test_a_drawn_face_outlasts_new_tags_and_a_new_encoder(memory, photo):
    memory.add_face(photo, SECOND, "Bob")
    Image.open(photo).save(photo, compress_level=0)
    assert faces(memory, photo) == [(1, "stranger-1"), (2, "Bob")]
    memory.reencode(stand_ins.Encoder("other", -1))
    assert faces(memory, photo) == [(1, "stranger-1"), (2, "Bob")]
    write(memory._store.path.with_name("a.png"), (3, 0), (4, 0))
    assert len(faces(memory, photo)) == 1


def test_drawing_over_a_face_takes_that_one(memory, photo):
    memory.dismiss(1)
    with open(photo, "rb") as file:
        assert memory.add_face(file.read(), (25, 25, 55, 70), "Ada") == 1
    assert faces(memory, photo) == [(1, "Ada")]


@pytest.mark.parametrize("box", [(500, 0, 50, 50), (5, 5, 1, 1), (0, 0, float("nan"), 9)])
def test_a_box_that_can_hold_no_face_is_refused(memory, box):
    with pytest.raises(RequestError, match="the box"):
        memory.add_face(picture((1, 0)), box)


def test_the_shell_enrols_from_a_box_and_from_files(memory, photo, run, tmp_path, monkeypatch):
    monkeypatch.setattr(fusiform.perception, "load_encoder", lambda _: stand_ins.Encoder())
    monkeypatch.setenv("FUSIFORM_MEMORY", "memory.db")
    assert run("enroll", "Bob", photo, "--box", *SECOND).out == "Enrolled Bob from 1 face\n"
    for name, shown in [("Cy D. Young", [(3, 0)]), ("old/cy d. young", [(3, 1)]), ("Wall", [])]:
        write(tmp_path / "staff" / f"{name}.png", *shown)
    result = run("enroll", "--files", "staff")
    assert (result.status, result.out) == (1, "Enrolled Cy D. Young from 2 faces\n")
    assert "No face in staff/Wall.png" in result.err
    assert "not a folder with photos" in run("enroll", "--files", photo).err


def test_a_marked_region_in_which_the_finder_sees_nothing_is_tried_as_given(memory, tmp_path):
    """The stand-in finder sees no real face, but the verifier does."""
    path = save(np.hstack([photo_of(0), np.zeros((250, 250, 3), np.uint8)]), tmp_path / "a.png")
    (face,) = Perception(BuiltinFinder(), stand_ins.Encoder()).see(path)
    packet = Packet(rdf.BLANK)
    marks = Region("Ada", area_of(face.box, 500, 250)), Region("Ghost", (0.8, 0.5, 0.2, 0.5))
    packet.add_ours(marks, (500, 250))
    sidecars.save(path, packet)
    for _ in range(2):
        learned = fusiform.enroll_xmp(memory, path)
        assert [one.person for one in learned.people] == ["Ada"]
        assert [error.reason for error in learned.errors] == [
            "no face was found where Ghost is marked"
        ]
        memory.undo()
        assert memory.people() == []
    memory.redo()
    memory.forget("Ada")
    sidecars.save(path, packet)
    assert fusiform.enroll_xmp(memory, path).people == ()
