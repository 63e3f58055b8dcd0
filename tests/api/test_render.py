from people import photo_of
from PIL import Image


def test_render_replaces_its_own_pictures_and_no_others(run, tmp_path):
    run("render", "--out", "r", "--people", 3, "--size", 64)
    Image.fromarray(photo_of(0)).save(tmp_path / "r" / "person-002" / "009.png")
    run("render", "--out", "r", "--people", 1, "--views", 1, "--size", 64)
    left = sorted(str(path.relative_to(tmp_path / "r")) for path in tmp_path.rglob("*.png"))
    assert left == ["person-001/001.png", "person-002/009.png"]
    assert "will not be overwritten" in run("render", "--out", "r", "--views", 9, "--size", 64).err
