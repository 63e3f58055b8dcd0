"""Measure the activation ranges with which SFace is quantised on a user's machine.

    python training/sface_ranges.py fair_face/train

It rewrites src/fusiform/models/sface.ranges: three numbers for each channel, and no weights.
"""

import random
import sys
from pathlib import Path

from fusiform.api.calibrate import main_faces
from fusiform.encoders.onnx import SFACE_RANGES
from fusiform.perception import Perception

PHOTOS = 1500

if __name__ == "__main__":
    photos = random.Random(0).sample(sorted(map(str, Path(sys.argv[1]).rglob("*.jpg"))), PHOTOS)
    SFACE_RANGES.unlink(missing_ok=True)
    perception = Perception.load("sface", "yunet")
    perception.encoder.tune(main_faces(perception, photos))
