"""Undo, redo and dismissal."""

import pytest
from stand_ins import picture

from fusiform.errors import RequestError
from fusiform.memory.store import snapshots


def rows(memory):
    """Of every table but those that undoing itself writes."""
    database = memory._store._database
    tables = set(database.column("SELECT name FROM sqlite_schema WHERE type = 'table'"))
    tables -= {"history", "snapshots", "sqlite_sequence"}
    return {table: database.rows(f"SELECT * FROM {table}") for table in tables}


def counts(memory):
    return {person.person: person.faces for person in memory.people()}


def steps(memory, collection):
    return [
        lambda: memory.enroll("Ada", picture((1, 9))),
        lambda: memory.name("stranger-2", "Grace"),
        lambda: memory.reject(1),
        lambda: memory.dismiss(2, 4),
        lambda: memory.enroll("Bo", collection / "e.png"),
        lambda: memory.name("Grace", "Ada"),
        lambda: memory.name("Ada", "Lovelace"),
    ]


def test_undo_and_redo_restore_every_row(memory, open_memory, collection):
    memory.scan(collection)
    memory.sleep()
    states = [rows(memory)]
    for step in steps(memory, collection):
        step()
        states.append(rows(memory))
    memory.scan(collection)
    later = open_memory()
    for _ in range(2):
        for state in reversed(states[:-1]):
            later.undo()
            assert rows(memory) == state
        for state in states[1:]:
            later.redo()
            assert rows(memory) == state
    with pytest.raises(RequestError, match="nothing to redo"):
        memory.redo()


def test_a_new_step_ends_the_chance_to_redo(memory, collection):
    memory.scan(collection)
    memory.name(1, "Ada")
    memory.undo()
    memory.name(1, "Grace")
    with pytest.raises(RequestError, match="nothing to redo"):
        memory.redo()


def test_undo_and_redo_keep_what_a_scan_added_in_between(memory, collection):
    memory.scan(collection)
    memory.name("stranger-1", "Ada")
    memory.scan(picture((1, 7)))
    memory.sleep()
    assert memory.undo() == "name stranger-1 as Ada"
    assert counts(memory)["stranger-1"] == 4
    memory.scan(picture((1, 8)))
    assert memory.redo() == "name stranger-1 as Ada"
    assert counts(memory)["Ada"] == 5


@pytest.mark.parametrize("most", [0, 6000])
def test_snapshots_are_bounded_and_steps_outlive_them(memory, collection, monkeypatch, most):
    monkeypatch.setattr(snapshots, "MOST_BYTES", most)
    memory.scan(collection)
    for step in (taken := steps(memory, collection)):
        step()
        assert memory._store._database.value("SELECT total(length(content)) FROM snapshots") <= most
    for _ in taken:
        memory.undo()
    assert [(one.familiar, one.faces) for one in memory.people()] == [(False, n) for n in (3, 2, 1)]


def test_a_dismissed_face_stays_hidden_until_it_is_asked_for(memory, collection):
    face = memory.scan(collection)[4][0].id
    memory.name(face, "Statue")
    assert memory.dismiss(face).dropped == ("Statue",)
    memory.sleep()
    assert not memory.scan(collection)[4] and not memory.identify(collection / "e.png")
    assert sum(counts(memory).values()) == 5
    memory.undo()
    assert counts(memory)["Statue"] == 1
    memory.redo()
    memory.name(face, "Bo")
    assert memory.scan(collection)[4][0].person == "Bo"


def test_rejecting_someones_last_face_says_that_they_are_gone(memory):
    first, second = memory.enroll("Ada", [picture((1, 0)), picture((1, 1))]).faces
    assert memory.reject(first).dropped == ()
    assert memory.reject(second).dropped == ("Ada",)


@pytest.mark.parametrize("at_once", [True, False])
def test_giving_all_of_someones_faces_a_new_name_is_a_rename(memory, at_once):
    faces = memory.enroll("Adam", [picture((1, 0)), picture((1, 1))]).faces
    memory.reject(memory.scan(picture((1, 2)))[0][0].id)
    for some in [faces] if at_once else faces:
        memory.name(some, "Emil")
    assert [(one.person, one.faces) for one in memory.people() if one.familiar] == [("Emil", 2)]
