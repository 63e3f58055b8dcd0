import pytest

from fusiform.cli.output import Output


@pytest.mark.parametrize("count", [2, 300])
def test_tables_of_any_length_keep_names_as_text(count, capsys):
    Output(as_json=False).table(
        [], [["[red]\x1b[2J", str(row)] for row in range(count)], "Who", "N"
    )
    assert capsys.readouterr().out.splitlines()[-1].split() == ["[red]\\x1b[2J", str(count - 1)]
