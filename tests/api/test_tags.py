import json
import subprocess
import tempfile
from pathlib import Path

import pytest
import stand_ins
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from people import photo_of, save

import fusiform

AREA = "Area={X=0.75,Y=0.5,W=0.3,H=0.6,Unit=normalized}"
TAGS = {
    "Rating": "-XMP:Rating=3",
    "Subject": "-XMP:Subject+=holiday",
    "own name": "-XMP:Subject+=Ada",
    "TagsList": "-XMP:TagsList=Places/Oslo",
    "unnamed": f"-RegionInfo={{RegionList=[{{Type=Face,{AREA}}}]}}",
    "Microsoft": "-RegionInfoMP={Regions=[{PersonDisplayName=Bo,Rectangle=0.6|, 0.2|, 0.3|, 0.6}]}",
}


def exiftool(*arguments):
    command = ["exiftool", "-q", "-overwrite_original", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def visible(*paths):
    """Every value of every tag in the files' XMP and IPTC keywords."""
    found = set()
    for tags in json.loads(exiftool("-j", "-XMP:all", "-IPTC:Keywords", *paths)):
        for key, values in tags.items():
            key = "Subject" if key == "Keywords" else key
            found |= {(key, str(one)) for one in (values if isinstance(values, list) else [values])}
    return {(key, value) for key, value in found if key not in ("SourceFile", "XMPToolkit")}


def learned(result):
    return {one.person: len(one.faces) for one in result.people}


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(inside=st.sets(st.sampled_from(list(TAGS))), beside=st.sets(st.sampled_from(list(TAGS))))
def test_whatever_a_photo_manager_could_see_it_still_can(open_memory, tmp_path, inside, beside):
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    photo, sidecar = stand_ins.write(folder / "a.png", (1, 0), (2, 0)), folder / "a.png.xmp"
    exiftool("-IPTC:Keywords=old", "-XMP:Title=t", *map(TAGS.get, sorted(inside)), photo)
    others = [folder / "a.xmp"] if beside else []
    for other in others:
        exiftool(*map(TAGS.get, sorted(beside)), other)
    before = visible(photo, *others)
    memory = open_memory(folder / "m.db")
    memory.enroll("Ada", photo)
    assert fusiform.export(memory, "xmp").written == 1
    assert visible(sidecar) >= before | {("Subject", "Ada"), ("PersonInImage", "Ada")}
    assert fusiform.export(memory, "xmp").written == 0
    fusiform.export(memory, "xmp", remove=["Ada"])
    after = visible(sidecar)
    assert after >= before
    assert {tag for tag in after if "Ada" in tag[1]} <= before


def test_a_jpegs_older_keywords_stay_in_sight(tmp_path):
    photo = save(photo_of(0), tmp_path / "a.jpg")
    exiftool("-CodedCharacterSet=UTF8", "-IPTC:Keywords=Ünï", "-XMP:Orientation#=6", photo)
    with fusiform.Memory(tmp_path / "m.db") as memory:
        memory.enroll("Ada", photo)
        fusiform.export(memory, "xmp")
    tags = visible(f"{photo}.xmp")
    assert ("Subject", "Ünï") in tags and "Orientation" not in dict(tags)


def test_a_new_memory_keeps_the_names_that_an_old_one_wrote(open_memory, collection):
    photo, old, new = collection / "c.png", open_memory("old.db"), open_memory("new.db")
    old.enroll("Ada", photo)
    fusiform.export(old, "xmp")
    new.enroll("Bob", photo, face=2)
    fusiform.export(new, "xmp")
    assert visible(f"{photo}.xmp") >= {("RegionName", "Ada"), ("RegionName", "Bob")}
    new.undo()
    new.scan(photo)
    fusiform.export(new, "xmp")
    text = Path(f"{photo}.xmp").read_text()
    assert "Ada" in text and "Bob" not in text


def test_a_removed_name_goes_from_other_tools_copies_of_ours(memory, collection):
    memory.enroll("Ada", collection / "a.png")
    fusiform.export(memory, "xmp")
    region = "{Regions=[{PersonDisplayName=Ada,Rectangle=0.2|, 0.2|, 0.6|, 0.6}]}"
    exiftool("-TagsList=People/Ada", f"-RegionInfoMP={region}", collection / "a.png.xmp")
    memory.forget("Ada")
    assert "Ada" not in (collection / "a.png.xmp").read_text()


@pytest.mark.parametrize(
    "tags",
    [
        [TAGS["Microsoft"]],
        ["-RegionInfo={RegionList=[{Name=Bo,Area={X=150,Y=60,W=60,H=72,Unit=pixel}}]}"],
        [
            "-RegionInfo={AppliedToDimensions={W=400,H=240,Unit=pixel},"
            "RegionList=[{Name=Bo,Area={X=300,Y=120,W=120,H=144,Unit=pixel}}]}"
        ],
    ],
    ids=["Microsoft", "pixels", "pixels of a larger original"],
)
def test_other_forms_of_region_are_placed_right(memory, collection, tags):
    exiftool(*tags, collection / "c.png")
    assert learned(fusiform.enroll_xmp(memory, collection)) == {"Bo": 1}
    assert memory.identify(collection / "d.png")[0].person == "Bo"


@pytest.mark.parametrize(
    ("photo", "notes"),
    [
        ("a.png", "a.png.json"),
        ("a(1).png", "a.png.supplemental-metadata(1).json"),
        ("a-edited.png", "a.png.supplemental-metadata.json"),
        (30 * "a" + ".png", 30 * "a" + ".png.supplementa.json"),
    ],
)
def test_takeout_names_a_lone_face(memory, tmp_path, photo, notes):
    stand_ins.write(tmp_path / "in" / photo, (1, 0))
    stand_ins.write(tmp_path / "in" / "two faces.png", (2, 0), (3, 0))
    stand_ins.write(tmp_path / "in" / "two names.png", (4, 0))
    for name, people in (notes, ["Zoë"]), ("two faces.png.json", "B"), ("two names.png.json", "CD"):
        text = json.dumps({"people": [{"name": one} for one in people]}, ensure_ascii=False)
        (tmp_path / "in" / name).write_text(text, "utf-8-sig")
    assert learned(fusiform.enroll_xmp(memory, tmp_path / "in")) == {"Zoë": 1}
