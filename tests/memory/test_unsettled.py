"""A sleep that takes only what has changed gives what a full one does."""

import random
import shutil
from contextlib import suppress

import numpy as np
import pytest
import stand_ins
from sklearn.metrics import adjusted_rand_score
from stand_ins import picture, signature

from fusiform.api.memory import transaction
from fusiform.arrays import unit
from fusiform.errors import RequestError
from fusiform.memory import consolidation, unsettled
from fusiform.memory.state import MemoryState


@pytest.fixture(autouse=True)
def large(monkeypatch):
    """Treat any memory as a large one that has changed little."""
    monkeypatch.setattr(unsettled, "FEW_FACES", 0)
    monkeypatch.setattr(unsettled, "MOST_CHANGED_SHARE", np.inf)
    monkeypatch.setattr(unsettled, "MOST_BAR_SHIFT", np.inf)


@pytest.fixture
def faces_read(monkeypatch):
    read, signatures = set(), MemoryState.signatures
    monkeypatch.setattr(
        MemoryState, "signatures", lambda state, ids: read.update(ids) or signatures(state, ids)
    )
    return read


def guesses(memory):
    with transaction(memory, write=False) as state:
        return state.store.assignments.in_photos(range(1000))


def partition(faces):
    return [face.person or -(face.group or 0) for face in faces]


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_a_full_sleep_after_scans_corrections_undo_and_forget(
    open_memory, tmp_path, monkeypatch, seed
):
    # So faint a likeness that a scan splits people, and leaves sleep something to do.
    monkeypatch.setattr(stand_ins, "signature", lambda *face: signature(*face, likeness=0.27))
    rng, memory = random.Random(seed), open_memory(jobs=1)
    shots = iter(rng.sample([(person, shot) for person in range(24) for shot in range(10)], 240))

    def scan(count):
        memory.scan([picture(next(shots), next(shots)) for _ in range(count)])

    def anyone():
        return rng.choice(memory.people()).person

    def face():
        return rng.choice(guesses(memory)).face

    acts = [
        lambda: memory.name(face(), f"Person {rng.random()}"),
        lambda: memory.name(anyone(), f"Person {rng.random()}"),
        lambda: memory.reject(face()),
        lambda: memory.dismiss(face()),
        lambda: memory.forget(anyone()),
        memory.undo,
    ]
    scan(60)
    memory.sleep()
    errors, errors_without_sleep = 0, 0
    for night in range(6):
        scan(8)
        for act in rng.choices(acts, k=3):
            with suppress(RequestError):
                act()
        shutil.copy(tmp_path / "memory.db", tmp_path / f"{night}.db")
        twin, before = open_memory(f"{night}.db"), guesses(memory)
        assert memory.sleep().aliases == twin.sleep(full=True).aliases
        own, full = guesses(memory), guesses(twin)
        assert adjusted_rand_score(partition(own), partition(full)) > 0.97
        assert not any(face.person in face.barred_people for face in own if not face.is_confirmed)
        assert not any(face.group in face.barred_groups for face in own)
        errors += 1 - adjusted_rand_score(partition(own), partition(full))
        errors_without_sleep += 1 - adjusted_rand_score(partition(before), partition(full))
    assert errors < errors_without_sleep / 3


def test_it_reads_only_the_people_and_groups_that_changed(memory, faces_read):
    scan = memory.scan([picture((person, shot)) for person in range(20) for shot in range(3)])
    for person in 0, 1:
        memory.name(scan[3 * person][0].id, f"Person {person}")
    memory.sleep()
    memory.scan([picture((0, 3)), picture((5, 3))])
    faces_read.clear()
    memory.sleep()
    assert faces_read == {1, 2, 3, 16, 17, 18, 61, 62}
    faces_read.clear()
    memory.sleep()
    assert not faces_read


def test_what_a_new_guess_teaches_names_a_stranger_of_long_ago(memory, monkeypatch):
    own, other = np.eye(2, stand_ins.DIMENSIONS, dtype=np.float32)
    monkeypatch.setattr(stand_ins, "signature", lambda _, n: [own, unit(own + other), other][n])
    memory.enroll("Ada", picture((1, 0)))
    memory.scan(picture((1, 2)))
    assert memory.sleep().groups == 1
    memory.scan(picture((1, 1)))
    assert memory.sleep().groups == 0 and memory.people()[0].faces == 3


def test_two_names_for_one_person_are_offered_until_they_are_merged_or_told_apart(memory):
    memory.enroll("Ada", picture((1, 0)))
    memory.sleep()
    (face,) = memory.enroll("Grace", picture((1, 1))).faces
    assert memory.sleep().aliases == memory.sleep().aliases == (("Ada", "Grace"),)
    memory.answer("Ada", no=[face])
    assert memory.sleep().aliases == ()
    memory.name("Grace", "Ada")
    assert memory.sleep().aliases == ()


@pytest.mark.parametrize(
    ("limit", "value"), [("MOST_CHANGED_SHARE", 0.2), ("MOST_BAR_SHIFT", 0.25)]
)
def test_small_changes_add_up_to_a_full_sleep(memory, faces_read, monkeypatch, limit, value):
    monkeypatch.setattr(unsettled, limit, value)
    memory.scan([picture((person, 0)) for person in range(10)])
    memory.sleep()
    was_full = []
    for person in range(20, 24):
        memory.enroll(f"Person {person}", picture((person, 0)))
        faces_read.clear()
        memory.sleep()
        was_full.append(1 in faces_read)
    assert was_full == [False, False, True, False]


def test_a_sleep_is_due_once_a_face_is_added(memory):
    def is_due():
        with transaction(memory, write=False) as state:
            return consolidation.is_due(state.store)

    assert not is_due()
    memory.scan(picture((1, 0)))
    assert is_due()
    memory.sleep()
    memory.name(1, "Ada")
    assert not is_due()
