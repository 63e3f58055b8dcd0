import csv
import io
import json
import subprocess

import numpy as np
import pytest
import stand_ins
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

import fusiform
from fusiform.errors import DataError
from fusiform.io import orientation

TO_STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def exiftool(*arguments):
    command = ["exiftool", "-q", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def tags(path):
    return json.loads(exiftool("-j", "-struct", path))[0]


def names_in(path):
    return [region["Name"] for region in tags(path).get("RegionInfo", {}).get("RegionList", [])]


def mark(path, *regions):
    """Regions of a name and a centre's x, written by exiftool."""
    area = "Area={{X={},Y=0.5,W=0.3,H=0.6,Unit=normalized}}"
    listed = ",".join(f"{{Type=Face,Name={name},{area.format(x)}}}" for name, x in regions)
    size = "AppliedToDimensions={W=200,H=120,Unit=pixel}"
    exiftool("-overwrite_original", f"-RegionInfo={{{size},RegionList=[{listed}]}}", path)


@pytest.fixture
def named(memory, collection):
    """Ada is confirmed in a.png, and guessed in b.png and c.png."""
    memory.enroll("Ada", collection / "a.png")
    memory.scan(collection)
    return memory


def test_rows_tell_what_was_said_from_what_was_guessed(named, collection, tmp_path):
    assert fusiform.export(named, "json", tmp_path / "faces.json").written == 6
    rows = json.loads((tmp_path / "faces.json").read_text())
    assert [(row["person"], row["confirmed"]) for row in rows[:3]] == [
        ("Ada", True),
        ("Ada", False),
        ("Ada", False),
    ]
    assert rows[0]["photo"] == str(collection / "a.png") and rows[0]["box"] == [20, 21, 60, 78]
    assert fusiform.export(named, "csv", io.StringIO(), guesses=False).written == 1


@pytest.mark.parametrize(
    "name", ["=1+1", "+x", "-x", "@SUM(A1)", "\N{FULLWIDTH EQUALS SIGN}1", 'Zoë;=1,"x"']
)
def test_names_stay_text_in_a_spreadsheet(named, tmp_path, name):
    named.name("Ada", name)
    fusiform.export(named, "csv", tmp_path / "faces.csv")
    text = (tmp_path / "faces.csv").read_text(encoding="utf-8-sig")
    row = next(csv.DictReader(io.StringIO(text)))
    assert row["person"] == (name if name[0] == "Z" else f"'{name}") and row["x"] == "20"


def test_an_export_never_replaces_the_memory(named, tmp_path):
    with pytest.raises(DataError, match="is a memory"):
        fusiform.export(named, "csv", tmp_path / "memory.db")


@pytest.mark.parametrize("turn", range(1, 9))
@pytest.mark.parametrize("ending", ["png", "tiff"])
def test_regions_lie_on_the_stored_picture_and_come_back(open_memory, tmp_path, turn, ending):
    upright = np.pad(stand_ins.picture((1, 0)), [(0, 70), (0, 200), (0, 0)])
    stored, exif, path = Image.fromarray(upright), Image.Exif(), tmp_path / "in" / f"a.{ending}"
    stored, exif[ExifTags.Base.Orientation] = (
        stored.transpose(TO_STORED[turn]) if turn > 1 else stored,
        turn,
    )
    path.parent.mkdir()
    stored.save(path, exif=exif)
    memory = open_memory()
    memory.enroll("Zoë <&>", path)
    fusiform.export(memory, "xmp")

    info = tags(f"{path}.xmp")["RegionInfo"]
    size, (region,) = info["AppliedToDimensions"], info["RegionList"]
    assert (size["W"], size["H"], region["Name"], region["Type"]) == (
        *stored.size,
        "Zoë <&>",
        "Face",
    )
    x, y, w, h = (
        region["Area"][key] * side for key, side in zip("XYWH", stored.size * 2, strict=True)
    )
    drawn = Image.new("L", stored.size)
    drawn.paste(255, tuple(map(round, (x - w / 2, y - h / 2, x + w / 2, y + h / 2))))
    drawn.getexif()[ExifTags.Base.Orientation] = turn
    assert ImageOps.exif_transpose(drawn).getbbox() == (20, 21, 80, 99)
    assert (
        not exiftool("-validate", "-warning", "-a", "-s3", f"{path}.xmp").replace("OK", "").strip()
    )
    assert [
        one.person for one in fusiform.enroll_xmp(open_memory("new.db"), path.parent).people
    ] == ["Zoë <&>"]


@given(st.tuples(*[st.floats(0, 1)] * 4), st.integers(0, 9))
def test_storing_and_displaying_are_inverses(area, turn):
    assert orientation.as_displayed(orientation.as_stored(area, turn), turn) == pytest.approx(area)


def test_a_guess_never_comes_back_as_a_fact(named, open_memory, collection):
    assert fusiform.export(named, "xmp").written == 3
    assert names_in(collection / "c.png.xmp") == ["Ada"], "the stranger beside her is left out"
    # Another tool rewrites the regions in its own way, and drops the note on the guess.
    mark(collection / "c.png.xmp", ("Ada", 0.25), ("Bo", 0.75))
    learned = fusiform.enroll_xmp(open_memory("new.db"), collection)
    assert [(one.person, len(one.faces)) for one in learned.people] == [("Ada", 1), ("Bo", 1)]


def test_a_sidecar_keeps_all_else_and_follows_corrections(named, collection):
    sidecar = collection / "c.png.xmp"
    exiftool("-XMP:Rating=4", "-XMP:Subject=Ünï", "-o", sidecar)
    mark(sidecar, ("Bo", 0.75))
    sidecar.chmod(0o640)
    before = tags(sidecar)
    fusiform.export(named, "xmp")
    assert names_in(sidecar) == ["Ada", "Bo"] and sidecar.stat().st_mode & 0o777 == 0o640
    assert fusiform.export(named, "xmp").written == 0
    named.name("Ada", "Grace")
    fusiform.export(named, "xmp")
    assert names_in(sidecar) == ["Grace", "Bo"]
    named.reject(named.identify(collection / "c.png")[0].id)
    fusiform.export(named, "xmp")
    assert [tags(sidecar)[key] for key in ("Rating", "Subject", "RegionInfo")] == [
        4,
        ["Ünï"],
        before["RegionInfo"],
    ]


@pytest.mark.parametrize(
    "content",
    [
        b"<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf",
        b"<notes/>",
        b"<!DOCTYPE a [<!ENTITY b SYSTEM 'a.png'>]><a>&b;</a>",
    ],
)
def test_a_broken_sidecar_is_named_and_left_alone(named, collection, content):
    (collection / "b.png.xmp").write_bytes(content)
    result = fusiform.export(named, "xmp")
    assert result.written == 2 and [error.photo for error in result.errors] == [
        f"{collection}/b.png.xmp"
    ]
    assert (collection / "b.png.xmp").read_bytes() == content
    assert "not XMP" in str(fusiform.enroll_xmp(named, collection).errors[0])


def test_someone_can_be_taken_out_of_the_sidecars(named, collection):
    fusiform.export(named, "xmp")
    fusiform.export(named, "xmp", remove=["ada"])
    assert [b"Ada" in path.read_bytes() for path in collection.glob("*.xmp")] == [False] * 3


def test_a_photo_that_changed_gets_no_stale_regions(named, collection):
    stand_ins.write(collection / "b.png", (9, 0))
    assert "scan it again" in str(fusiform.export(named, "xmp").errors[0])
    assert not (collection / "b.png.xmp").exists()


def test_embedded_names_are_learned_and_never_overrule_the_user(memory, collection):
    mark(collection / "c.png", ("Ada", 0.25), ("Bo", 0.75))
    mark(collection / "f.png", ("Ghost", 0.5))
    learned = fusiform.enroll_xmp(memory, collection)
    assert "where Ghost is marked" in str(learned.errors[0])
    assert [face.person for face in memory.identify(collection / "d.png")] == ["Bo"]
    memory.name("Bo", "Robert")
    assert not fusiform.enroll_xmp(memory, collection).people
    assert [one.person for one in memory.people()] == ["Ada", "Robert"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_regions_written_as_attributes_are_read(memory, collection, encoding):
    text = """<?xml version="1.0"?><x:xmpmeta xmlns:x="adobe:ns:meta/">\r
      <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description
        xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/"
        xmlns:a="http://ns.adobe.com/xmp/sType/Area#"><m:Regions r:parseType="Resource">
        <m:RegionList><r:Bag><r:li><r:Description m:Name="Zoë" m:Type="Face">
          <m:Area a:x="0,5" a:y="0.5" a:w="0.6" a:h="0.6" a:unit="normalized"/>
        </r:Description></r:li></r:Bag></m:RegionList></m:Regions></r:Description></r:RDF></x:xmpmeta>"""
    (collection / "e.xmp").write_bytes(text.encode(encoding))
    assert [one.person for one in fusiform.enroll_xmp(memory, collection).people] == ["Zoë"]
