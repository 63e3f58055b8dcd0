import pytest
import stand_ins

from fusiform.api.memory import transaction
from fusiform.arrays import unit
from fusiform.errors import RequestError
from fusiform.memory import near_misses


def ids(scan):
    return [faces[0].id for faces in scan]


def question_of(memory):
    with transaction(memory, write=False) as state:
        return near_misses.next_question(state, state.store.facts.people())


def test_several_faces_are_named_or_rejected_as_one_step(memory):
    faces = ids(memory.scan([stand_ins.picture((1, shot)) for shot in range(5)]))
    memory.reject(*faces[:2])
    assert sorted(one.faces for one in memory.people()) == [2, 3], "they may still be one person"
    memory.undo()
    with pytest.raises(RequestError, match="nothing to reject"):
        memory.reject(*faces)
    memory.name(faces[:3], "Ada")
    memory.undo()
    assert [(one.familiar, one.faces) for one in memory.people()] == [(False, 5)]


def test_near_misses_are_asked_once_and_answers_count(open_memory):
    memory = open_memory(encoder=stand_ins.Faint())
    memory.enroll("Ada", stand_ins.picture((1, 0)))
    faint = ids(memory.scan([stand_ins.picture((1, shot)) for shot in (10, 11, 12)]))
    memory.scan([stand_ins.picture((person, 0)) for person in (2, 3)])
    question = question_of(memory)
    assert question.person == 1 and sorted(question.likely) == faint
    memory.answer("Ada", yes=faint[:2], no=set(question.faces) - set(faint[:2]))
    assert question_of(memory) is None and memory.people()[0].faces == 3
    memory.undo()
    assert sorted(question_of(memory).likely) == faint


def test_a_look_alike_is_asked_about_but_not_ticked(open_memory, monkeypatch):
    """Its faces are some evidence for Ada, but it is likelier someone new."""
    usual, ada = stand_ins.signature, stand_ins.signature(1, 0)

    def signature(person, shot):
        own = usual(person, shot, likeness=0.6)
        return ada if person == 1 else 0.14 * ada + 0.99 * unit(own - (own @ ada) * ada)

    monkeypatch.setattr(stand_ins, "signature", signature)
    memory = open_memory()
    memory.enroll("Ada", stand_ins.picture((1, 0)))
    faces = ids(memory.scan([stand_ins.picture((2, shot)) for shot in range(12)]))
    question = question_of(memory)
    assert (sorted(question.faces), question.likely) == (faces, [])
