"""How many actions it takes to name 95% of 1,000 photos of 50 unseen people on the review page.

A simulated user knows who is who. Sending a name or an answer is one action, and so is opening a
group, and each tile or selection that they toggle. LFW labels only a photo's main face, so the user
unticks any other, even where it does show the group's person.

    python -m benchmarks.naming [--development] [--cache DIR] [ENCODER ...]
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import fusiform
from fusiform.api.memory import transaction
from fusiform.review import actions, browsing, suggestions
from fusiform.review.seen import SeenFaces
from training.sources import TEST_FOLDS, lfw_people

PEOPLE, PHOTOS, GOAL = 50, 1000, 0.95
DEVELOPMENT_FOLDS = range(5, 8)
"""As many folds as the test has, so that the people have about as many photos."""


def seen(faces):
    return [SeenFaces(sorted(faces), "stranger", None)] if faces else []


class User:
    def __init__(self, state, truth):
        self.state, self.truth, self.actions = state, truth, Counter()
        self.unlabelled = 0

    def tally(self):
        """The main faces named rightly, and wrongly."""
        named = [face for face in self.state.store.browsing.standings(self.truth) if face.name]
        right = sum(face.name == self.truth[face.face] for face in named)
        return right, len(named) - right

    def largest_group(self):
        """Bystanders, whom this user cannot name, are scrolled past."""
        groups = (group["faces"] for group in browsing.groups(self.state.store))
        return next((faces for faces in groups if not self.truth.keys().isdisjoint(faces)), [])

    def name(self, faces):
        ((name, _),) = Counter(filter(None, map(self.truth.get, faces))).most_common(1)
        odd = {face for face in faces if self.truth.get(face) != name}
        # A mixed group is opened, with every face ticked, and the odd ones are unticked.
        self.actions.update(names=1, openings=bool(odd), toggles=len(odd))
        self.unlabelled += len(odd - self.truth.keys())
        actions.name_faces(self.state, seen(set(faces) - odd), name, unticked=seen(odd))

    def answer(self, question):
        faces, offered = {tile["face"] for tile in question["faces"]}, set(question["likely"])
        yes = {face for face in faces if self.truth.get(face) == question["name"]}
        # From the ticks offered, or after clearing them, or after ticking all.
        toggles = min(len(yes ^ offered), 1 + len(yes), 2 + len(faces - yes))
        self.actions.update(answers=1, toggles=toggles)
        actions.answer(self.state, question["name"], seen(yes), seen(faces - yes))


def groups_alone(user):
    if faces := user.largest_group():
        user.name(faces)
    return bool(faces)


def with_questions(user):
    """Name the groups of three or more. Then answer questions while some faces come ticked."""
    faces = user.largest_group()
    question = None if len(faces) > 2 else suggestions.question(user.state)
    if question and (question["likely"] or not faces):
        user.answer(question)
    elif faces:
        user.name(faces)
    return bool(question or faces)


def measure(kind, photos, scanned, scratch):
    with fusiform.Memory(scanned, encoder=kind) as memory:
        truth = {
            faces[0].id: Path(faces.photo).parent.name for faces in memory.scan(photos) if faces
        }
    with fusiform.Memory(slept := shutil.copy(scanned, scratch / "slept.db")) as memory:
        memory.sleep()
    for strategy in (groups_alone, with_questions):
        with (
            fusiform.Memory(shutil.copy(slept, scratch / "named.db")) as memory,
            transaction(memory, write=True) as state,
        ):
            user = User(state, truth)
            while user.tally()[0] < GOAL * len(photos) and strategy(user):
                pass
            kinds = ", ".join(f"{count} {action}" for action, count in user.actions.items())
            print(
                f"{kind}, {strategy.__name__}: {user.actions.total()} actions ({kinds});",
                "{} right, {} wrong;".format(*user.tally()),
                f"{user.unlabelled} unticked only for want of a label",
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoders", nargs="*", default=["builtin", "sface"])
    parser.add_argument("--development", action="store_true", help="use people outside the test")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the scans for next time")
    arguments = parser.parse_args()
    part = "development" if arguments.development else "test"
    people = lfw_people(DEVELOPMENT_FOLDS if arguments.development else TEST_FOLDS)
    galleries = sorted(people.values(), key=len, reverse=True)[:PEOPLE]
    turns = sorted((turn, photo) for own in galleries for turn, photo in enumerate(own))
    photos = sorted(photo for _, photo in turns[:PHOTOS])
    for kind in arguments.encoders:
        with tempfile.TemporaryDirectory() as scratch:
            scanned = Path(arguments.cache or scratch, f"{Path(kind).stem}-{part}.db")
            measure(kind, photos, scanned, Path(scratch))


if __name__ == "__main__":
    main()
