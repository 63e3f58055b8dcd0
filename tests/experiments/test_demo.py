import re

from people import photo_of, save

import fusiform
from fusiform.experiments.demo.scenes import Cast


def test_the_demo_tells_the_story_with_real_outcomes(run, tmp_path):
    assert run("demo", "--out", "story").status == 0
    page = (tmp_path / "story/report.html").read_text()
    assert "none is a real person" in page and page.count("<h2>") == 8
    scores = [tuple(map(int, score)) for score in re.findall(r"(\d+) of (\d+) faces", page)]
    assert len(scores) == 2 and all(right > 0.85 * faces for right, faces in scores)
    assert not re.search("<figcaption>not (?!found)", page), "nobody gets a wrong name"
    mistakes = re.findall(r"<figcaption>(?:not|missed) ", page)
    assert len(mistakes) == sum(faces - right for right, faces in scores)


def test_the_demo_on_own_photos_keeps_their_names_as_text(run, tmp_path):
    save(photo_of(0), tmp_path / "own" / "<b>&.jpg")
    save(photo_of(1), tmp_path / "own" / "2.jpg")
    assert run("demo", "--photos", "own").status == 0
    page = (tmp_path / "demo/report.html").read_text()
    assert "&lt;b&gt;&amp;.jpg" in page and "<b>" not in page and "In 3D" in page
    assert "fusiform scan own" in page


def test_a_plain_shirt_is_not_taken_for_an_upside_down_masked_face(builtin):
    cast = Cast(builtin, people=16, seed=100)
    portraits = [cast.snapshot([person])[0] for person in range(16) for _ in range(3)]
    for main_face in True, False:
        assert fusiform.encode(portraits, main_face=main_face).boxes[:, 2].max() < 150
