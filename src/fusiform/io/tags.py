"""The names that a photo already carries: in itself, in sidecars, or in Google Takeout's notes."""

import json
import os
import re
from dataclasses import replace

from fusiform.errors import PhotoError
from fusiform.io import orientation, sidecars
from fusiform.io.metadata import Metadata
from fusiform.io.xmp import Packet, Region

LONGEST_TAKEOUT_STEM = 46
_TAKEOUT_COPY = re.compile(r"(.*?)(?:-edited)?(\(\d+\))?(\.[^.]*)?", re.DOTALL)


def confirmed_regions(photo: str, inside: Metadata) -> list[Region]:
    """Return the faces that people have named in the `photo` at this path, as it is displayed.

    A sidecar overrules what is `inside` the photo. Raises PhotoError for XMP that cannot be read.
    """
    regions: list[Region] = []
    for source in [*sidecars.beside(photo), None]:
        with sidecars.blamed(source or photo):
            content = sidecars.content_of(source) if source else inside.xmp
            own = Packet(content).regions(inside.stored_size) if content else []
        for region in own:
            # A name that someone gave overrules a guess, unless it is only a copy of that guess.
            if not any(
                region.repeats(other) if other.is_guess else region.is_at(other.area)
                for other in regions
            ):
                regions.append(region)
    return [
        replace(own, area=orientation.as_displayed(own.area, inside.orientation))
        for own in regions
        if not own.is_guess
    ]


def takeout_names(photo: str) -> list[str]:
    """Return whom Google Takeout says that the `photo` at this path shows. It does not say where.

    Raises PhotoError if its notes cannot be read.
    """
    folder, name = os.path.split(photo)
    stem, number, suffix = _TAKEOUT_COPY.fullmatch(name).groups("")  # type: ignore[union-attr]
    # The notes on "a(1).jpg" are "a.jpg(1).json", and long names are cut short.
    for own, copy in (name, ""), (stem + suffix, number):
        for whole in own, f"{own}.supplemental-metadata":
            for cut in whole, whole[:LONGEST_TAKEOUT_STEM]:
                if os.path.isfile(path := os.path.join(folder, f"{cut}{copy}.json")):
                    return _people_in(path)
    return []


def _people_in(path: str) -> list[str]:
    with sidecars.blamed(path):
        notes = json.loads(sidecars.content_of(path))
    try:
        people = notes.get("people", []) if isinstance(notes, dict) else []
        return [person["name"].strip() for person in people]
    except (AttributeError, KeyError, TypeError) as error:
        raise PhotoError(path, 'its "people" are not a list of names') from error
