"""Saving any number of signatures as one .npz file, in constant memory."""

import json
import zipfile
from collections.abc import Iterable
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


def save_signatures(seen: Iterable[Faces[Face]], encoder: Encoder, path: PathLike) -> int:
    """Write the arrays `photos`, `boxes` and `signatures`, and return their number of rows.

    An array's header states its shape, which is known only at the end, so rows wait on disk.

    Parameters
    ----------
    seen
        The faces of each photo, with signatures.
    encoder
        What made them. Its name and fingerprint are saved as `encoder` and `fingerprint`.
    path
        The .npz file, which appears only once it is whole.

    Raises
    ------
    DataError
        If `path` is a folder, a photo or a memory.
    """
    folder = Path(path).parent
    with (
        replacing(path) as file,
        TemporaryFile("w+", dir=folder) as names,
        TemporaryFile(dir=folder) as boxes,
        TemporaryFile(dir=folder) as signatures,
    ):
        rows, longest = 0, 1
        for faces in seen:
            for face in faces:
                print(json.dumps(faces.photo), file=names)
                boxes.write(np.array(face.box, np.int32).data)
                signatures.write(np.asarray(face.signature, np.float32).data)
                rows, longest = rows + 1, max(longest, len(faces.photo))
        for spool in (names, boxes, signatures):
            spool.seek(0)
        text = np.dtype((np.str_, longest))
        with zipfile.ZipFile(file, "w") as archive:
            padded = (np.array(json.loads(line), text).tobytes() for line in names)
            _add(archive, "photos", text, (rows,), padded)
            for name, spool, kind, width in (
                ("boxes", boxes, np.int32, 4),
                ("signatures", signatures, np.float32, encoder.dimensions),
            ):
                blocks = iter(partial(spool.read, 2**20), b"")
                _add(archive, name, np.dtype(kind), (rows, width), blocks)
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
