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
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.models import colouring, parts
from fusiform.face3d.models.morphable import FaceModel
from fusiform.io.downloads import fetch
from fusiform.parallel import ordered_map

URL = (
    "https://raw.githubusercontent.com/ICT-VGL/ICT-FaceKit/"
    "da5f95a607f5e6b37755b38d3385d7f2853732e5/FaceXModel/"
)
NEUTRAL, INDICES = "generic_neutral_mesh.obj", "vertex_indices.json"
IDENTITIES = [f"identity{index:03}" for index in range(100)]
FILES = [NEUTRAL, INDICES, *(f"{name}.obj" for name in IDENTITIES)]
SHA256 = "603f3b6cd1143723c3f811a96454753f7d06d49ee865883d3fa3e31334b5584f"
"""Of the hexadecimal checksums of `FILES`, joined in order."""
PACKED = "modes.npz.xz"
LARGEST_FILE = 128 * 2**20

VERTICES = 26_719
HEAD, MOUTH_SOCKET = range(11_248), range(11_248, 13_294)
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


def build(folder: Path) -> FaceModel:
    """Return the model in `folder`, with synthetic colours.

    Raises ModelError if that is neither ICT-FaceKit's FaceXModel nor its compact form.
    """
    try:
        neutral, triangles = read_neutral(folder)
        landmarks = np.array(json.loads(_content(folder / INDICES))["idx_to_landmark_verts"])
        kept = np.array([*HEAD, *MOUTH_SOCKET, *EYE_SHELLS])
        modes = np.stack([mode[kept] for mode in _modes(folder, neutral)], axis=2, dtype=np.float32)
        vertices = parts.centred(neutral[kept], landmarks.reshape(68))
    except (OSError, ValueError, KeyError, IndexError, EOFError, lzma.LZMAError) as error:
        raise ModelError(f"{folder} is not ICT-FaceKit's FaceXModel folder: {error}") from error
    is_socket = np.isin(kept, MOUTH_SOCKET)
    anatomy = colouring.Anatomy(vertices, landmarks, np.isin(kept, EYE_SHELLS), is_socket)
    colours, colour_modes = colouring.paint(anatomy)
    mean = Mesh(vertices, among(triangles, kept), colours)
    shape_modes = parts.split(vertices, landmarks, modes)
    return parts.assemble("ict-1", mean, landmarks, shape_modes, colour_modes)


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
    if not (folder / PACKED).exists():
        files = (folder / f"{name}.obj" for name in IDENTITIES)
        yield from (_vertices(_content(file), file.name) - neutral for file in files)
        return
    # The compact form: differences from one vertex to the next, in thousandths of a unit.
    packed = np.load(io.BytesIO(_content(folder / PACKED)))
    steps = dict(zip(packed["names"], packed["steps"], strict=True))
    yield from (steps[name].cumsum(axis=1).T * (MM_PER_UNIT / 1000) for name in IDENTITIES)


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
