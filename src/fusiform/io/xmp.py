"""Names in XMP: face regions in the Metadata Working Group's form or Microsoft's, and keywords.

Tools drop what they do not know from a region when they rewrite it, but keep unknown top-level
properties. So top-level ledgers say which regions and keywords fusiform wrote, from which memory,
and which were guesses.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from fusiform.io import rdf
from fusiform.io.folders import name_key
from fusiform.io.orientation import Area, overlap
from fusiform.io.rdf import Element, add, add_struct, text_of

SAME_FACE = 0.25
GUESS_NOTE = "Guessed by fusiform"
KEYWORDS = ("dc:subject", "Iptc4xmpExt:PersonInImage")
TAG_TREES = ("digiKam:TagsList", "lr:hierarchicalSubject")
"""Photo managers copy keywords to these, as the last part of a path."""
NOWHERE = (0, 0, 0, 0)
"""The area of a name that is only a keyword, as a region cannot give a time or a page."""


@dataclass(frozen=True)
class Region:
    """A named face."""

    name: str
    area: Area
    """On the picture as stored, before its EXIF orientation."""
    is_guess: bool = False
    author: str = ""
    """The identity of the memory that wrote it, if the ledger gives one."""

    def is_at(self, area: Area) -> bool:
        """Return whether it is the face in that `area`."""
        return overlap(self.area, area) > SAME_FACE

    def repeats(self, other: "Region") -> bool:
        """Return whether `other` gives the same name to the same face."""
        return self.name == other.name and self.is_at(other.area)


class Packet(rdf.Document):
    """XMP whose names can be read and edited. Raises ValueError for what is not XMP."""

    def regions(self, stored_size: tuple[int, int]) -> list[Region]:
        """Return the named faces, on a picture of this size before its EXIF orientation."""
        guesses = [entry for _, entry in self._ledger() if entry.is_guess]
        return [
            replace(own, is_guess=own.is_guess or any(map(own.repeats, guesses)))
            for _, own in self._faces(stored_size)
        ]

    def is_all_ours(self) -> bool:
        """Return whether nothing is in it but what fusiform wrote."""
        rest = Packet(self.to_bytes())
        rest.remove_ours(lambda _: True)
        return not any(rest.properties())

    def add_ours(self, regions: Sequence[Region], stored_size: tuple[int, int]) -> None:
        """Write `regions`, with their names as keywords.

        A name that is there already is neither repeated, nor contradicted by a guess.
        """
        others = [own for _, own in self._faces(stored_size)]
        for region in reversed(regions):
            rivals = [other.name for other in others if other.is_at(region.area)]
            if region.area == NOWHERE:
                add(self.bag("fusiform:Regions"), "rdf:li", _line(region))
            elif not rivals or not (region.is_guess or region.name in rivals):
                # digiKam stops reading at the first region that has no name.
                (bag := self._region_bag(stored_size)).insert(0, _face(bag, region))
                add(self.bag("fusiform:Regions"), "rdf:li", _line(region))
        for name in dict.fromkeys(entry.name for _, entry in reversed(self._ledger())):
            for place in KEYWORDS:
                if name_key(name) not in map(_key, self.bag(place)):
                    add(self.bag(place), "rdf:li", name)
                    add(self.bag("fusiform:Keywords"), "rdf:li", f"{place} {name}")

    def remove_ours(self, is_unwanted: Callable[[Region], bool]) -> bool:
        """Remove each region that fusiform wrote and that `is_unwanted`. Return whether any was.

        The keywords that came with it go too, and so do other tools' copies of both.
        """
        unwanted = {line: entry for line, entry in self._ledger() if is_unwanted(entry)}
        items = [item for item, own in self._faces() if any(map(own.repeats, unwanted.values()))]
        self._remove([*items, *unwanted])
        staying = {name_key(own.name) for _, own in self._faces()}
        staying |= {name_key(own.name) for _, own in self._ledger() if own.area == NOWHERE}
        for line in self.all("fusiform:Keywords/*/rdf:li") if unwanted else ():
            place, _, name = (line.text or "").partition(" ")
            if place in KEYWORDS and (key := name_key(name)) not in staying:
                items = [item for item in self.all(f"{place}/*/rdf:li") if _key(item) == key]
                for tree in TAG_TREES if place == "dc:subject" else ():
                    paths = self.all(f"{tree}/*/rdf:li")
                    items += [item for item in paths if re.split("[/|]", _key(item))[-1] == key]
                self._remove([line, *items])
        return bool(unwanted)

    def names(self) -> set[str]:
        """Return all that it says of names, in a form that is good only for comparing."""
        lists = (*KEYWORDS, "fusiform:Regions")
        texts = {f"{own} {item.text}" for own in lists for item in self.all(f"{own}/*/rdf:li")}
        return texts | {_line(own) for _, own in self._faces()}

    def _remove(self, items: Iterable[Element]) -> None:
        """A property that is left with no items goes too."""
        for item in items:
            holders = set(self.all("*")).intersection(item.iterancestors())
            rdf.remove(item)
            for holder in holders:
                if holder.find(".//rdf:li", rdf.SPACES) is None:
                    rdf.remove(holder)

    def _faces(self, size: tuple[int, int] = (0, 0)) -> Iterator[tuple[Element, Region]]:
        for regions in self.all("mwg-rs:Regions"):
            applied = rdf.field(regions, "mwg-rs:AppliedToDimensions")
            pixels = _numbers(text_of(applied, f"stDim:{key}") for key in "wh") or size
            for item in regions.iterfind(".//mwg-rs:RegionList/*/rdf:li", rdf.SPACES):
                name, area = text_of(item, "mwg-rs:Name"), rdf.field(item, "mwg-rs:Area")
                if name and area is not None and text_of(item, "mwg-rs:Type") in ("Face", ""):
                    units = pixels if text_of(area, "stArea:unit").startswith("pixel") else (1, 1)
                    place = _area((text_of(area, f"stArea:{key}") for key in "xywh"), units)
                    is_guess = text_of(item, "mwg-rs:Description") == GUESS_NOTE
                    yield item, Region(name, place, is_guess)
        for item in self.all("*//MPRI:Regions/*/rdf:li"):
            if name := text_of(item, "MPReg:PersonDisplayName"):
                left, top, width, height = _area(text_of(item, "MPReg:Rectangle").split(","))
                yield item, Region(name, (left + width / 2, top + height / 2, width, height))

    def _ledger(self) -> list[tuple[Element, Region]]:
        entries = []
        for line in self.all("fusiform:Regions/*/rdf:li"):
            words = (line.text or "").split(" ", 5)
            kind, _, author = words[0].partition(":")
            entries.append((line, Region(words[-1], _area(words[1:5]), kind != "named", author)))
        return entries

    def _region_bag(self, stored_size: tuple[int, int]) -> Element:
        regions = self.all("mwg-rs:Regions") or [add_struct(self.description(), "mwg-rs:Regions")]
        fields = rdf.fields(regions[0])
        if rdf.field(fields, "mwg-rs:AppliedToDimensions") is None:
            size = add_struct(fields, "mwg-rs:AppliedToDimensions")
            for key, value in zip(("w", "h", "unit"), (*stored_size, "pixel"), strict=True):
                add(size, f"stDim:{key}", str(value))
        bag = rdf.field(fields, "mwg-rs:RegionList/*")
        return add(add(fields, "mwg-rs:RegionList"), "rdf:Bag") if bag is None else bag


def _face(bag: Element, region: Region) -> Element:
    item = add_struct(bag, "rdf:li")
    add(item, "mwg-rs:Type", "Face")
    add(item, "mwg-rs:Name", region.name)
    if region.is_guess:
        add(item, "mwg-rs:Description", GUESS_NOTE)
    area = add_struct(item, "mwg-rs:Area")
    for key, value in zip("xywh", region.area, strict=True):
        add(area, f"stArea:{key}", f"{value:.6f}")
    add(area, "stArea:unit", "normalized")
    return item


def _line(region: Region) -> str:
    place = " ".join(f"{value:.6f}" for value in region.area)
    return f"{'guessed' if region.is_guess else 'named'}:{region.author} {place} {region.name}"


def _key(item: Element) -> str:
    return name_key(item.text or "")


def _numbers(texts: Iterable[str]) -> list[float]:
    """None, unless all can be read."""
    try:
        numbers = [float(text.replace(",", ".")) for text in texts]
    except ValueError:
        return []
    return numbers if math.isfinite(sum(numbers)) else []


def _area(texts: Iterable[str], units: Sequence[float] = (1, 1)) -> Area:
    """One that cannot be read is empty, so that it matches no face."""
    if len(numbers := _numbers(texts)) != 4 or min(units) <= 0:
        return NOWHERE
    x, y, width, height = numbers
    return x / units[0], y / units[1], width / units[0], height / units[1]
