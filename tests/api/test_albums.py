import os
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from people import photo_of, save
from PIL import Image

import fusiform
from fusiform.io.folders import LEDGER, expand
from fusiform.io.output_folder import OutputFolder, safe_name


def listing(folder):
    files = (path for path in folder.rglob("*") if path.is_symlink() or path.is_file())
    return sorted(str(path.relative_to(folder)) for path in files if path.name != LEDGER)


@pytest.fixture
def named(memory, collection):
    memory.enroll("Ada", collection / "a.png")
    memory.enroll("Bob", collection / "d.png")
    memory.scan(collection)
    return memory


def test_albums_link_to_the_photos_and_follow_corrections(named, collection, tmp_path):
    out = tmp_path / "out"
    assert fusiform.export(named, "albums", out).written == 5
    assert listing(out) == ["Ada/a.png", "Ada/b.png", "Ada/c.png", "Bob/c.png", "Bob/d.png"]
    assert (out / "Bob" / "c.png").resolve() == collection / "c.png"
    named.name("Ada", "ada")
    named.forget("Bob")
    fusiform.export(named, "albums", out, guesses=False)
    assert listing(out) == ["ada/a.png"]
    assert sorted(os.listdir(out)) == [LEDGER, "ada"]
    assert len(listing(collection)) == 6


@pytest.mark.parametrize("kind", ["albums", "crops"])
def test_only_its_own_output_is_replaced_or_removed(named, tmp_path, kind):
    out = tmp_path / "out"
    fusiform.export(named, kind, out)
    edited = out / listing(out)[0]
    edited.unlink()
    mine = [edited, out / "Bob" / "notes.txt"]
    for path in mine:
        path.write_text("mine")
    assert fusiform.export(named, kind, out).written == 5
    assert len(listing(out)) == 7
    fusiform.export(named, kind, out, remove=["Ada", "Bob"])
    assert [(out / name).read_text() for name in listing(out)] == ["mine", "mine"]


def test_albums_and_crops_can_share_a_folder_that_a_scan_passes_over(named, collection):
    for kind in ("albums", "crops", "albums"):
        fusiform.export(named, kind, collection / "people")
    assert len(listing(collection / "people")) == 10
    assert len(list(expand(collection))) == 6
    assert len(list(expand(collection / "people"))) == 10


def test_an_unplugged_drive_loses_nothing_and_is_reported(named, collection, tmp_path):
    fusiform.export(named, "albums", tmp_path / "out")
    shutil.move(collection, tmp_path / "away")
    result = fusiform.export(named, "albums", tmp_path / "out")
    assert (result.written, len(result.errors), len(listing(tmp_path / "out"))) == (0, 4, 5)


def test_nothing_is_written_or_removed_outside_the_folder(named, tmp_path):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    named.name("Bob", "../elsewhere")
    fusiform.export(named, "crops", out)
    shutil.move(out / "Ada", elsewhere)
    (out / "Ada").symlink_to(elsewhere)
    before = listing(elsewhere)
    fusiform.export(named, "crops", out)
    fusiform.export(named, "crops", out, remove=["Ada"])
    assert listing(elsewhere) == before and len(before) == 3


@given(names=st.lists(st.text() | st.sampled_from(["..", "a", "A", "NUL", 200 * "é"]), max_size=4))
def test_any_names_get_folders_of_their_own(tmp_path_factory, names):
    out = tmp_path_factory.mktemp("out")
    with OutputFolder(out, "test") as folder:
        for name in names:
            folder.link(f"{folder.claim(safe_name(name), is_folder=True)}/link", "target")
    homes = [home.name.casefold() for home in out.glob("[!.]*") if (home / "link").is_symlink()]
    assert len(set(homes)) == len(names)


def test_a_crop_is_the_upright_face(run, tmp_path):
    photo = save(np.rot90(photo_of(0)), tmp_path / "a.png")
    assert run("enroll", "Ada", photo, "--memory", "m.db", "--finder", "builtin").status == 0
    result = run("export", "--format", "crops", "--out", "out", "--memory", "m.db")
    assert result.out == "Wrote 1 crop\n"
    (face,) = fusiform.find_faces(Image.open(tmp_path / "out" / "Ada" / "a-1.jpg"))
    assert abs(face.tilt) < 5 and 120 < face.box[2] < 160
    assert run("export", "--format", "albums", "--memory", "m.db").status == 2
