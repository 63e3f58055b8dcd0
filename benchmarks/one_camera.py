"""The bundled models on a collection from one camera and room, given as a folder per person."""

import itertools
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from memory import Ours, pairwise, perceive_once

import fusiform
from fusiform.api.verify import main_face_of, verdict_for
from fusiform.io.folders import people_in
from fusiform.perception import Perception


def verdicts(encoder, photos):
    perception = Perception.load(encoder)
    portraits = {}
    for photo in photos:
        with suppress(fusiform.NoFaceError):
            portraits[photo] = main_face_of(perception, photo)[1]
    said_same = {True: [], False: []}
    for (first, a), (second, b) in itertools.combinations(portraits.items(), 2):
        verdict = verdict_for(a.compared_with(b, perception.encoder.calibration)[0])
        said_same[Path(first).parent == Path(second).parent].append(verdict == "same")
    own, strangers = np.mean(said_same[True]), np.mean(said_same[False])
    print(f"  verify says same: {own:.1%} of one person's pairs, {strangers:.2%} of strangers'")


def naming(system, people, enrolled, views):
    """Everyone is enrolled once, in galleries of this size."""
    strangers, known = [], []
    for names in np.reshape(list(people)[: len(people) // enrolled * enrolled], (-1, enrolled)):
        gallery = {name: people[name][:views] for name in names.tolist()}
        probes = [(name, photo) for name, own in people.items() for photo in own[views:]]
        answers = system.names(gallery, [photo for _, photo in probes])
        for (name, _), answer in zip(probes, answers, strict=True):
            if name in gallery:
                known.append(answer == name)
            else:
                strangers.append(answer is not None)
    print(
        f"  {enrolled} enrolled from {views} each: "
        f"{np.mean(strangers):.2%} of strangers named, {np.mean(known):.1%} of the known"
    )


def main():
    people = people_in(sys.argv[1])
    photos = [photo for own in people.values() for photo in own]
    for encoder in ("hierarchy", "sface"):
        print(encoder)
        verdicts(encoder, photos)
        perceive_once(encoder)
        with tempfile.TemporaryDirectory() as scratch:
            system = Ours(encoder, scratch)
            for enrolled, views in [(1, 1), (1, 5), (20, 5)]:
                naming(system, people, enrolled, views)
            print(f"  grouped: {pairwise(photos, system.groups(photos))}")


if __name__ == "__main__":
    main()
