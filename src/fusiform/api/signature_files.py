"""Saving any number of signatures as one .npz file, in constant memory."""

import json
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from numpy.lib import format as npy

from fusiform.encoders.interface import Encoder
from fusiform.io.files import replacing
from fusiform.io.photos import PathLike
from fusiform.results import Face, Faces


def row_type(encoder: Encoder) -> np.dtype[np.void]:
    """Return the fields that an `Encoding` has for each face, apart from the photo's name."""
    return np.dtype(
        [
            ("indices", np.int64),
            ("boxes", np.int32, 4),
            ("scores", np.float32),
            ("landmarks", np.float32, (5, 2)),
            ("qualities", np.float32),
            ("signatures", np.float32, encoder.dimensions),
        ]
    )


def rows_of(index: int, faces: Faces[Face]) -> list[tuple[Any, ...]]:
    """Return the `faces` of the photo at `index`, as rows of that type."""
    return [(index, f.box, f.score, f.landmarks, f.quality, f.signature) for f in faces]


def save_signatures(
    seen: Iterable[tuple[int, Faces[Face]]], encoder: Encoder, path: PathLike
) -> int:
    """Write the arrays of an `Encoding`, and return their number of rows.

    An array's header states its shape, which is known only at the end, so rows wait on disk.

    Parameters
    ----------
    seen
        Each photo's index, and its faces with their signatures.
    encoder
        What made them. Its name and fingerprint are saved as `encoder` and `fingerprint`.
    path
        The .npz file, which appears only once it is whole.

    Raises
    ------
    DataError
        If `path` is a folder, a photo or a memory.
    """
    folder, kind = Path(path).parent, row_type(encoder)
    with (
        replacing(path) as file,
        TemporaryFile("w+", dir=folder) as names,
        TemporaryFile(dir=folder) as spool,
    ):
        rows, longest = 0, 1
        for index, faces in seen:
            names.write(f"{json.dumps(faces.photo)}\n" * len(faces))
            spool.write(np.array(rows_of(index, faces), kind).tobytes())
            rows, longest = rows + len(faces), max(longest, len(faces.photo) if faces else 1)

        def column(name: str) -> Iterator[bytes]:
            spool.seek(0)
            for block in iter(partial(spool.read, 4096 * kind.itemsize), b""):
                yield np.frombuffer(block, kind)[name].tobytes()

        names.seek(0)
        text = np.dtype((np.str_, longest))
        with zipfile.ZipFile(file, "w") as archive:
            padded = (np.array(json.loads(line), text).tobytes() for line in names)
            _add(archive, "photos", text, (rows,), padded)
            for name in kind.names or ():
                _add(archive, name, kind[name].base, (rows, *kind[name].shape), column(name))
            for name, value in (("encoder", encoder.name), ("fingerprint", encoder.fingerprint)):
                scalar = np.array(value)
                _add(archive, name, scalar.dtype, (), [scalar.tobytes()])
    return rows


def _add(
    archive: zipfile.ZipFile,
    name: str,
    dtype: np.dtype[Any],
    shape: tuple[int, ...],
    blocks: Iterable[bytes],
) -> None:
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
        npy.write_array_header_1_0(member, header)
        member.writelines(blocks)
