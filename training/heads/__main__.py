"""Learn the heads' colours, the built-in shape's prior and the recogniser, and bundle them.

    python -m training.heads PHOTOS

Latents then mean something new, so raise the fingerprints of `builtin` and `ict`, and `RECIPE`.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from fusiform.face3d.inference import network_recogniser
from fusiform.face3d.inference.found_face import FoundFace
from fusiform.face3d.inference.state import Estimate
from fusiform.face3d.models import builtin, learned
from fusiform.io import model_files
from fusiform.parallel import ordered_map
from training import conversion
from training.heads.learning import Round, rounds, well_fitted
from training.heads.recogniser import RecogniserTraining
from training.heads.sitters import Sitter, sitters
from training.heads.sittings import BRIEF_LEVELS, sit
from training.optimisation import Budget, optimise, use_best_device

ROUNDS = (400, 500, 2600, 2600)
"""How many faces each fits."""
RECOGNISER_MINUTES = 4


def bundle_recogniser(everyone: Sequence[Sitter], last: Round) -> None:
    use_best_device(0)
    model, good = builtin.build(last.learned), well_fitted(last.sittings)

    def refitted(at: int) -> tuple[FoundFace, Estimate]:
        face = everyone[at].face
        return face, sit(model, face, last.estimates[at], BRIEF_LEVELS).estimate

    training = RecogniserTraining(model, list(ordered_map(refitted, good)))
    with TemporaryDirectory() as folder:
        optimise(training, Budget(RECOGNISER_MINUTES), Path(folder, "checkpoint"))
    training.give_states()
    conversion.bundle(training, network_recogniser.WEIGHTS)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.heads", description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder of training sets")
    everyone = sitters(parser.parse_args().photos, max(ROUNDS))
    *_, last = rounds(everyone, ROUNDS)
    learned.FILE.write_bytes(model_files.to_bytes(last.learned))
    bundle_recogniser(everyone, last)


if __name__ == "__main__":
    main()
