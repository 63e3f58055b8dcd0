"""ICT-FaceKit's scanned shape model (USC Institute for Creative Technologies, MIT licence)."""

import hashlib
import io
import json
import lzma
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.errors import ModelError
from fusiform.face3d.models import parts
from fusiform.face3d.models.anatomy import Anatomy
from fusiform.face3d.models.learned import Learned, colouring
from fusiform.face3d.models.morphable import EXPRESSIONS, FaceModel
from fusiform.io.downloads import fetch
from fusiform.parallel import ordered_map

URL = (
    "https://raw.githubusercontent.com/ICT-VGL/ICT-FaceKit/"
    "da5f95a607f5e6b37755b38d3385d7f2853732e5/FaceXModel/"
)
NEUTRAL, INDICES = "generic_neutral_mesh.obj", "vertex_indices.json"
IDENTITIES = [f"identity{index:03}" for index in range(100)]


def _both(**weights: float) -> dict[str, float]:
    return {f"{name}_{side}": weight for name, weight in weights.items() for side in "LR"}


RECIPES = {
    "smile": _both(mouthSmile=1, cheekSquint=0.3),
    "frown": _both(mouthFrown=0.8),
    "jaw_open": {"jawOpen": 0.6},
    "upper_lip_up": _both(mouthUpperUp=0.7),
    "lower_lip_down": _both(mouthLowerDown=0.8),
    "stretch": _both(mouthStretch=0.4, mouthDimple=0.6),
    "pucker": {"mouthPucker": 0.8},
    "press": {"mouthRollLower": 0.5, "mouthRollUpper": 0.5},
    "mouth_left": {"mouthRight": 0.5},
    "mouth_right": {"mouthLeft": 0.5},
    "brows_up": _both(browInnerUp=0.8, browOuterUp=0.8),
    "brows_down": _both(browDown=0.8),
    "blink": _both(eyeBlink=1),
    "squint": _both(eyeSquint=1),
    "look_left": {"eyeLookIn_L": 0.7, "eyeLookOut_R": 0.7},
    "look_right": {"eyeLookOut_L": 0.7, "eyeLookIn_R": 0.7},
}
"""Each expression as a mix of ICT's blendshapes, whose left is the head's own."""
BLENDSHAPES = sorted({shape for recipe in RECIPES.values() for shape in recipe})
FILES = [NEUTRAL, INDICES, *(f"{name}.obj" for name in IDENTITIES + BLENDSHAPES)]
SHA256 = "41bfb9eb36a086110aef25f48061236abc42814afefc47789eb9da1c67e34009"
"""Of the hexadecimal checksums of `FILES`, joined in order."""
PACKED = "modes.npz.xz"
LARGEST_FILE = 128 * 2**20

VERTICES = 26_719
HEAD, MOUTH_SOCKET, TEETH = range(11_248), range(11_248, 13_294), range(17_039, 21_451)
HIDDEN_TEETH = 2.0
"""Those behind this depth never show."""
EYE_SHELLS = [*range(21_451, 22_221), *range(23_021, 23_791)]
"""The irises lie hidden behind these, so they are left out and painted on the shells."""
MM_PER_UNIT = 10


def download(folder: Path) -> Path:
    """Fetch the files into `folder`, going on from an earlier try, and return it.

    Raises DataError if a download fails, and ModelError if the checksum does not match.
    """

    def checksum(name: str) -> str:
        return hashlib.sha256(fetch(URL + name, folder / name).read_bytes()).hexdigest()

    if hashlib.sha256("".join(ordered_map(checksum, FILES, 4)).encode()).hexdigest() != SHA256:
        shutil.rmtree(folder)
        raise ModelError("the download of ICT-FaceKit does not match its checksum; try again")
    return folder


def build(folder: Path, learned: Learned) -> FaceModel:
    """Return the model in `folder`, with the `learned` colours.

    Raises ModelError if that is neither ICT-FaceKit's FaceXModel nor its compact form.
    """
    try:
        neutral, triangles = read_neutral(folder)
        landmarks = np.array(json.loads(_content(folder / INDICES))["idx_to_landmark_verts"])
        neutral_in_place = parts.centred(neutral, landmarks.reshape(68))
        front_teeth = [at for at in TEETH if neutral_in_place[at, 2] > HIDDEN_TEETH]
        kept = np.array([*HEAD, *MOUTH_SOCKET, *EYE_SHELLS, *front_teeth])
        modes = np.stack([mode[kept] for mode in _modes(folder, neutral)], axis=2, dtype=np.float32)
    except (OSError, ValueError, KeyError, IndexError, EOFError, lzma.LZMAError) as error:
        raise ModelError(f"{folder} is not ICT-FaceKit's FaceXModel folder: {error}") from error
    regions = (np.isin(kept, own) for own in (EYE_SHELLS, [*MOUTH_SOCKET, *TEETH], TEETH))
    head = Anatomy(neutral_in_place[kept], among(triangles, kept), landmarks, *regions)
    layout = head.vertices, head.triangles, landmarks
    identities, blendshapes = np.split(modes, [len(IDENTITIES)], axis=2)
    mixes = [[RECIPES[name].get(shape, 0) for name in EXPRESSIONS] for shape in BLENDSHAPES]
    shape = parts.Modes(head.vertices, parts.components(*layout, identities), blendshapes @ mixes)
    return parts.assemble("ict-2", *layout, shape, colouring(learned, head))


def read_neutral(folder: Path) -> tuple[Floats, Ints]:
    """Return the vertices, in millimetres, and the triangles of the mean head in `folder`.

    Raises OSError if its file cannot be read, and ValueError if it holds another mesh.
    """
    packed = folder / f"{NEUTRAL}.xz"
    text = _content(packed if packed.exists() else folder / NEUTRAL)
    polygons = [re.findall(rb" (\d+)", line) for line in re.findall(rb"(?m)^f( .*)", text)]
    fans = [(p[0], p[at], p[at + 1]) for p in polygons for at in range(1, len(p) - 1)]
    return _vertices(text, NEUTRAL), np.array(fans, np.int64).reshape(-1, 3) - 1


def among(triangles: Ints, kept: Ints) -> Ints:
    """Return the `triangles` of the `kept` vertices, renumbered."""
    numbers = np.full(VERTICES, -1)
    numbers[kept] = np.arange(len(kept))
    return numbers[triangles][(numbers[triangles] >= 0).all(axis=1)]


def _modes(folder: Path, neutral: Floats) -> Iterator[Floats]:
    names = IDENTITIES + BLENDSHAPES
    if not (folder / PACKED).exists():
        files = (folder / f"{name}.obj" for name in names)
        yield from (_vertices(_content(file), file.name) - neutral for file in files)
        return
    # The compact form: differences from one vertex to the next, in thousandths of a unit.
    packed = np.load(io.BytesIO(_content(folder / PACKED)))
    steps = dict(zip(packed["names"], packed["steps"], strict=True))
    yield from (steps[name].cumsum(axis=1).T * (MM_PER_UNIT / 1000) for name in names)


def _content(path: Path) -> bytes:
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise ValueError(f"{path.name} is over the limit of {LARGEST_FILE >> 20} MB")
    return content


def _vertices(text: bytes, name: str) -> Floats:
    rows = re.findall(rb"\nv (.*)", text)
    if len(rows) != VERTICES:
        raise ValueError(f"{name} has {len(rows):,} vertices, not {VERTICES:,}")
    return MM_PER_UNIT * np.loadtxt(rows, usecols=(0, 1, 2))
