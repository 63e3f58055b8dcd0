"""What the benchmarks share."""

import os
import sys
from pathlib import Path


def data_folder():
    if "FUSIFORM_DATA" not in os.environ:
        sys.exit("Set FUSIFORM_DATA to a folder that holds lfw/, lfw-protocol/ and models/")
    return Path(os.environ["FUSIFORM_DATA"])


def lfw_people():
    """Each person's photos."""
    return {
        folder.name: sorted(map(str, folder.glob("*.jpg")))
        for folder in sorted((data_folder() / "lfw").iterdir())
    }
