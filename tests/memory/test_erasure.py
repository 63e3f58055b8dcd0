"""Forgetting harms nobody else, reaches the sidecars, and says what happened."""

import io
import shutil
import sys

import numpy as np
import pytest
import stand_ins
from PIL import Image
from stand_ins import picture, write

import fusiform
from fusiform.errors import DataError, RequestError, StoreError
from fusiform.io import sidecars
from fusiform.memory.store.database import Database


def in_sidecars(folder, name):
    return sum(name.encode() in path.read_bytes() for path in folder.rglob("*.xmp"))


@pytest.fixture
def exported(memory, collection, monkeypatch, tmp_path):
    """Ada is in three sidecars and Bob in two, one of which they share."""
    monkeypatch.setenv("FUSIFORM_MEMORY", str(tmp_path / "memory.db"))
    memory.scan(collection)
    memory.name("stranger-1", "Ada")
    memory.name("stranger-2", "Bob")
    fusiform.export(memory, "xmp")
    return memory


def test_other_peoples_paths_stay_though_they_hold_the_name(memory, tmp_path):
    folder = tmp_path / "Holiday May 2019"
    photos = [write(folder / "1.png", (2, 0)), write(folder / "2.png", (1, 0), (2, 1))]
    memory.scan(folder)
    memory.name("stranger-1", "Bob")
    memory.name("stranger-2", "May")
    fusiform.export(memory, "xmp")
    memory.forget("May")
    assert [faces.photo for faces in memory.photos_of("Bob")] == photos
    assert fusiform.export(memory, "xmp", remove=["Bob"]).written == 2


def test_only_sure_faces_are_barred(memory, collection):
    memory.enroll("Ada", collection / "a.png")
    doubtful = memory.scan(collection)[1][0].id
    database = memory._store._database
    database.execute("UPDATE assignments SET confidence = iif(face = ?, 0.9, 1)", doubtful)
    assert memory.preview_forget("Ada").unsure == 1 and memory.forget("Ada") == 3
    assert [len(faces) for faces in memory.scan(collection)] == [0, 1, 1, 1, 1, 0]
    (faces,) = memory.photos_of(memory.scan(collection)[1][0].id)
    assert faces.photo == str(collection / "b.png")


def test_another_photo_under_a_forgotten_ones_name_is_seen_afresh(exported, collection):
    exported.forget("Ada")
    photo = write(collection / "a.png", (9, 0))
    (face,) = exported.scan(photo)[0]
    assert [faces.photo for faces in exported.photos_of(face.id)] == [photo]


def test_a_forgotten_photo_can_be_enrolled_again(exported, collection):
    exported.forget("Ada")
    exported.enroll("Ada", photo := collection / "a.png")
    Image.open(photo).save(photo, compress_level=0)
    assert exported.scan(photo)[0][0].person == "Ada"
    assert [faces.photo for faces in exported.photos_of("Ada")] == [str(photo)]


def test_a_face_stays_forgotten_when_its_photo_is_moved_saved_again_or_mirrored(
    exported, collection, tmp_path
):
    exported.forget("Ada")
    Image.fromarray(np.array(Image.open(collection / "c.png"))[:, ::-1]).save(collection / "c.png")
    Image.open(collection / "a.png").save(collection / "Ada.png", compress_level=0)
    (collection / "b.png").rename(collection / "Ada again.png")
    assert {face.person for faces in exported.scan(collection) for face in faces} == {
        "Bob",
        "stranger-3",
    }
    assert b"Ada" not in (tmp_path / "memory.db").read_bytes()


@pytest.mark.parametrize("upgraded", ["before forgetting", "before a scan", "after the edit"])
def test_a_face_that_an_old_release_scanned_stays_forgotten_after_an_edit(
    memory, collection, upgraded
):
    def make_old():
        query = "UPDATE photos SET pixel_digest = NULL, miniature = NULL, is_date_read = 0"
        memory._store._database.execute(query)

    memory.scan(collection)
    make_old()
    memory.forget("stranger-1")
    if upgraded != "before forgetting":
        make_old()
    if upgraded == "before a scan":
        memory.scan(collection)
    pixels = np.array(Image.open(collection / "c.png"))
    if upgraded == "after the edit":  # Only its path and the face's place can tell the photo.
        Image.fromarray(pixels).save(collection / "c.png", compress_level=0)
    else:
        Image.fromarray(pixels[:, ::-1]).save(collection / "c.png")
        Image.open(collection / "a.png").save(collection / "z.png", compress_level=0)
    write(collection / "b.png", (8, 0), (9, 0))
    counts = [len(faces) for faces in memory.scan(collection)]
    assert counts[:6] == [0, 2, 1, 1, 1, 0] and not any(counts[6:])


def test_nothing_is_erased_that_the_preview_did_not_show(exported):
    preview = exported.preview_forget("Ada")
    exported.name("Bob", "Ada")
    with pytest.raises(RequestError, match="nothing was erased"):
        exported.forget("Ada", expected=preview)
    assert exported.forget("Ada", expected=exported.preview_forget("Ada")) == 5


def test_dismissed_faces_are_erased_too_and_stay_hidden(exported, collection, tmp_path):
    exported.dismiss(1)
    exported.forget("Ada")
    assert stand_ins.signature(1, 0).tobytes()[:64] not in (tmp_path / "memory.db").read_bytes()
    assert not exported.scan(collection)[0]


def test_forget_says_what_goes_and_cleans_the_sidecars_of_a_former_name(exported, collection, run):
    exported.name("Ada", "Grace")
    result = run("forget", "Grace")
    assert "the name Grace, 3 faces (3 confirmed) in 3 photos" in result.err
    assert "3 sidecars" in result.err and "cropped" in result.err
    assert (in_sidecars(collection, "Ada"), in_sidecars(collection, "Bob")) == (0, 2)
    assert fusiform.export(exported, "xmp").written == 0


@pytest.mark.parametrize(
    ("typed", "options", "left"), [("n", [], 3), ("y", [], 2), ("", ["--yes"], 2)]
)
def test_forget_asks_at_a_terminal(exported, run, monkeypatch, typed, options, left):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdin", Terminal(typed + "\n"))
    monkeypatch.setattr(sys, "stderr", Terminal())
    run("forget", "Ada", *options)
    assert len(exported.people()) == left


def test_sidecars_out_of_reach_are_named_and_can_be_cleaned_later(exported, collection, run):
    moved = shutil.move(collection, collection.with_name("moved"))
    result = run("export", "--format", "xmp")
    assert result.status == 1 and "a.png: its folder is gone" in result.err
    assert "Out of reach: 3 photos" in run("forget", "Ada").err
    run("export", "--format", "xmp", "--remove", "ada", "--photos", moved)
    assert (in_sidecars(moved, "Ada"), in_sidecars(moved, "Bob")) == (0, 2)


def test_a_deleted_photo_is_named_but_fails_no_export(exported, collection, run):
    (collection / "a.png").unlink()
    result = run("export", "--format", "xmp")
    assert result.status == 0 and "a.png: not there" in result.err


def test_a_sidecar_that_cannot_be_written_is_reported(exported, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(sidecars, "save", refuse)
    with pytest.raises(DataError, match=r"Ada was forgotten, but .*\.xmp: Permission denied"):
        exported.forget("Ada")
    assert exported.people()[0].person == "Bob"


def test_a_disk_too_full_to_rewrite_the_file_is_reported_truly(exported, monkeypatch):
    patiently = Database.execute_patiently

    def full(database, sql):
        if sql == "VACUUM":
            raise StoreError("database or disk is full")
        return patiently(database, sql)

    monkeypatch.setattr(Database, "execute_patiently", full)
    with pytest.raises(StoreError, match=r"Ada was forgotten, but traces.*disk is full"):
        exported.forget("Ada")
    assert exported.people()[0].person == "Bob"


def test_a_name_that_is_also_an_id_is_refused(exported):
    exported.name("Bob", "2")
    with pytest.raises(RequestError, match="name:2 or face:2"):
        exported.forget("2")
    assert (exported.forget("face:2"), exported.forget("name:2")) == (1, 2)


def test_the_shell_dismisses_and_redoes(exported, run):
    (face,) = exported.enroll("Cy", picture((7, 0))).faces
    assert "Cy has no confirmed face left" in run("dismiss", face).err
    assert run("undo").out == f"Took back: dismiss {face}\n"
    assert run("redo", "--json").records == [{"redone": f"dismiss {face}"}]
