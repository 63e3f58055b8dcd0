"""`verify` on the pairs of LFW's folds 8 to 10, whose people taught and calibrated nothing."""

import argparse
from functools import partial

import numpy as np
from alterations import ALTERATIONS
from common import data_folder, lfw_people
from PIL import Image

import fusiform
from fusiform.experiments.evaluation.pairs import read_pairs
from fusiform.experiments.evaluation.variants import VARIANTS, generator_for
from fusiform.parallel import ordered_map

SECOND_PHOTO = ("masked", "in sunglasses", "blurred", "as an old print")


def photos_of(pair, change):
    paths = pair.first, pair.second
    first, second = (Image.open(path).convert("RGB") for path in paths)
    if change in SECOND_PHOTO:
        return np.asarray(first), np.asarray(ALTERATIONS[change](second))
    return [
        VARIANTS[change](np.asarray(picture), generator_for(path, 0))
        for picture, path in zip((first, second), paths, strict=True)
    ]


def judge(encoder, change, pair):
    """Whether it is right at even odds, whether it commits, and whether it then is right."""
    try:
        result = fusiform.verify(*photos_of(pair, change), encoder=encoder)
    except fusiform.NoFaceError:
        return False, False, False
    is_right = (result.probability > 0.5) == pair.same
    return is_right, result.verdict != "unsure", is_right and result.verdict != "unsure"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoders", nargs="*", default=["sface"])
    folds = read_pairs(data_folder() / "lfw-protocol" / "pairs.txt", lfw_people())
    pairs = [pair for fold in folds[7:] for pair in fold]
    print("| Encoder | Photos | Accuracy | Commits | Right when it does |\n" + "|---" * 5 + "|")
    for encoder in parser.parse_args().encoders:
        for change in ("original", "jittered", "tight", *SECOND_PHOTO):
            right, commits, both = np.mean(
                list(ordered_map(partial(judge, encoder, change), pairs)), axis=0
            )
            print(
                f"| {encoder} | {change} | {right:.2%} | {commits:.1%} | {both / commits:.2%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
