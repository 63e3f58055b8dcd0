"""The memory's commands, from pixels to answers, with a hierarchy trained on invented people."""

import json
from collections import Counter

import pytest
from people import blank, photo_of, save, write_folders


@pytest.fixture
def ask(run, monkeypatch):
    monkeypatch.setenv("FUSIFORM_MEMORY", "family.db")

    def ask(*arguments):
        result = run(*arguments, "--json")
        assert result.status == 0, result.err
        return result.records

    return ask


def test_the_whole_loop(ask, run, own_model, tmp_path):
    write_folders(tmp_path / "known", [1, 2], shots=3)
    for person, shot in [(1, 7), (50, 0), (50, 1), (51, 0)]:
        save(photo_of(person, shot), tmp_path / "album" / f"{person}-{shot}.png")
    assert ask("enroll", "--folders", "known", "--encoder", own_model) == [
        {"person": name, "familiar": True, "faces": 3} for name in ("Person_01", "Person_02")
    ]
    faces = [record["faces"][0] for record in ask("scan", "album")]
    assert [face["person"] for face in faces] == [
        "Person_01",
        "stranger-1",
        "stranger-1",
        "stranger-2",
    ]
    found = {"box", "score", "landmarks", "quality"}
    assert set(faces[0]) == found | {"familiar", "person", "confidence", "id"}

    (tmp_path / "album" / "junk.jpg").write_text("junk")
    summary = "Found 4 faces in 4 photos, and knew 1. 1 photo could not be read. To name the"
    assert summary in run("scan", "album").err

    ask("name", "stranger-1", "[bold]Grace")
    assert ask("sleep") == [{"learned": 3, "people": 3, "groups": 1}]
    tomorrow = save(photo_of(50, 7), tmp_path / "tomorrow.png")
    assert ask("identify", tomorrow)[0]["faces"][0]["person"] == "[bold]Grace"
    assert "[bold]Grace" in run("people").out
    assert len(ask("people", "[bold]Grace")) == 2

    ask("reject", faces[0]["id"])
    assert {"person": "Person_01", "familiar": True, "faces": 3} in ask("people")
    assert ask("undo") == [{"undone": f"reject {faces[0]['id']}"}]
    assert ask("forget", "Person_01") == [{"forgotten": "Person_01", "faces": 4}]
    ask("reencode", "--encoder", "hierarchy")
    # The bundled model takes all invented people for one, so its guesses say nothing here.
    rows = json.loads(run("export", "--format", "json").out)
    confirmed = Counter(row["person"] for row in rows if row["confirmed"])
    assert confirmed == {"Person_02": 3, "[bold]Grace": 2}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["enroll", "Ada"], 2, "NAME PHOTO..., --folders"),
        (["enroll", "Ada", "blank.png"], 1, "No face in blank.png"),
        (["identify", "blank.png", "--memory", "typo.db"], 1, "no memory at"),
        (["name", "Nobody", "Ada"], 1, "no person, group or face 'Nobody'"),
        (["enroll", "--folders", ".", "--face", "2"], 2, "--face goes with NAME"),
        (["redo"], 1, "nothing to redo"),
        (["reject", "99"], 1, "no person, group or face 99"),
        (["people", "--memory", "blank.png"], 1, "not a fusiform memory"),
        (["people", "--memory", "."], 1, "unable to open"),
    ],
)
def test_mistakes_get_a_plain_message(ask, run, tmp_path, arguments, status, message):
    ask("scan", save(blank(), tmp_path / "blank.png"))
    result = run(*arguments)
    assert (result.status, message in result.err) == (status, True), result.err
    assert not (tmp_path / "typo.db").exists()


@pytest.mark.parametrize(
    ("encoder", "told"), [("builtin", [True, False]), ("hierarchy", [False] * 2)]
)
def test_only_a_first_scan_with_the_default_points_to_sface(run, tmp_path, encoder, told):
    photos = [save(photo_of(0, shot), tmp_path / f"{shot}.jpg") for shot in range(2)]
    scans = [run("scan", *photos, "--memory", "m.db", "--encoder", encoder) for _ in told]
    assert ["--encoder sface" in scan.err for scan in scans] == told
