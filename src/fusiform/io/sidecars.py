"""The XMP file beside a photo: starting it, replacing it, and taking names out of it."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fusiform.errors import FusiformError, PhotoError
from fusiform.io import orientation, rdf
from fusiform.io.files import replacing
from fusiform.io.folders import name_key
from fusiform.io.metadata import Metadata, metadata
from fusiform.io.orientation import Area
from fusiform.io.photos import PathLike
from fusiform.io.xmp import Packet, Region

SUFFIX = ".xmp"
STAYS_IN_THE_PHOTO = ("tiff:Orientation", "xmpNote:HasExtendedXMP")
"""In a sidecar, a stale orientation would turn the photo, and the other would point at nothing."""


def path_of(photo: str) -> Path:
    """Return the sidecar that fusiform writes for the `photo` at this path."""
    return Path(photo + SUFFIX)


def beside(photo: str) -> list[str]:
    """Return the sidecars that `photo` has, in the order in which photo managers prefer them."""
    stems = photo, os.path.splitext(photo)[0]
    paths = (stem + suffix for stem in stems for suffix in (SUFFIX, SUFFIX.upper()))
    return list(filter(os.path.isfile, paths))


def content_of(sidecar: PathLike) -> bytes:
    """Return the bytes of `sidecar`, or none if it is not a file."""
    if not os.path.isfile(sidecar):
        return b""
    with open(sidecar, "rb") as file:
        return file.read(rdf.LARGEST_PACKET + 1)


def opened(photo: str, inside: Metadata) -> Packet:
    """Return the sidecar of `photo`, to edit and `save`.

    Photo managers read a sidecar in place of the tags `inside` the photo, or of one with the other
    kind of name. So until another tool has written in it, it starts from those.
    """
    packet = Packet(content_of(path_of(photo)) or rdf.BLANK)
    if packet.is_all_ours():
        for other in beside(photo):
            with blamed(other):
                packet.complete_from(Packet(content_of(other) or rdf.BLANK))
        with suppress(ValueError):  # No tool can see what cannot be parsed.
            embedded = Packet(inside.xmp)
            for prefixed in STAYS_IN_THE_PHOTO:
                embedded.drop(prefixed)
            packet.complete_from(embedded)
        for keyword in inside.keywords:
            if keyword not in (item.text for item in packet.bag("dc:subject")):
                rdf.add(packet.bag("dc:subject"), "rdf:li", keyword)
    return packet


def save(photo: str, packet: Packet) -> None:
    """Make `packet` the sidecar of `photo`."""
    sidecar = path_of(photo)
    # Other tools must be able to read it, but nobody who cannot read the photo.
    with replacing(sidecar, permissions_of=sidecar if sidecar.exists() else photo) as out:
        out.write(packet.to_bytes())


@contextmanager
def blamed(path: PathLike) -> Iterator[None]:
    """Raise any failure inside as a `PhotoError` that names the file at `path`."""
    try:
        yield
    except PhotoError:
        raise
    except (OSError, ValueError, RecursionError, FusiformError) as error:
        raise PhotoError(os.fspath(path), getattr(error, "strerror", None) or str(error)) from error


def remove_ours(
    photo: str,
    names: Collection[str],
    areas: Collection[Area] = (),
    is_stale: Callable[[Region], bool] = lambda _: False,
) -> bool:
    """Take names that fusiform wrote out of a sidecar. Those of other tools stay.

    Parameters
    ----------
    photo
        The photo's path. It need not exist.
    names, areas
        A region goes if it has one of these names, or lies on one of these displayed areas.
    is_stale
        Says which others go.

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
        return name_key(region.name) in keys or any(map(region.is_at, stored)) or is_stale(region)

    with blamed(path_of(photo)):
        if not (content := content_of(path_of(photo))):
            return False
        with suppress(PhotoError):
            stored += [orientation.as_stored(area, metadata(photo).orientation) for area in areas]
        packet = Packet(content)
        if has_changed := packet.remove_ours(is_unwanted):
            save(photo, packet)
    return has_changed
