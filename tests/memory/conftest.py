import pytest
import stand_ins

import fusiform
from fusiform import perception


@pytest.fixture(autouse=True)
def stand_in_finder(monkeypatch):
    monkeypatch.setattr(perception, "load_finder", lambda *_: stand_ins.Finder())


@pytest.fixture
def open_memory(tmp_path):
    opened = []

    def open_memory(name="memory.db", **options):
        options.setdefault("encoder", stand_ins.Encoder())
        opened.append(fusiform.Memory(tmp_path / name, **options))
        return opened[-1]

    yield open_memory
    for memory in opened:
        memory.close()


@pytest.fixture
def memory(open_memory):
    return open_memory()


@pytest.fixture
def collection(tmp_path):
    """Three shots of person 1, two of person 2 (one beside person 1), and one of person 3."""
    photos = {
        "a": [(1, 0)],
        "b": [(1, 1)],
        "c": [(1, 2), (2, 0)],
        "d": [(2, 1)],
        "e": [(3, 0)],
        "f": [],
    }
    for name, faces in photos.items():
        stand_ins.write(tmp_path / "album" / f"{name}.png", *faces)
    return tmp_path / "album"
