"""Videos and files of several pages in a memory."""

import csv
import io
import shutil
import subprocess

import av
import numpy as np
import pytest
import stand_ins
from PIL import Image
from stand_ins import picture

import fusiform
from fusiform.errors import PhotoError, RequestError
from fusiform.memory import file_identity

NOBODY = 8 * [()]
STORY = 2 * [()] + 4 * [(1,)] + NOBODY + 8 * [(2,)] + NOBODY + 4 * [(1, 2)]
"""Who is in each quarter of a second: 1, then 2 in the same place for longer, then both."""


def frame(people, shot):
    pixels = np.zeros((120, 200, 3), np.uint8)
    own = picture(*((person, shot) for person in people))
    pixels[:, : own.shape[1]] = own
    return pixels


def film(path, story=STORY, title=""):
    """Without loss, as a stand-in's face is its exact colour."""
    path.parent.mkdir(exist_ok=True)
    with av.open(str(path), "w") as container:
        container.metadata["title"] = title
        stream = container.add_stream("png", rate=4)
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = 200, 120, "rgb24"
        for at, people in enumerate(story):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame(people, at), "rgb24")))
        container.mux(stream.encode())
    return path


def seen(faces):
    return [(face.id, face.person, round(face.start)) for face in faces]


@pytest.fixture
def clip(memory, tmp_path):
    memory.scan(path := film(tmp_path / "clips" / "a.mov"))
    memory.name("stranger-1", "Ada")
    return path


EVERYONE = [(1, "Ada", 0), (2, "stranger-2", 3), (3, "Ada", 7), (4, "stranger-2", 7)]


def test_each_appearance_is_a_face_with_its_moment_everywhere(memory, clip):
    memory.sleep()
    hit, *_ = memory.search(picture((2, 40)))
    for faces in memory.scan(clip)[0], memory.identify(clip), memory.photos_of("Ada")[0], hit:
        assert seen(faces) == EVERYONE
    assert hit.match.start <= hit.match.time <= hit.match.end and hit.match.id in (2, 4)
    fusiform.export(memory, "csv", text := io.StringIO())
    rows = list(csv.DictReader(text.getvalue().splitlines()))
    assert (rows[1]["start"], rows[1]["end"], rows[1]["page"]) == ("3.375", "5.375", "")


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize("is_at_once", [False, True])
def test_only_faces_that_are_seen_at_once_are_taken_for_two_people(
    memory, tmp_path, monkeypatch, is_at_once, is_named
):
    """Any two of the faces are a fair match, and no more."""
    axes = np.eye(4, stand_ins.DIMENSIONS, dtype=np.float32)
    fair = [np.sqrt(0.29) * axes[0] + np.sqrt(0.71) * axes[at] for at in (1, 2, 3)]

    def signature(person, shot):
        return fair[2 if shot == 40 else person - 1]

    monkeypatch.setattr(stand_ins, "signature", signature)
    story = 2 * [(1, 2)] if is_at_once else [(1,), (1,), *NOBODY, (2,), (2,)]
    if is_named:
        memory.enroll("Ada", picture((1, 40)))
    for _ in range(2):
        first, second = memory.scan(film(tmp_path / "a.mov", story))[0]
        assert (first.person == second.person) != is_at_once
        memory.sleep()


def test_the_main_face_of_a_video_is_the_one_seen_for_longest(memory, tmp_path):
    path = film(tmp_path / "a.mov")
    memory.enroll("Bob", path)
    assert [face.person for face in memory.scan(path)[0]] == ["stranger-1", "Bob"] * 2
    assert memory.search(path)[0].match.person == "Bob"
    assert memory.search(path, face=1)[0].match.person == "stranger-1"


def test_faces_keep_their_ids_when_other_views_are_best(memory, clip):
    memory._store._database.execute("UPDATE faces SET time = time + 0.25, x = 200 - x")
    assert seen(memory.identify(clip)) == EVERYONE
    memory._store._database.execute("UPDATE photos SET min_face = NULL")
    assert sorted(seen(memory.scan(clip)[0])) == EVERYONE
    memory.reencode(stand_ins.Encoder("other", -1))
    assert seen(memory.scan(clip)[0]) == EVERYONE


@pytest.mark.parametrize("change", ["search again", "other views", "new tags"])
def test_a_forgotten_face_stays_forgotten_and_bars_nobody_else(memory, clip, change):
    memory.forget("Ada")
    database = memory._store._database
    database.execute("UPDATE photos SET min_face = NULL")
    if change == "other views":
        database.execute("UPDATE forgotten SET time = time + 0.25, x = x + 300")
    elif change == "new tags":
        film(clip, title="Holiday")
    assert seen(memory.scan(clip)[0]) == EVERYONE[1::2]
    other = film(clip.with_name("b.mov"), [*STORY[:2], *4 * [(3,)]])
    assert len(memory.scan(other)[0]) == 1, "it only starts with the same black frame"
    memory.enroll("Ada", clip, face=1)
    database.execute("UPDATE photos SET min_face = NULL")
    assert [face.person for face in memory.scan(clip)[0]] == ["Ada", *2 * ["stranger-2"]]


def test_a_face_is_drawn_at_a_time(memory, clip):
    box = 20, 21, 60, 78
    assert memory.add_face(clip, box, "Bob", time=4.5) == 2
    assert memory.add_face(clip, box, "Cy", time=2.5) == 5
    assert seen(memory.scan(clip)[0])[1] == (5, "Cy", 2)
    with pytest.raises(PhotoError):
        memory.add_face(clip, box)
    with pytest.raises(RequestError, match="no time"):
        memory.add_face(clip, box, time=-1)


def test_only_a_video_may_be_over_the_limit_of_size(memory, clip, collection, monkeypatch):
    monkeypatch.setattr(file_identity, "LARGEST_FILE", 10)
    scan = memory.scan([clip, collection / "a.png"])
    assert len(scan[0]) == 4 and "over the limit" in scan.errors[0].reason


def test_crops_come_from_each_faces_own_frame(memory, clip, tmp_path):
    memory.name("stranger-2", "Bob")
    assert fusiform.export(memory, "crops", tmp_path / "crops").written == 4
    for name, person in ("Ada", 1), ("Bob", 2):
        for path in (tmp_path / "crops" / name).iterdir():
            assert np.allclose(Image.open(path).getpixel((128, 140))[:2], (77, 5 * person), atol=2)


@pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")
def test_a_videos_sidecar_has_keywords_and_its_own_tags_but_no_region(memory, clip):
    def tags():
        command = ["exiftool", "-s3", "-Subject", "-Rating", "-RegionName", f"{clip}.xmp"]
        return subprocess.check_output(command, text=True).splitlines()

    subprocess.run(["exiftool", "-q", "-overwrite_original", "-XMP:Rating=4", clip], check=True)
    memory.scan(clip)
    memory.name("stranger-2", "Bob")
    assert fusiform.export(memory, "xmp").written == 1
    assert fusiform.export(memory, "xmp").written == 0
    keywords, rating = tags()
    assert (sorted(keywords.split(", ")), rating) == (["Ada", "Bob"], "4")
    assert fusiform.enroll_xmp(memory, clip.parent).errors == ()
    memory.name("Ada", "Grace")
    memory.forget("Grace")
    assert tags() == ["Bob", "4"]


def test_pages_are_kept_apart_and_only_the_first_has_regions(memory, tmp_path):
    first, *others = (Image.fromarray(frame([who], at)) for at, who in enumerate([1, 2, 1]))
    first.save(path := tmp_path / "a.tif", save_all=True, append_images=others)
    faces = memory.scan(path)[0]
    assert [(face.page, face.person[-1]) for face in faces] == [(1, "1"), (2, "2"), (3, "1")]
    memory.name(1, "Ada")
    assert memory.add_face(path, (20, 21, 60, 78), "Bob", page=2) == 2
    with pytest.raises(RequestError, match="no page 4"):
        memory.add_face(path, (20, 21, 60, 78), page=4)
    fusiform.export(memory, "xmp")
    text = (tmp_path / "a.tif.xmp").read_text()
    assert text.count("<mwg-rs:Name>") == 1 and "<rdf:li>Bob<" in text
    memory.forget("Bob")
    memory.reencode(stand_ins.Encoder("other", -1))
    assert [(face.id, face.page) for face in memory.scan(path)[0]] == [(1, 1), (3, 3)]
    text = (tmp_path / "a.tif.xmp").read_text()
    assert text.count("<mwg-rs:Name>") == 1 and "Bob" not in text


def test_a_scan_counts_what_it_passed_over(memory, clip, run):
    for name in "a.pdf", "b.pdf", "a.jpg_original":
        clip.with_name(name).write_text("x")
    result = run("scan", clip.parent, "--memory", "memory.db")
    assert "Passed over 2 .pdf files, 1 spare file." in result.err
