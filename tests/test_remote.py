import os
import signal

import numpy as np
import pytest
from distributed import Client, LocalCluster

import fusiform
from fusiform import batch
from fusiform.errors import ClusterError


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with LocalCluster(dashboard_address=None, **settings) as workers, Client(workers) as client:
        yield client


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(batch, "REMOTE_PHOTOS", 3)


def test_workers_encode_as_this_process_does(client, people_folder, own_model, monkeypatch):
    monkeypatch.chdir(people_folder.parent)
    photos = [people_folder.name, "missing.jpg", np.zeros((60, 60), np.uint8)]
    here, there = (fusiform.encode(photos, encoder=own_model, client=own) for own in (None, client))
    assert here.photos.tolist() == there.photos.tolist() and len(here.photos) >= 64
    assert (here.boxes == there.boxes).all()
    assert np.vecdot(here.signatures, there.signatures).min() > 0.9999
    assert list(map(str, there.errors)) == list(map(str, here.errors)) and len(here.errors) == 1


def test_a_killed_worker_loses_and_doubles_nothing(client, people_folder, own_model, tmp_path):
    with fusiform.Memory(tmp_path / "here.db", encoder=own_model) as memory:
        expected = (
            [faces.faces for faces in memory.scan(people_folder)],
            memory.sleep(),
            memory.people(),
        )
    victim = next(iter(client.run(os.getpid).values()))

    def photos():
        for index, photo in enumerate(sorted(people_folder.rglob("*.*"))):
            if index == 30:
                os.kill(victim, signal.SIGKILL)
            yield photo

    with (
        pytest.MonkeyPatch.context() as patch,
        fusiform.Memory(tmp_path / "there.db", encoder=own_model) as memory,
    ):
        patch.setattr("fusiform.memory.intake.BATCH", 4)
        scan = memory.scan(photos(), client=client)
        boxes = [[(face.id, face.box) for face in faces] for faces in scan]
        assert boxes == [[(face.id, face.box) for face in faces] for faces in expected[0]]
        assert memory.sleep() == expected[1]
        assert [one.faces for one in memory.people()] == [one.faces for one in expected[2]]
        assert len(memory.scan(people_folder, client=client)) == len(scan)
        assert memory.sleep().groups == expected[1].groups
    assert victim not in client.run(os.getpid).values()


def test_the_commands_take_an_address(client, run, people_folder):
    address, folder = client.scheduler.address, next(people_folder.iterdir())
    assert run("encode", folder, "--out", "a.npz", "--cluster", address).status == 0
    scan = run("scan", folder, "--memory", "m.db", "--cluster", address, "--json")
    assert len(scan.records) == 4 == len(set(np.load("a.npz")["photos"]))
    assert "no Dask scheduler answers" in run("scan", folder, "--cluster", "nonsense://x").err


def test_an_encoder_that_workers_cannot_load_is_named(client, people_folder):
    unsaved = type(fusiform.load_encoder("hierarchy"))(fusiform.load_encoder("hierarchy").model)
    with pytest.raises(ClusterError, match="a worker cannot load the encoder"):
        fusiform.encode(people_folder, encoder=unsaved, client=client)
