"""Finding photos by a face, by people and by date."""

from datetime import date, datetime

import numpy as np
import pytest
import stand_ins
from PIL import ExifTags, Image
from stand_ins import picture, write

import fusiform
from fusiform.errors import RequestError
from fusiform.memory import face_index, intake, search


def stems(found):
    return "".join(faces.photo[-5] for faces in found)


def dated(path, text, *faces, tag=ExifTags.Base.DateTimeOriginal):
    exif = Image.Exif()
    exif[ExifTags.Base.DateTime] = "2024:01:01 00:00:00" if text[0] != "0" else text
    exif.get_ifd(ExifTags.IFD.Exif)[tag] = text
    Image.fromarray(picture(*faces)).save(path, exif=exif)


@pytest.fixture
def album(memory, collection, tmp_path, monkeypatch):
    """Ada is in a, b and c, and Bob in c and d. Those but b have dates."""
    monkeypatch.setenv("FUSIFORM_MEMORY", str(tmp_path / "memory.db"))
    monkeypatch.setattr(fusiform.perception, "load_encoder", lambda _: stand_ins.Encoder())
    dated(collection / "a.png", "2018:12:31 23:59:59", (1, 0))
    dated(collection / "b.png", "0000:00:00 00:00:00", (1, 1))
    dated(collection / "c.png", "2019:05:31 18:04:00", (1, 2), (2, 0))
    dated(collection / "d.png", "2019:06:01 00:00:00", (2, 1), tag=ExifTags.Base.DateTimeDigitized)
    memory.scan(collection)
    memory.name("stranger-1", "Ada Lovelace")
    memory.name("stranger-2", "Bob")
    return collection


@pytest.mark.parametrize(
    ("who", "options", "expected"),
    [
        (["Ada Lovelace"], {"without": "Bob"}, "ab"),
        ([], {"without": ["Bob", "Ada Lovelace"]}, "ef"),
        (["Ada Lovelace"], {"since": "2018"}, "ac"),
        (["Bob"], {"until": "2019-05"}, "c"),
        ([], {"since": date(2019, 5, 31), "until": "2019-05-31"}, "c"),
        ([], {"since": datetime(2019, 5, 31, 18, 4, 1)}, "d"),
        ([], {"until": "2019-05-31 18:04"}, "ac"),
    ],
)
def test_photos_by_people_and_dates(memory, album, who, options, expected):
    assert stems(memory.photos_of(*who, **options)) == expected


@pytest.mark.parametrize("since", ["", "May", "2019-13", "2019-02-30", "31/05/2019", "2021"])
def test_what_is_no_period_is_refused(memory, since):
    with pytest.raises(RequestError, match=r"not a date|is after"):
        memory.photos_of(since=since, until="2020")


def test_an_old_memory_gets_its_dates_from_a_scan_that_encodes_nothing(
    memory, album, run, monkeypatch
):
    memory._store._database.execute("UPDATE photos SET taken = NULL, is_date_read = 0")
    assert "scanned 6 photos; scan again" in run("people", "--since", "2019").err
    monkeypatch.delattr(intake, "_hash_and_encode")
    memory.scan(album)
    result = run("people", "--since", "2019", "--not", "ada lovelace", "--json")
    assert [one["taken"] for one in result.records] == ["2019-06-01T00:00:00"] and not result.err


@pytest.mark.parametrize(
    ("typed", "hint"), [("ada", "Ada Lovelace"), ("Lovlace", "Ada Lovelace"), ("Bobb", "Bob")]
)
def test_near_names_are_suggested(album, run, typed, hint):
    result = run("people", typed)
    assert result.status == 1 and result.err.endswith(f"did you mean {hint}?\n")
    assert "did you mean" not in run("people", "Zebedee").err


def test_search_finds_the_named_the_unnamed_and_nobody_else(memory, album, tmp_path):
    before = (tmp_path / "memory.db").read_bytes()
    hits = memory.search(picture((1, 2)))
    assert (stems(hits)[0], sorted(stems(hits))) == ("c", ["a", "b", "c"])
    assert (hits[0].match.person, len(hits[0]), hits[0].taken.year) == ("Ada Lovelace", 2, 2019)
    assert stems(memory.search(picture((1, 9), (3, 9)), face=2)) == "e"
    assert memory.search(picture((9, 0))) == []
    assert (tmp_path / "memory.db").read_bytes() == before
    with pytest.raises(fusiform.NoFaceError):
        memory.search(picture())


def test_search_heeds_what_was_said_and_sees_what_is_added(memory, album, monkeypatch):
    monkeypatch.setattr(face_index, "BLOCK", 4)
    memory.name(1, "Her twin")
    memory.name(2, "Ada Lovelace")
    assert stems(memory.search(album / "a.png")) == "a"
    memory.reject(3)
    assert stems(memory.search(album / "b.png")) == "b"
    memory.scan(write(album / "g.png", (3, 1)))
    assert sorted(stems(memory.search(picture((3, 9))))) == ["e", "g"]
    memory.dismiss(6)
    assert stems(memory.search(picture((3, 9)))) == "g"
    memory.forget("stranger-3")
    assert memory.search(picture((3, 9))) == []


def test_top_lists_the_nearest_with_the_probabilities_of_verify(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "SHORTLIST", 0)
    photos = [write(tmp_path / f"{person}.png", (person, 0)) for person in range(10)]
    memory.scan([*photos, *(picture((20, shot)) for shot in range(1, 20))])
    cosines = [stand_ins.signature(n, 0) @ stand_ins.signature(20, 0) for n in range(10)]
    hits = memory.search(picture((20, 0)), top=3)
    assert stems(hits) == "".join(map(str, np.argsort(cosines)[:-4:-1]))
    verified = fusiform.verify(picture((20, 0)), hits[0].photo, encoder=stand_ins.Encoder())
    assert hits[0].probability == pytest.approx(verified.probability, rel=1e-3)
    assert len(memory.search(picture((20, 0)), top=99)) == 10


def test_search_prints_what_people_does(album, run):
    (hit,) = run("search", album / "d.png", "--top", 1, "--json").records
    assert (hit.pop("match"), hit.pop("probability")) == (5, 1)
    assert [hit] == run("people", "Bob", "--not", "Ada Lovelace", "--json").records
    nobody = run("search", write(album / "g.png", (9, 0)))
    assert (nobody.status, nobody.out, "--top N" in nobody.err) == (0, "", True)


def test_candidates_are_ranked_however_unlikely_and_leave_out_the_rejected(memory, album, run):
    known, stranger = memory.identify(picture((2, 9), (9, 0)), candidates=5)
    assert [one.person for one in known.candidates] == ["Bob", "Ada Lovelace"]
    assert known.candidates[0].probability == pytest.approx(known.confidence)
    assert len(stranger.candidates) == 2 and stranger.candidates[0].probability < 0.1
    memory.reject(5)
    result = run("identify", album / "d.png", "--candidates", 1, "--draw", "drawn", "--json")
    assert [one["person"] for one in result.records[0]["faces"][0]["candidates"]] == [
        "Ada Lovelace"
    ]
    assert Image.open("drawn/d.faces.jpg").size[0] >= 100
