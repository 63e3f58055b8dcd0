"""Random histories of an album and its memory, in which nothing that was said may be lost."""

import random
import shutil
from contextlib import suppress

import numpy as np
import pytest
import stand_ins
from kills import RandomMoment
from PIL import Image
from PIL.PngImagePlugin import PngInfo

import fusiform
from fusiform.api import inventory
from fusiform.errors import RequestError
from fusiform.memory import intake

NAMES = ["Ada", "Bob", "May"]


class Household:
    """An album, its memory, and `named`: the columns of each file that must have a name."""

    def __init__(self, folder, seed):
        self.rng, self.path = random.Random(seed), folder / "memory.db"
        self.album = folder / "Ada in May"
        for shot in range(4):
            people = self.rng.sample(range(4), self.rng.randint(1, 2))
            stand_ins.write(self.album / f"{shot}.png", *((person, shot) for person in people))
        self.named = {path: {} for path in self.album.iterdir()}
        self.open()
        self.memory.scan(self.album)

    def open(self):
        self.memory = fusiform.Memory(self.path, encoder=stand_ins.Encoder(), jobs=1)
        self.memory._store._database.execute("PRAGMA synchronous = OFF")

    def confirmed(self):
        """The name, path and column of each confirmed face. The path is None if there is none."""
        return {
            (face.person, file and file.path, face.box[0] // 100)
            for photo in inventory.every_photo(self.memory)
            for face in photo.faces
            if face.id in photo.confirmed
            for file in photo.files or [None]
        }

    def everything(self):
        return [(photo.files, photo.faces) for photo in inventory.every_photo(self.memory)]

    def touch_files(self):
        for _ in range(self.rng.randint(1, 3)):
            path = self.rng.choice(sorted(self.named))
            other = self.album / f"{self.rng.getrandbits(32)}.png"
            match self.rng.choice(["copy", "move", "retag", "retag"]):
                case "copy":
                    self.named[shutil.copy(path, other)] = self.named[path]
                case "move":
                    self.named[path.rename(other)] = self.named.pop(path)
                case "retag":
                    tags = PngInfo()
                    tags.add_text("Title", other.stem)
                    Image.fromarray(np.array(Image.open(path))).save(path, pnginfo=tags)

    def kill_a_scan(self):
        moment = RandomMoment(self.path, random.Random(self.rng.random()))
        database = self.memory._store._database
        database.execute("PRAGMA cache_size = 1")
        database.execute("PRAGMA cache_spill = 1")
        database._connection.set_trace_callback(moment.consider)
        self.memory.scan(self.album)
        self.memory.close()
        moment.restore()
        self.open()

    def rescan(self):
        names = {name for name, _, _ in self.confirmed()}
        self.memory.scan(self.album)
        confirmed = self.confirmed()
        assert {name for name, path, _ in confirmed if path} == names
        places = {(path, column) for _, path, column in confirmed}
        assert places >= {(str(path), at) for path, own in self.named.items() for at in own}

    def act(self):
        state = self.everything()
        faces = [face for _, own in state for face in own]
        if not faces:
            return
        face, name = self.rng.choice(faces), self.rng.choice(NAMES)
        before = self.confirmed()
        verb = self.rng.choice(["name"] * 6 + ["reject", "dismiss", "forget"])
        arguments = {"name": (face.id, name), "forget": (face.person,)}.get(verb, (face.id,))
        with suppress(RequestError):
            getattr(self.memory, verb)(*arguments)
        now = self.confirmed()
        assert {one[0] for one in before ^ now} <= {face.person, name}
        assert {one[0] for one in before - now} <= {face.person}
        if verb != "forget" and (after := self.everything()) != state:
            self.memory.undo()
            assert self.everything() == state
            self.memory.redo()
            assert self.everything() == after

    def travel(self):
        with suppress(RequestError):
            self.rng.choice([self.memory.undo, self.memory.undo, self.memory.redo])()

    def note_names(self):
        confirmed = self.confirmed()
        for path in self.named:
            self.named[path] = {column for _, own, column in confirmed if own == str(path)}


@pytest.mark.parametrize("seed", range(12))
def test_no_name_is_lost_and_no_act_touches_someone_else(
    tmp_path, stand_in_finder, monkeypatch, seed
):
    monkeypatch.setattr(intake, "BATCH", [1, 3, 256][seed % 3])
    home = Household(tmp_path, seed)
    for _ in range(6):
        for _ in range(3):
            home.rng.choice([home.act] * 4 + [home.travel, home.memory.sleep])()
        home.note_names()
        home.touch_files()
        if home.rng.random() < 0.2:
            home.kill_a_scan()
        home.rescan()
    home.memory.close()
