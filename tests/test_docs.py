import re
import runpy
import shlex
from pathlib import Path

import pytest
from people import photo_of, save

import fusiform
from fusiform import cli

DOCS = Path(__file__).parents[1] / "docs"


def examples(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL))


@pytest.fixture
def collection(own_model, tmp_path, monkeypatch):
    # The bundled model takes all the invented people for the one they are made from.
    fusiform.Memory(tmp_path / "family.db", encoder=own_model).close()
    for name, shot in [("ada1.jpg", 0), ("ada2.jpg", 1), ("party.jpg", 2)]:
        save(photo_of(1, shot), tmp_path / name)
    save(photo_of(2), tmp_path / "holiday" / "1.jpg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FUSIFORM_MEMORY", "family.db")


def test_the_python_page_runs(collection, capsys):
    exec(examples("python.md", "python"), {})
    assert "Person(person='Grace', familiar=True, faces=1)" in capsys.readouterr().out


def test_the_guide_runs(collection, run, tmp_path):
    sidecar = tmp_path / "holiday" / "1.jpg.xmp"
    for line in examples("guide.md", "sh").splitlines():
        if "forget" in line:
            assert "Grace" in sidecar.read_text()
        result = run(*shlex.split(line)[1:])
        assert result.status == 0, (line, result.err)
    assert result.out == "Forgot Grace: 1 face\n"
    assert "Grace" not in sidecar.read_text()


def test_the_science_page_shows_its_effects(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(examples("science.md", "python"), values := {})
    assert values["upright"] > values["inverted"] and values["aligned"] < values["misaligned"]


def test_every_command_is_documented():
    page = (DOCS / "commands.md").read_text()
    names = [command.callback.__name__ for command in cli.app.registered_commands]
    assert [name for name in names if f"| `{name}" not in page] == []


def test_links_lead_somewhere():
    pages = [DOCS.parent / "README.md", *DOCS.glob("*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\(([^)#]+)", page.read_text())
    ]
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_reference_is_what_the_docstrings_say():
    reference = runpy.run_path(str(DOCS / "reference.py"))
    assert reference["PAGE"].read_text() == reference["page"](), "run python docs/reference.py"
