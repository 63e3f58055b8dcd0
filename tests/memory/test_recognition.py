"""What the memory makes of copies, second names, poor faces and its own guesses."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import stand_ins
from stand_ins import CALIBRATION, gallery_of, picture, shots, signature

import fusiform
from fusiform.arrays import unit
from fusiform.memory import looks
from fusiform.scoring import prior


def named(gallery, signatures):
    found = gallery.matches(CALIBRATION.faces(signatures), [()] * len(signatures))
    return [own[0].person if own and own[0].odds >= prior.ODDS else None for own in found]


def at_cosine(cosine, direction, seed):
    other = signature(99, seed, likeness=0)
    across = unit(other - (other @ direction) * direction)
    return (cosine * direction + np.sqrt(1 - cosine**2) * across).astype(np.float32)


@cache
def thousand_strangers(camera):
    return shots(range(5000, 6000), 1, camera=camera)[0]


@pytest.fixture
def signatures(monkeypatch):
    """Set a face's signature by its person and shot."""
    chosen = {}
    monkeypatch.setattr(
        stand_ins, "signature", lambda *face: chosen[face] if face in chosen else signature(*face)
    )
    return chosen


@pytest.mark.parametrize(("known", "camera"), [(1, 0), (100, 0), (1000, 0), (10, 0.3), (100, 0.3)])
def test_strangers_stay_strangers_at_every_size_and_on_one_camera(known, camera):
    gallery = gallery_of(*shots(range(known), 3, camera=camera))
    strangers = named(gallery, thousand_strangers(camera))
    assert np.mean([person is not None for person in strangers]) <= 0.01
    friends = range(min(known, 50))
    assert named(gallery, shots(friends, 1, first=9, camera=camera)[0]) == list(friends)


def test_strangers_of_one_camera_are_grouped_apart(memory, signatures):
    faces = [(person, shot) for shot in range(3) for person in range(25)]
    signatures.update({face: signature(*face, camera=0.18) for face in faces})
    memory.scan([picture(face) for face in faces])
    for step in (lambda: None), memory.sleep:
        step()
        groups = [memory.identify(picture(face))[0].person for face in faces]
        assert len(set(groups)) == 25 and groups == 3 * groups[:25]


def test_two_names_for_one_person_both_count_and_are_offered_for_merging(memory):
    for name, person, first in ("Ada", 1, 0), ("Grace", 1, 3), ("Bob", 2, 0):
        memory.enroll(name, [picture((person, first + shot)) for shot in range(3)])
    (face,) = memory.identify(picture((1, 9)))
    assert face.person in ("Ada", "Grace") and 0.5 <= face.confidence < 0.999
    assert memory.identify(picture((2, 9)))[0].person == "Bob"
    assert memory.sleep().aliases == (("Ada", "Grace"),)


def test_copies_count_once():
    faces, _ = shots([1], 2)
    copies = unit(faces[[0] * 3000] + np.random.default_rng(0).normal(0, 0.005, (3000, 256)))
    once, often = (
        looks.cluster(CALIBRATION.faces(own), CALIBRATION)
        for own in (faces, np.vstack([faces, copies]))
    )
    assert often.supports == once.supports == [2]
    np.testing.assert_allclose(often.directions, once.directions, atol=1e-6)


def test_a_burst_of_a_stranger_changes_nobody_else(memory, signatures):
    signatures[1, 1] = at_cosine(0.26, signature(1, 0), 0)
    signatures.update({(2, shot): at_cosine(0.99, signature(2, 0), shot) for shot in range(1, 50)})
    memory.enroll("Ada", picture((1, 0)))
    (before,) = memory.identify(picture((1, 1)))
    memory.scan([picture((2, shot)) for shot in range(50)])
    memory.sleep()
    (after,) = memory.identify(picture((1, 1)))
    assert (after.person, after.confidence) == ("Ada", before.confidence)


def test_faces_too_poor_to_judge_are_nobody(memory, monkeypatch):
    memory.enroll("Ada", picture((1, 0)))
    monkeypatch.setattr(stand_ins.Finder, "quality", 0.3)
    photos = [picture((person, shot)) for person in (1, 2) for shot in (1, 2)]
    memory.scan(photos)
    memory.sleep()
    assert {(faces[0].person, faces[0].confidence) for faces in memory.scan(photos)} == {(None, 0)}
    assert fusiform.verify(*photos[:2], encoder=stand_ins.Encoder()).probability == 0.5


@pytest.mark.parametrize("cosine", [0.2, 0.25, 0.255, 0.4])
def test_one_portrait_names_just_the_faces_that_verify_calls_the_same(memory, signatures, cosine):
    signatures[1, 1] = at_cosine(cosine, signature(1, 0), 0)
    memory.enroll("Ada", picture((1, 0)))
    verdict = fusiform.verify(picture((1, 0)), picture((1, 1)), encoder=stand_ins.Encoder()).verdict
    assert memory.identify(picture((1, 1)))[0].familiar == (verdict == "same") == (cosine > 0.25)


def test_a_fair_match_is_not_named_twice_in_a_photo(memory, signatures):
    signatures[2, 0] = at_cosine(0.3, signature(1, 0), 0)
    memory.enroll("Ada", picture((1, 0)))
    assert memory.identify(picture((2, 0)))[0].person == "Ada"
    assert [face.person for face in memory.identify(picture((2, 0), (1, 1)))] == [None, "Ada"]


def test_more_right_faces_lose_no_guess(memory, signatures):
    signatures[1, 9] = at_cosine(0.26, signature(1, 0), 0)
    memory.enroll("Ada", picture((1, 0)))
    memory.scan(picture((1, 9)))
    memory.enroll("Ada", [picture((1, shot)) for shot in (1, 2, 3)])
    assert memory.people()[0].faces == 5


def test_unlike_looks_of_one_person_are_each_recognised():
    young, old = shots([1], 200)[0], shots([2], 1)[0]
    gallery = gallery_of(np.vstack([young, old]), np.zeros(201, int))
    assert sorted(gallery.looks.supports) == [1, 200]
    assert named(gallery, shots([1, 2, 3], 1, first=300)[0]) == [0, 0, None]


def test_sleep_learns_from_a_sure_guess_and_rejecting_it_takes_that_back(memory, signatures):
    own, other = signature(1, 0), at_cosine(0, signature(1, 0), 0)
    signatures.update({(1, 1): unit(own + other), (1, 2): other})
    memory.enroll("Ada", picture((1, 0)))
    ((guess,),) = memory.scan(picture((1, 1)))
    assert not memory.identify(picture((1, 2)))[0].familiar
    memory.sleep()
    assert memory.identify(picture((1, 2)))[0].person == "Ada"
    memory.reject(guess.id)
    assert not memory.identify(picture((1, 2)))[0].familiar


def test_one_guess_never_vouches_for_the_next(memory, signatures):
    own, other = signature(1, 0), at_cosine(0, signature(1, 0), 0)
    for shot in range(1, 5):
        signatures[1, shot] = np.cos(shot * np.pi / 4) * own + np.sin(shot * np.pi / 4) * other
    memory.enroll("Ada", picture((1, 0)))
    memory.scan([picture((1, shot)) for shot in range(1, 5)])
    for _ in range(4):
        memory.sleep()
    assert memory.people()[0].faces == 3


def test_a_memory_takes_its_encoders_new_calibration(open_memory):
    open_memory().enroll("Ada", picture((1, 0)))
    strict = stand_ins.Encoder()
    strict.calibration = replace(CALIBRATION, threshold=0.9)
    assert not open_memory(encoder=strict).identify(picture((1, 1)))[0].familiar
