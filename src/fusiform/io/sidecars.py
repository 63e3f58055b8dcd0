"""The XMP file beside a photo: reading it, replacing it, and taking names out of it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fusiform.errors import FusiformError, PhotoError
from fusiform.io import orientation, xmp
from fusiform.io.files import replacing
from fusiform.io.folders import name_key
from fusiform.io.orientation import Area
from fusiform.io.photos import metadata
from fusiform.io.xmp import Packet, Region

SUFFIX = ".xmp"


def path_of(photo: str) -> Path:
    """Return the sidecar that fusiform writes for the `photo` at this path."""
    return Path(photo + SUFFIX)


def content_of(sidecar: Path) -> bytes:
    """Return the bytes of `sidecar`, or none if it is not a file."""
    if not sidecar.is_file():
        return b""
    with sidecar.open("rb") as file:
        return file.read(xmp.LARGEST_PACKET + 1)


def save(photo: str, packet: Packet) -> None:
    """Make `packet` the sidecar of `photo`."""
    sidecar = path_of(photo)
    # Other tools must be able to read it, but nobody who cannot read the photo.
    with replacing(sidecar, permissions_of=sidecar if sidecar.exists() else photo) as out:
        out.write(packet.to_bytes())


@contextmanager
def blamed(photo: str) -> Iterator[None]:
    """Raise any failure inside as a `PhotoError` that names the sidecar of `photo`."""
    try:
        yield
    except PhotoError:
        raise
    except (OSError, ValueError, FusiformError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise PhotoError(str(path_of(photo)), reason) from error


def remove_ours(photo: str, names: Collection[str], areas: Collection[Area] = ()) -> bool:
    """Take regions that fusiform wrote out of a sidecar. Those of other tools stay.

    Parameters
    ----------
    photo
        The photo's path. It need not exist.
    names, areas
        A region goes if it has one of these names, or lies on one of these displayed areas.

    Returns
    -------
    bool
        Whether the sidecar changed.

    Raises
    ------
    PhotoError
        If it cannot be read or written.
    """
    keys = set(map(name_key, names))
    stored: list[Area] = []

    def is_unwanted(region: Region) -> bool:
        shares = (orientation.overlap(region.area, area) for area in stored)
        return name_key(region.name) in keys or max(shares, default=0) > xmp.SAME_FACE

    with blamed(photo):
        if not (content := content_of(path_of(photo))):
            return False
        with suppress(PhotoError):
            stored += [orientation.as_stored(area, metadata(photo).orientation) for area in areas]
        packet = Packet(content)
        if has_changed := packet.remove_ours(is_unwanted):
            save(photo, packet)
    return has_changed
