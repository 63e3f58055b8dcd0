"""The server's side of the page, without a browser."""

import mimetypes

import pytest
import stand_ins
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fusiform.review.app import create_app


@pytest.fixture
def client(memory, session):
    return create_app(session, "s").test_client()


@pytest.fixture
def call(client):
    def call(address, **body):
        reply = client.post(f"/s/{address}", json=body)
        return reply.json if reply.status_code == 200 else (reply.status_code, reply.text)

    return call


def seen(status, who, *faces):
    return [{"status": status, "who": who, "faces": faces}]


def test_scripts_are_scripts_whatever_the_system_calls_them(client, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    assert client.get("/s/views/person.js").mimetype == "text/javascript"


def test_a_listed_path_that_now_holds_another_file_is_not_served(client, tmp_path):
    assert client.get("/s/photo/1/whole").mimetype == "image/jpeg"
    (tmp_path / "album" / "1-0.png").unlink()
    (tmp_path / "album" / "1-0.png").symlink_to(stand_ins.write(tmp_path / "private.png", (9, 9)))
    for size in "tile", "whole":
        assert "has changed" in client.get(f"/s/photo/1/{size}").text
    assert "no file" in client.get("/s/photo/99/whole").text
    assert [client.get(f"/s/face/{face}").status_code for face in (99, 10**30)] == [404, 404]


def test_a_person_comes_least_certain_first(memory, call):
    memory.name([1, 2, 3, 8], "Ada")
    memory.name(9, "Bo")
    faces = call("ask/person", id=1)["faces"]
    assert [(face["face"], face["status"]) for face in faces[:2]] == [
        (4, "guess"),
        (8, "confirmed"),
    ]


def test_faces_too_poor_to_judge_are_kept_apart_and_can_be_named(memory, known, call, monkeypatch):
    monkeypatch.setattr(stand_ins.Finder, "quality", 0.2)
    memory.scan([stand_ins.picture((1, 9))])
    assert [len(group["faces"]) for group in call("ask/groups")] == [4, 3, 2]
    assert [face["face"] for face in call("ask/apart", hidden=False)] == [10]
    call("do/name", seen=seen("unclear", None, 10), name="Ada")
    assert known() == {"Ada": 1} and call("ask/apart", hidden=False) == []


def test_naming_a_group_does_not_overrule_a_rejection_of_part_of_it(memory, known, call):
    memory.name("stranger-1", "Ada")
    memory.answer("Ada", no=[5])
    reply = call(
        "do/name", seen=seen("stranger", "stranger-2", 5, 6, 7), name="Ada", as_groups=True
    )
    assert reply["said"] == "Named 2 faces as Ada. Left out 1 face that you said is not Ada."
    assert known() == {"Ada": 6}


def test_taking_someones_last_confirmed_face_asks_first(memory, known, call):
    memory.name(1, "Ada")
    memory.name(5, "Bo")
    face = seen("confirmed", "Ada", 1)
    for verb, more in ("name", {"name": "Bo"}), ("dismiss", {}), ("reject", {}):
        question = call(f"do/{verb}", seen=face, **more)["question"]
        assert "Ada would have no confirmed face left" in question
    assert known() == {"Ada": 4, "Bo": 3}
    assert "Ada is no longer known" in call("do/reject", seen=face, agreed=question)["said"]


def test_an_agreement_does_not_cover_a_case_that_has_changed(memory, known, call):
    memory.name("stranger-1", "Ada")
    (ada,) = call("ask/people")
    question = call("do/forget", who=ada)["question"]
    memory.scan([stand_ins.picture((1, 9))])
    assert "erases 5 faces" in call("do/forget", who=ada, agreed=question)["question"]
    memory.name(5, "Ada")
    assert call("do/forget", who=ada, agreed=question)[0] == 409
    assert call("do/name", people=[ada], name="Grace")[0] == 409
    assert call("do/forget", who="Ada", agreed=question)[0] == 409
    assert set(known()) == {"Ada"}


def test_faces_that_have_changed_are_refused(memory, known, call):
    group = seen("stranger", "stranger-1", 1, 2)
    memory.name(3, "Ada")
    for verb, body in [
        ("name", {"seen": group, "name": "Bo"}),
        ("dismiss", {"seen": group}),
        ("reject", {"seen": group}),
        ("reject", {"seen": seen("stranger", "stranger-3", 5)}),
        ("reject", {"seen": seen("guess", "Ada", 3)}),
        ("restore", {"seen": seen("hidden", None, 5)}),
        ("answer", {"name": "Bo", "yes": group, "no": []}),
        ("name", {"seen": seen("stranger", "stranger-1", 99), "name": "Bo"}),
    ]:
        assert call(f"do/{verb}", **body)[0] == 409, (verb, body)
    assert known() == {"Ada": 4}
    assert call("do/name", seen=group, name="Ada")["said"] == "Named 2 faces as Ada."


ODD = st.sampled_from([None, True, -1, 1, 10**30, 0.5, "", "Ada", "\ud800", "\0", [], [[1]], {}])
FACES = st.fixed_dictionaries({"faces": st.lists(ODD), "status": st.just("hidden"), "who": ODD})
PERSON = st.fixed_dictionaries({"id": ODD, "name": ODD, "seal": ODD})
VALUE = ODD | PERSON | st.lists(ODD | FACES | PERSON, max_size=2)
FIELDS = (
    "seen unticked name people yes no seal who id ids hidden person skipped version path agreed"
)
FIELDS += " photo box with without since until alone"
VERBS = "name reject dismiss restore answer undo forget tell-apart draw"
QUERIES = "status person group photo photos faces apart question"


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(body=st.fixed_dictionaries(dict.fromkeys(FIELDS.split(), VALUE)) | ODD)
def test_a_bad_request_gets_a_reason_and_changes_nothing(memory, client, body):
    addresses = [f"do/{verb}" for verb in VERBS.split()] + [f"ask/{one}" for one in QUERIES.split()]
    for address in addresses:
        reply = client.post(f"/s/{address}", json=body)
        assert reply.status_code < 500 and reply.text, address
    assert [one.faces for one in memory.people()] == [4, 3, 2]
