"""How a HEIF file is turned. Its decoder follows the container, whatever the EXIF says."""

import re

from fusiform.io import orientation

HEAD_BYTES = 2**18
"""The properties of its pictures come before their pixels."""
_TURN, _MIRROR = (re.compile(b"\0\0\0\x09" + box + b"(.)", re.DOTALL) for box in (b"irot", b"imir"))
_BY_QUARTERS_ANTICLOCKWISE = (1, 8, 3, 6)


def orientation_of(head: bytes) -> int:
    """Return the EXIF orientation that does what the `irot` and `imir` boxes in `head` do."""
    turn, mirror = _TURN.search(head), _MIRROR.search(head)
    turned = _BY_QUARTERS_ANTICLOCKWISE[turn[1][0] & 3 if turn else 0]
    return orientation.mirrored(turned, across=bool(mirror[1][0] & 1)) if mirror else turned
