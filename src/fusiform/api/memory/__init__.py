"""`Memory`, whose methods are in a file for each job."""

from contextlib import AbstractContextManager

from fusiform.api.memory.correcting import Correcting
from fusiform.api.memory.enrolling import Enrolling
from fusiform.api.memory.looking_up import LookingUp
from fusiform.api.memory.recognising import Recognising
from fusiform.api.memory.upkeep import Upkeep
from fusiform.geometry.alignments import Box
from fusiform.io.photos import Source
from fusiform.memory.intake import IncomingPhoto
from fusiform.memory.state import MemoryState


class Memory(Enrolling, Recognising, LookingUp, Correcting, Upkeep):
    """Who is who in a collection of photos, kept in one SQLite file.

    Every call is saved when it returns. Several processes may share a file; each thread needs a
    `Memory` of its own. Any method can raise `StoreError`, as when the disk is full, and those that
    read photos can raise `ModelError`.

    Parameters
    ----------
    path
        The file. One from an older release is migrated.
    encoder, finder
        As for `find_faces`. A new memory remembers them, or the defaults; None then means those.
    gate
        "entropy" decides familiarity as Allen et al. do, in place of the calibrated rule. Calls
        that match faces then raise `RequestError` while one or two people are known, or if nobody
        known has two photos.
    min_face
        The narrowest face to find, in pixels. A new memory remembers it, and so does a scan, which
        also remembers another `finder`. Photos are then searched again for the faces they lack.
    jobs
        How many threads read photos. By default, one for each core.
    create
        Whether to make the file if there is none.

    Raises
    ------
    StoreError
        If the file is missing, damaged, from a newer release, or made with another encoder.
    ModelError
        If the encoder or the finder cannot be loaded.
    ValueError
        If `gate` is unknown, or a new memory's `finder` is.
    """


def transaction(memory: Memory, *, write: bool) -> AbstractContextManager[MemoryState]:
    """Open a transaction on a memory, for verbs that are not its methods.

    Parameters
    ----------
    memory
        An open memory.
    write
        Whether to take the write lock. Changes are saved at the end, or not at all.

    Returns
    -------
    context manager
        It gives a working state that matches the file, and raises `StoreError` if SQLite fails.
    """
    return memory._transaction(write=write)


def take_in_drawn(memory: Memory, photo: Source, box: Box) -> tuple[IncomingPhoto, int]:
    """Do the work of `Memory.add_face` on a `box` of a `photo`, but store nothing in `memory` yet.

    It returns what `enrolment.add_drawn` takes, and raises as that method does.
    """
    return memory._take_in_drawn(photo, box)
