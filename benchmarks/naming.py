"""How many actions it takes to name 95% of 1,000 photos of 50 unseen people on the review page.

A simulated user knows who is who. Sending a name or an answer is one action, and so is each tile
or selection that they toggle.

    python -m benchmarks.naming [ENCODER ...]
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import fusiform
from fusiform.api import inventory
from fusiform.review import browsing
from training.sources import TEST_FOLDS, lfw_people

PEOPLE, PHOTOS, GOAL = 50, 1000, 0.95


class User:
    def __init__(self, memory, truth):
        self.memory, self.truth, self.actions = memory, truth, 0

    def tally(self):
        """The main faces named rightly, and wrongly."""
        photos = inventory.every_photo(self.memory)
        faces = [
            face
            for photo in photos
            for face in photo.faces
            if face.familiar and face.id in self.truth
        ]
        right = sum(face.person == self.truth[face.id] for face in faces)
        return right, len(faces) - right

    def largest_group(self):
        """Bystanders, whom this user cannot name, are scrolled past."""
        for offset in range(0, 10**6, browsing.PAGE):
            cards = browsing.groups(self.memory, offset)
            for card in cards:
                faces = [tile.face for tile in browsing.faces_of(self.memory, card.who)]
                if any(face in self.truth for face in faces):
                    return faces
            if not cards:
                return []

    def name(self, faces):
        ((name, count),) = Counter(
            self.truth[face] for face in faces if face in self.truth
        ).most_common(1)
        # A mixed group is opened, and all but the odd faces are selected.
        self.actions += 1 + (0 if count == len(faces) else 2 + len(faces) - count)
        self.memory.name([face for face in faces if self.truth.get(face) == name], name)

    def answer(self, question):
        yes = {face for face in question.faces if self.truth.get(face) == question.who}
        # From the ticks offered, or after clearing them, or after ticking all.
        no, offered = set(question.faces) - yes, set(question.likely)
        self.actions += 1 + min(len(yes ^ offered), 1 + len(yes), 2 + len(no))
        self.memory.answer(question.who, yes=yes, no=no)


def groups_alone(user):
    if faces := user.largest_group():
        user.name(faces)
    return bool(faces)


def with_questions(user):
    """Name the groups of three or more. Then answer questions while some faces come ticked."""
    faces = user.largest_group()
    question = None if len(faces) > 2 else browsing.question(user.memory)
    if question and (question.likely or not faces):
        user.answer(question)
    elif faces:
        user.name(faces)
    return bool(question or faces)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoders", nargs="*", default=["default", "sface"])
    galleries = sorted(lfw_people(TEST_FOLDS).values(), key=len, reverse=True)[:PEOPLE]
    turns = sorted((turn, photo) for own in galleries for turn, photo in enumerate(own))
    photos = sorted(photo for _, photo in turns[:PHOTOS])
    for kind in parser.parse_args().encoders:
        encoder = None if kind == "default" else kind
        with tempfile.TemporaryDirectory() as scratch:
            with fusiform.Memory(f"{scratch}/scanned.db", encoder=encoder) as memory:
                truth = {
                    faces[0].id: Path(faces.photo).parent.name
                    for faces in memory.scan(photos)
                    if faces
                }
                memory.sleep()
            for strategy in (groups_alone, with_questions):
                with fusiform.Memory(
                    shutil.copy(f"{scratch}/scanned.db", f"{scratch}/m.db")
                ) as memory:
                    user = User(memory, truth)
                    while user.tally()[0] < GOAL * len(photos) and strategy(user):
                        pass
                    print(
                        f"{kind}, {strategy.__name__}: {user.actions} actions;",
                        "{} right, {} wrong".format(*user.tally()),
                    )


if __name__ == "__main__":
    main()
