"""A memory that an earlier release wrote gives the answers that it gave then."""

import io
import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import fusiform
from fusiform.api.memory import transaction
from fusiform.errors import RequestError
from fusiform.face3d.inference.gaussian import Gaussian

CHIDI = {12, 13, 14, 15, 16}
FACES_OF = {"Ada": {2, 3, 6, 7, 8, 11, 22}, "Zoë": {4, 5, 9, 10}, "Bo": CHIDI, "Chidi": CHIDI}
RENAMED = {"labels": "confirmations", "placements": "assignments", "strangers": "stranger_groups"}


@pytest.fixture
def expected(format1):
    return json.loads((format1 / "expected.json").read_text("utf-8"))


@pytest.fixture
def memory(old_file):
    with fusiform.Memory(old_file) as memory:
        yield memory


def exported(memory):
    file = io.StringIO()
    fusiform.export(memory, "json", file)
    return json.loads(file.getvalue())


def assert_faces(memory, expected):
    """What was said must be as it was. Guesses are made anew, and must be right."""
    rows = exported(memory)
    assert [(row["id"], row["confirmed"] and row["person"]) for row in rows] == [
        (face, is_confirmed and person) for face, person, is_confirmed, _ in expected
    ]
    for row in rows:
        assert row["person"].startswith("stranger") or row["id"] in FACES_OF[row["person"]]


def tables(path):
    with closing(sqlite3.connect(path)) as file:
        names = file.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        return {name: file.execute(f"SELECT * FROM {name}").fetchall() for (name,) in names}


def test_every_row_of_every_table_is_kept(old_file):
    before = {RENAMED.get(name, name): rows for name, rows in tables(old_file).items()}
    assert all(before.values())
    fusiform.Memory(old_file).close()
    after = tables(old_file)
    # No id of a face, person or group may be given out twice.
    counters = {RENAMED.get(name, name): last for name, last in before.pop("sqlite_sequence")}
    assert dict(after.pop("sqlite_sequence")) == counters
    assert [step[:2] for step in after.pop("history")] == [s[:2] for s in before.pop("history")]
    assert after.pop("faces") == [
        (*face, face[6] * min(face[4] / 48, 1), *[None] * 5) for face in before.pop("faces")
    ]
    assert after.pop("photos") == [
        (*photo, photo[4] and "consensus", None, None, None, 0) for photo in before.pop("photos")
    ]
    assert after.pop("dismissals") == after.pop("snapshots") == []
    assert after.pop("exemplars") == []
    assert [look[1:-1] for look in after.pop("looks")] == [row[:3] for row in before["prototypes"]]
    assert after.pop("stranger_groups") == [
        (group, total, size, 0) for group, size, total in before.pop("stranger_groups")
    ]
    assert after.pop("assignments") == [(*row, 1, 0) for row in before.pop("assignments")]
    assert after.pop("forgotten") == [(*row, *[None] * 4) for row in before.pop("forgotten")]
    assert dict(after.pop("settings"))["finder"] == dict(before.pop("settings"))["finder"]
    assert after == before


def test_names_guesses_and_groups_are_as_they_were(memory, expected):
    assert exported(memory) == expected["faces"]
    assert [[one.person, one.familiar, one.faces] for one in memory.people()] == expected["people"]


def test_every_step_can_be_undone(memory, expected):
    for step in expected["undone"]:
        assert memory.undo() == step["summary"]
        assert_faces(memory, step["faces"])
    with pytest.raises(RequestError, match="nothing to undo"):
        memory.undo()


def test_sleep_goes_on_from_the_old_weights_and_heeds_the_rejections(memory, expected):
    assert memory.sleep().learned == expected["slept"]["learned"]
    assert_faces(memory, expected["slept"]["faces"])


def test_a_new_photo_is_matched_and_a_forgotten_face_stays_forgotten(memory, format1):
    (face,) = memory.identify(format1 / "ada.jpg")
    assert face.person == "Ada"
    assert len(memory.identify(format1 / "forgotten.jpg")) == 1
    assert len(memory.scan(format1 / "forgotten.jpg")[0]) == 0


def test_the_stored_head_serves_the_persons_other_faces(memory):
    with transaction(memory, write=False) as state:
        (evidence,) = state.store.heads.of_same_person(3, "builtin-1")
        assert state.store.heads.of_same_person(4, "builtin-1") == []
    head = (Gaussian.standard() + Gaussian.from_bytes(evidence)).mean
    assert np.isfinite(head).all() and head.any()
