"""Rebuild a bundled network. README.md, beside this file, says what it needs."""

import argparse
from pathlib import Path

from fusiform.encoders import builtin
from fusiform.finders.builtin import finder
from fusiform.io import downloads
from training import conversion
from training.encoder import EncoderTraining
from training.finder import FinderTraining
from training.labelling import YuNetLabeller, own_labels
from training.optimisation import Budget, optimise, use_best_device
from training.preparation import prepare
from training.renders import write_renders
from training.sources import Sources

NETWORKS = {
    "finder": (FinderTraining, finder.WEIGHTS, 48),
    "encoder": (EncoderTraining, builtin.WEIGHTS, 96),
}
"""Each with its bundled file, and the batch that suits one core."""
RESUMED_RATE = 0.6


def prepare_corpus(photos: Path, network: str) -> Path:
    if not (photos / "renders").exists():
        write_renders(photos / "renders")
    corpus, sources = photos / "corpus" / network, Sources(photos)
    if network == "finder":
        splits, labeller = sources.splits(), YuNetLabeller(downloads.YUNET.read())
    else:
        splits, labeller = sources.portraits(), own_labels
    for name, split in splits.items():
        prepare(name, split.kind, split.training, labeller, corpus / "training")
        if name in ("fairface", "lfw"):
            prepare(name, split.kind, split.development, labeller, corpus / "development")
    return corpus


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("photos", type=Path, help="the folder of training sets")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--batch", type=int, help="768 suits a large GPU")
    parser.add_argument("--resume", action="store_true", help="start from the bundled weights")
    parser.add_argument("--out", type=Path, help="by default, the bundled file")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()

    kind, bundled, batch = NETWORKS[given.network]
    corpus = prepare_corpus(given.photos, given.network)
    use_best_device(given.seed)
    training = kind(corpus, given.batch or batch)
    if given.resume:
        conversion.resume(training, bundled)
    budget = Budget(given.minutes, rate=RESUMED_RATE if given.resume else 1)
    optimise(training, budget, corpus / "checkpoint")
    conversion.bundle(training, given.out or bundled)


if __name__ == "__main__":
    main()
