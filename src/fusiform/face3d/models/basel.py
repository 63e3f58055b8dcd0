"""Basel Face Model files, which users license themselves: 2009 (.mat), 2017 and 2019 (.h5)."""

import hashlib
from pathlib import Path

import h5py
import numpy as np
from scipy.io import loadmat
from scipy.spatial import KDTree

from fusiform.arrays import Floats, Ints
from fusiform.errors import ModelError
from fusiform.face3d.models import builtin, learned, parts
from fusiform.face3d.models.morphable import EXPRESSIONS, NOSE_TIP, FaceModel

MOST_VERTICES, MOST_MODES, MOST_BYTES = 200_000, 1000, 2**31
_Pca = tuple[Floats, Floats]
"""A mean of shape (vertices, 3), and its modes."""


def build(path: Path) -> FaceModel:
    """Return the model in the Basel file at `path`, in our units and parts, with no expressions.

    Raises ModelError if the file is damaged, too large, or of another kind.
    """
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError("it is over the limit of 2 GB")
        read = _read_h5 if h5py.is_hdf5(path) else _read_mat
        (vertices, moves), (colours, tints), triangles = read(path)
        _check(vertices, colours, triangles)
    except Exception as error:  # Both readers report damage with every kind of exception.
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"{path} is not a Basel 2009, 2017 or 2019 model: {reason}") from error
    landmarks = _landmarks(vertices)
    vertices = parts.centred(vertices, landmarks)
    still = np.zeros((*vertices.shape, len(EXPRESSIONS)))
    shape, colour = (
        parts.Modes(mean, parts.components(vertices, triangles, landmarks, modes), still)
        for mean, modes in ((vertices, moves), (colours, tints))
    )
    with path.open("rb") as file:
        fingerprint = f"basel-1-{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"
    return parts.assemble(fingerprint, vertices, triangles, landmarks, shape, colour)


def _read_mat(path: Path) -> tuple[_Pca, _Pca, Ints]:
    """Micrometres, colours to 255, deviations, and clockwise triangles counted from 1."""
    file = loadmat(path, appendmat=False)
    shape, colour = (
        _pca(file[f"{name}MU"] / unit, file[f"{name}PC"], file[f"{name}EV"] / unit)
        for name, unit in (("shape", 1000), ("tex", 255))
    )
    return shape, colour, file["tl"][:, ::-1].astype(np.int64) - 1


def _read_h5(path: Path) -> tuple[_Pca, _Pca, Ints]:
    """Millimetres, colours to 1, variances, and a column per triangle."""
    with h5py.File(path, "r") as file:

        def array(name: str) -> Floats:
            # A small file can declare a huge array.
            if file[name].size > 3 * MOST_VERTICES * MOST_MODES // 4:
                raise ValueError(f"{name} is too large")
            return file[name][()]

        shape, colour = (
            _pca(
                array(f"{name}/model/mean"),
                array(f"{name}/model/pcaBasis"),
                np.sqrt(array(f"{name}/model/pcaVariance")),
            )
            for name in ("shape", "color")
        )
        return shape, colour, array("shape/representer/cells").T.astype(np.int64)


def _pca(mean: Floats, axes: Floats, deviations: Floats) -> _Pca:
    if mean.size > 3 * MOST_VERTICES or deviations.size > MOST_MODES:
        raise ValueError(f"it is over {MOST_VERTICES:,} vertices or {MOST_MODES:,} modes")
    modes = np.multiply(axes, deviations.ravel(), dtype=np.float32)
    if not (np.isfinite(mean).all() and np.isfinite(modes).all()):
        raise ValueError("it holds values that are not finite")
    return mean.reshape(-1, 3).astype(np.float64), modes.reshape(mean.size // 3, 3, deviations.size)


def _check(vertices: Floats, colours: Floats, triangles: Ints) -> None:
    if colours.shape != vertices.shape:
        raise ValueError("its shape and colour have different vertices")
    if triangles.shape[1:] != (3,) or not 0 <= triangles.min() <= triangles.max() < len(vertices):
        raise ValueError("its triangles do not index its vertices")
    if not 90 < (width := np.ptp(vertices[:, 0])) < 400:
        raise ValueError(f"its mean face is {width:.3g} mm wide")


def _landmarks(vertices: Floats) -> Ints:
    """The files share no list of landmarks, so the built-in head's are carried over.

    Its face is laid nose to nose with this one, then stretched to fit by iterated closest points.
    """
    own = builtin.build(learned.bundled())
    head, marks = own.mean.vertices, own.landmarks
    face = head[(head[:, 2] > -15) & (head[:, 1] < 66)]
    points = np.column_stack([np.vstack([head[marks], face]), np.ones(68 + len(face))])
    moved = points[:, :3] - points[NOSE_TIP, :3] + vertices[vertices[:, 2].argmax()]
    tree = KDTree(vertices)
    for _ in range(20):
        moved = points @ np.linalg.lstsq(points, vertices[tree.query(moved)[1]])[0]
    return tree.query(moved[:68])[1]
