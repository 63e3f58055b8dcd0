"""The daily loop, through `Memory`."""

import shutil
import threading
import unicodedata
from functools import partial
from pathlib import Path

import pytest
import stand_ins
from PIL import Image
from stand_ins import picture, write

import fusiform
from fusiform.errors import RequestError, StoreError
from fusiform.memory import intake


def who(scan):
    return [[face.person for face in faces] for faces in scan]


def counts(memory):
    return {person.person: person.faces for person in memory.people()}


def test_scan_names_the_familiar_and_groups_the_strangers(memory, collection):
    memory.enroll("Ada", [picture((1, 10)), picture((1, 11))])
    scan = memory.scan(collection)
    assert who(scan) == [
        ["Ada"],
        ["Ada"],
        ["Ada", "stranger-1"],
        ["stranger-1"],
        ["stranger-2"],
        [],
    ]
    assert [face.familiar for face in scan[2]] == [True, False]
    assert counts(memory) == {"Ada": 5, "stranger-1": 2, "stranger-2": 1}
    assert [faces.photo for faces in memory.photos_of("ada", "stranger-1")] == [
        str(collection / "c.png")
    ]


def test_identify_knows_todays_strangers_and_changes_nothing(memory, collection, tmp_path):
    memory.scan(collection)
    before = (tmp_path / "memory.db").read_bytes()
    faces = memory.identify(picture((2, 9), (7, 0)))
    assert [(face.person, face.familiar) for face in faces] == [
        ("stranger-2", False),
        (None, False),
    ]
    assert (tmp_path / "memory.db").read_bytes() == before


def test_one_known_person_leaves_strangers_unnamed(memory):
    memory.enroll("Ada", picture((1, 0)))
    memory.sleep()
    assert not any(memory.identify(picture((person, 0)))[0].familiar for person in range(2, 40))
    assert memory.identify(picture((1, 5)))[0].person == "Ada"


def test_someone_is_in_a_photo_twice_only_on_a_very_strong_match(memory):
    memory.enroll("Ada", picture((1, 0)))
    collage = picture((1, 1), (1, 2), (2, 0), (2, 1))
    for _ in range(2):
        (names,) = who(memory.scan(collage))
        assert sorted(names) == ["Ada", "Ada", "stranger-1", "stranger-1"]
        memory.sleep()


def test_a_name_counts_at_once_for_faces_already_seen(memory, collection):
    memory.scan(collection)
    memory.enroll("Ada", picture((1, 10)))
    memory.name("stranger-2", "Grace")
    assert counts(memory) == {"Ada": 4, "Grace": 2, "stranger-3": 1}
    assert memory.identify(picture((2, 9)))[0].person == "Grace"


def test_rename_merge_and_spelling(memory):
    memory.enroll("Zoë", picture((1, 0)))
    memory.enroll(unicodedata.normalize("NFD", " ZOË "), picture((1, 1)))
    memory.enroll("Robert'); DROP TABLE people;--", picture((2, 0)))
    memory.name("zoë", "ZOË")
    assert counts(memory) == {"ZOË": 2, "Robert'); DROP TABLE people;--": 1}
    memory.name("Robert'); DROP TABLE people;--", "Zoë")
    assert counts(memory) == {"ZOË": 3}


@pytest.mark.parametrize(
    "name", ["", "  ", "\u200b", "\u200d\u3164", "stranger-4", "a\x00b", "\udcff", "x" * 201]
)
def test_unusable_names_are_refused(memory, name):
    with pytest.raises(RequestError):
        memory.enroll(name, picture((1, 0)))
    assert memory.people() == []


@pytest.mark.parametrize("named", [True, False])
def test_nothing_automatic_overrides_a_rejection(memory, collection, named):
    face = memory.scan(collection)[0][0]
    if named:
        memory.name("stranger-1", "Ada")
    memory.reject(face.id)
    for later in (
        memory.sleep,
        lambda: memory.name(memory.scan(collection)[1][0].person, "Ada"),
        lambda: memory.reencode(stand_ins.Encoder("other", -1)),
        lambda: None,
    ):
        first, second, *_ = who(memory.scan(collection))
        assert first != second
        assert [memory.identify(collection / "a.png")[0].person] == first
        later()
    memory.name(face.id, "Ada")
    assert counts(memory)["Ada"] == 3


def test_a_guess_does_not_reunite_a_face_with_the_group_it_left(memory, collection):
    memory.reject(memory.scan(collection)[0][0].id)
    memory.enroll("Ada", picture((1, 9)))
    for _ in range(2):
        assert [faces[0].familiar for faces in memory.scan(collection).photos[:3]] == [
            False,
            True,
            True,
        ]
        memory.sleep()


def test_guesses_never_change_a_persons_record(memory):
    memory.enroll("Ada", picture((1, 0)))
    before = memory._store._database.column("SELECT total FROM prototypes")
    memory.scan([picture((1, shot)) for shot in range(1, 20)])
    memory.sleep()
    assert counts(memory) == {"Ada": 20}
    assert memory._store._database.column("SELECT total FROM prototypes") == before


def test_undo_takes_back_each_step_in_turn(memory, collection):
    states = [who(memory.scan(collection))]
    for step in (
        lambda: memory.reject(1),
        lambda: memory.name("stranger-2", "Grace"),
        lambda: memory.name("Grace", "Hopper"),
        lambda: memory.enroll("Ada", collection / "e.png"),
        lambda: memory.name("Ada", "Hopper"),
    ):
        step()
        states.append(who(memory.scan(collection)))
        assert states[-1] != states[-2]
    for state in reversed(states[:-1]):
        memory.undo()
        assert who(memory.scan(collection)) == state
    with pytest.raises(RequestError, match="nothing to undo"):
        memory.undo()


def test_undoing_an_enrolment_leaves_no_stranger_behind(memory):
    memory.enroll("Ada", picture((1, 0)))
    assert memory.undo() == "enroll Ada"
    assert memory.people() == []


def test_sleep_keeps_labels_and_never_reuses_one(memory, collection):
    before = who(memory.scan(collection))
    night = memory.sleep()
    assert (night.people, night.groups) == (0, 3)
    assert who(memory.scan(collection)) == before
    memory.forget("stranger-3")
    memory.sleep()
    assert who(memory.scan(picture((9, 0)))) == [["stranger-4"]]


def test_rescans_moves_and_copies_are_neither_read_nor_doubled(
    memory, collection, tmp_path, monkeypatch
):
    memory.scan(collection)
    memory.name("stranger-1", "Ada")
    before = [faces.faces for faces in memory.scan(collection)], counts(memory)
    monkeypatch.delattr(intake, "_hash_and_encode")
    shutil.copytree(collection, tmp_path / "copy")
    moved = collection.rename(tmp_path / "moved")
    for folder in (moved, tmp_path / "copy"):
        assert ([faces.faces for faces in memory.scan(folder)], counts(memory)) == before
    shutil.rmtree(tmp_path / "copy")
    assert all(faces.photo.startswith(str(moved)) for faces in memory.photos_of("Ada"))
    shutil.rmtree(moved)
    memory.sleep()
    assert counts(memory) == before[1]


def test_an_edited_photo_keeps_its_faces_and_a_replaced_one_does_not(memory, collection):
    face = memory.scan(collection)[3][0]
    memory.reject(face.id)
    before = who(memory.scan(collection))
    Image.open(collection / "d.png").save(collection / "d.png", compress_level=0)
    write(collection / "e.png", (8, 0))
    scan = memory.scan(collection)
    assert scan[3][0].id == face.id
    assert who(scan)[:4] == before[:4]
    assert before[4][0] not in counts(memory)
    assert sum(counts(memory).values()) == 6


def test_enrolling_takes_the_main_face_and_a_scan_adds_the_rest(memory, collection):
    enrolment = memory.enroll(
        "Ada",
        [collection / "c.png", collection / "c.png", collection / "f.png", collection / "gone.png"],
    )
    assert (len(enrolment.faces), len(enrolment.errors)) == (1, 2)
    assert counts(memory) == {"Ada": 1}
    assert who(memory.scan(collection / "c.png")) == [["Ada", "stranger-1"]]
    with pytest.raises(fusiform.NoFaceError):
        memory.enroll("Nobody", collection / "f.png")
    assert counts(memory) == {"Ada": 1, "stranger-1": 1}


def test_reencode_keeps_names_even_when_photos_are_gone(memory, open_memory, collection):
    memory.scan(collection)
    memory.name("stranger-1", "Ada")
    before = counts(memory)
    other = stand_ins.Encoder("other", -1)
    with pytest.raises(StoreError, match="reencode --encoder other"):
        open_memory(encoder=other)
    stale = open_memory()
    (collection / "a.png").unlink()
    assert memory.reencode(other) == 1
    assert counts(memory) == before
    assert memory.identify(picture((1, 9)))[0].person == "Ada"
    with pytest.raises(StoreError, match=r"another encoder, other; .*--encoder stand-in"):
        stale.scan(picture((1, 9)))


def test_the_papers_entropy_gate(memory, open_memory):
    memory.enroll("Person 0", picture((0, 0)))
    paper = open_memory(gate="entropy")
    with pytest.raises(RequestError, match="three known people"):
        paper.identify(picture((0, 1)))
    memory.enroll_many(
        {f"Person {n}": [picture((n, shot)) for shot in range(4)] for n in range(10)}
    )
    assert memory.sleep().learned == 10
    assert memory.sleep().learned == 0
    answers = [paper.identify(picture((n, 9)))[0].person for n in range(20)]
    assert answers == [f"Person {n}" for n in range(10)] + [None] * 10


def test_a_scan_reports_progress_and_keeps_what_it_did_when_stopped(memory, monkeypatch):
    monkeypatch.setattr(intake, "BATCH", 4)
    photos, stop, reports = [picture((n, 0)) for n in range(20)], threading.Event(), []

    def progress(done, total):
        reports.append((done, total))
        if done == 6:
            stop.set()

    scan = memory.scan(photos, progress=progress, stop=stop)
    assert scan.stopped and len(scan) == len(memory.people()) == 8
    assert reports == [(done, 20) for done in range(9)]
    assert not memory.scan(photos).stopped and len(memory.people()) == 20


def test_the_work_on_identical_copies_grows_as_their_number(open_memory, tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "BATCH", 5)
    content, work = Path(write(tmp_path / "a.png", (1, 0))).read_bytes(), []
    for count in 30, 300:
        for number in range(count):
            (tmp_path / f"{count}").mkdir(exist_ok=True)
            (tmp_path / f"{count}" / f"{number}.png").write_bytes(content)
        memory, ticks = open_memory(f"{count}.db"), []
        memory._store._database._connection.set_progress_handler(partial(ticks.append, 0), 10)
        memory.scan(tmp_path / f"{count}")
        assert counts(memory) == {"stranger-1": 1}
        work.append(len(ticks))
    assert work[1] < 10 * work[0], "in steps of SQLite's virtual machine"


def test_undo_says_in_plain_words_what_a_naming_was(memory, collection):
    memory.scan(collection)
    steps = {
        "name 2 faces as Adam": ([1, 2], "Adam"),
        "name face 6 as Emil": (6, "Emil"),
        "rename Emil to Emile": ("emil", "Emile"),
        "merge Emile into Adam": (["Adam", "Emile"], "Adam"),
    }
    for arguments in steps.values():
        memory.name(*arguments)
    assert [memory.undo() for _ in steps] == list(reversed(steps))
