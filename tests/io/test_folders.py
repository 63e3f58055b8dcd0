import os
import unicodedata
from collections import Counter

import numpy as np
import pytest
from people import blank, save

from fusiform.errors import DataError
from fusiform.io.files import replacing
from fusiform.io.folders import expand, people_in


def test_folders_yield_photos_once_and_pass_over_clutter(tmp_path):
    wanted = [
        save(blank(), tmp_path / name, format="JPEG")
        for name in ("a.JPG", "deep/b.jpg", "no-suffix")
    ]
    for name in ("._a.jpg", ".thumbnails/a.jpg", "@eaDir/a.jpg", "a.NEF", "a.JPG_original"):
        save(blank(), tmp_path / name, format="TIFF")
    for name in ("Thumbs.db", "notes.txt", "z-broken.jpg"):
        (tmp_path / name).write_text("junk")
    (tmp_path / "deep" / "up").symlink_to(tmp_path)
    (tmp_path / "itself").symlink_to("itself")
    os.mkfifo(tmp_path / "pipe")
    assert list(expand(tmp_path, passed := Counter())) == [*wanted, str(tmp_path / "z-broken.jpg")]
    kinds = {".txt file": 1, ".db file": 1, "raw twin": 1, "spare file": 1, "other file": 2}
    assert passed == kinds


def test_one_array_is_a_photo_and_a_stack_is_several():
    assert len(list(expand(blank()))) == 1
    assert len(list(expand(np.stack([blank()] * 3)))) == 3
    assert list(expand(np.array(["a.jpg", "b.jpg"]))) == ["a.jpg", "b.jpg"]


def test_case_and_unicode_form_do_not_split_a_person(tmp_path):
    for index, name in enumerate(["Zoë", unicodedata.normalize("NFD", "Zoë"), "ZOË", "Zoe"]):
        save(blank(), tmp_path / name / f"{index}.png")
    (tmp_path / "Zoe" / "everyone").symlink_to(tmp_path)
    assert sorted(map(len, people_in(tmp_path).values())) == [1, 3]


def test_a_folder_without_people_says_what_is_needed(tmp_path):
    save(blank(), tmp_path / "loose.png")
    with pytest.raises(DataError, match="one per person"):
        people_in(tmp_path)


def test_a_failed_write_keeps_the_earlier_result(tmp_path):
    (tmp_path / "result").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "result") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_what_a_killed_write_leaves_is_cleared_by_the_next(tmp_path):
    killed = replacing(tmp_path / "result")
    killed.__enter__().write(b"half")
    with replacing(tmp_path / "result") as file:
        file.write(b"whole")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]
    with pytest.raises(DataError, match="another process"):
        killed.__exit__(None, None, None)
