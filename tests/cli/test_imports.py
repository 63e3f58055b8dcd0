"""A command waits only for the libraries that its finder and encoder need."""

import subprocess
import sys

import pytest
from people import PORTRAIT

PLUG_INS = """
import numpy as np
from fusiform.encoders.interface import Encoder
from fusiform.finders.interface import FaceFinder
from fusiform.geometry.detections import Detections
from fusiform.scoring.calibration import Calibration

class Constant(Encoder):
    name = fingerprint = "constant"
    needs_colour, dimensions, calibration = False, 4, Calibration(30, 0.5, 0.9)

    def signatures(self, scene, alignments):
        return np.full((len(alignments), 4), 0.5, np.float32)

class Central(FaceFinder):
    name, needs_colour = "central", False

    def __init__(self, encoder): ...

    def find(self, scene, main_face):
        return Detections.estimated(np.array([[256 + 300j, 100]]), np.ones(1))
"""
DRIVER = """
import sys
from fusiform.encoders.table import ENCODERS, Row
from fusiform.finders.table import FINDERS

ENCODERS["constant"] = Row("plug_ins:Constant", "central")
FINDERS["central"] = FINDERS["builtin"]._replace(loader="plug_ins:Central")
from fusiform import cli
try:
    cli.main()
finally:
    print(*sys.modules)
"""
HEAVY = {"fusiform.hierarchy", "numba", "onnx", "scipy", "sklearn"}


def modules_after(*arguments, folder):
    (folder / "plug_ins.py").write_text(PLUG_INS)
    command = [sys.executable, "-c", DRIVER, *arguments]
    return set(subprocess.check_output(command, cwd=folder, text=True).splitlines()[-1].split())


@pytest.mark.parametrize(
    "command",
    [("find", PORTRAIT), ("verify", PORTRAIT, PORTRAIT), ("encode", PORTRAIT, "--out", "x.npz")],
    ids=lambda command: command[0],
)
def test_a_row_of_each_table_is_enough_and_loads_no_other(command, tmp_path):
    loaded = modules_after(*command, "--encoder", "constant", folder=tmp_path)
    assert "plug_ins" in loaded
    assert not loaded & HEAVY


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "cv2", "rich", *HEAVY}),
        (["verify", PORTRAIT, PORTRAIT], {"sklearn", "matplotlib", "scipy.linalg"}),
    ],
)
def test_commands_load_only_what_they_use(arguments, unwanted, tmp_path):
    loaded = modules_after(*arguments, folder=tmp_path)
    assert "typer" in loaded
    assert not unwanted & loaded
