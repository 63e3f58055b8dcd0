import lzma
from pathlib import Path

import pytest


@pytest.fixture
def format1():
    """The folder of files that earlier releases wrote."""
    return Path(__file__).parent / "format1"


@pytest.fixture
def old_file(format1, tmp_path):
    path = tmp_path / "old.db"
    path.write_bytes(lzma.decompress((format1 / "memory.db.xz").read_bytes()))
    return path
