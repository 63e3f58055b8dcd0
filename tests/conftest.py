import json
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import stand_ins
from hypothesis import settings
from people import write_folders

import fusiform
from fusiform import cli, perception

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Nothing is read from the user's cache, or left in it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "FUSIFORM_CACHE",
            os.environ.get("FUSIFORM_TEST_CACHE") or str(tmp_path_factory.mktemp("cache")),
        )
        yield


@pytest.fixture(scope="session")
def builtin():
    return fusiform.load_face_model()


@pytest.fixture(scope="session")
def data():
    if "FUSIFORM_DATA" not in os.environ:
        pytest.skip("FUSIFORM_DATA is not set")
    return Path(os.environ["FUSIFORM_DATA"])


@pytest.fixture(scope="session")
def people_folder(tmp_path_factory):
    return write_folders(tmp_path_factory.mktemp("people"), range(16), shots=4)


@pytest.fixture(scope="session")
def own_model(people_folder, tmp_path_factory):
    return fusiform.train(people_folder, tmp_path_factory.mktemp("model") / "own.safetensors").model


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """A folder, and the address at which it is served."""
    folder = tmp_path / "published"
    folder.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield folder, f"http://127.0.0.1:{server.server_port}/"
    server.shutdown()


class Run:
    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(capfd, monkeypatch, tmp_path):
    """Run the command line in this process, from a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["fusiform", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return Run(stop.value.code, *capfd.readouterr())

    return run


@pytest.fixture
def stand_in_finder(monkeypatch):
    monkeypatch.setattr(perception, "load_finder", lambda *_: stand_ins.Finder())


@pytest.fixture
def open_memory(tmp_path, stand_in_finder):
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
