import re
from pathlib import Path

from people import photo_of, save

import fusiform
from fusiform import cli

DOCS = Path(__file__).parents[1] / "docs"


def test_the_python_page_runs(own_model, tmp_path, monkeypatch, capsys):
    # The bundled model takes all the invented people for the one they are made from.
    fusiform.Memory(tmp_path / "family.db", encoder=own_model).close()
    for name, shot in [("ada1.jpg", 0), ("ada2.jpg", 1), ("party.jpg", 2)]:
        save(photo_of(1, shot), tmp_path / name)
    save(photo_of(2), tmp_path / "holiday" / "1.jpg")
    monkeypatch.chdir(tmp_path)
    exec(
        "".join(re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)), {}
    )
    assert "Person(person='Grace', familiar=True, faces=1)" in capsys.readouterr().out


def test_every_command_is_documented():
    page = (DOCS / "commands.md").read_text()
    names = [command.callback.__name__ for command in cli.app.registered_commands]
    assert [name for name in names if f"| `{name}" not in page] == []
