"""Face regions in XMP, as the Metadata Working Group defines them.

Tools drop what they do not know from a region when they rewrite it, but keep unknown top-level
properties. So a top-level ledger says which regions fusiform wrote, and which were guesses.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from lxml import etree

from fusiform.io.orientation import Area, overlap

SAME_FACE = 0.25
GUESS_NOTE = "Guessed by fusiform"
LARGEST_PACKET = 32 * 2**20
_SPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "fusiform": "urn:fusiform:xmp:1/",
}
BLANK = '<x:xmpmeta xmlns:x="{x}"><rdf:RDF xmlns:rdf="{rdf}"/></x:xmpmeta>'.format(
    **_SPACES
).encode()
_Element = etree._Element


@dataclass(frozen=True)
class Region:
    """A named face."""

    name: str
    area: Area
    """On the picture as stored, before its EXIF orientation."""
    is_guess: bool = False

    def repeats(self, other: "Region") -> bool:
        """Return whether `other` gives the same name to the same face."""
        return self.name == other.name and overlap(self.area, other.area) > SAME_FACE


class Packet:
    """The XMP in `content`, to read and edit. Raises ValueError for what is not XMP."""

    def __init__(self, content: bytes) -> None:
        if len(content) > LARGEST_PACKET:
            raise ValueError(f"over the limit of {LARGEST_PACKET >> 20} MB")
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        try:
            # Packets in photos are often padded with zeros.
            padless = content if b"\0" in content[:4] else content.rstrip(b"\0").lstrip()
            self._tree = etree.fromstring(padless, parser).getroottree()
        except etree.XMLSyntaxError as error:
            raise ValueError(f"not XMP ({error.msg})") from error
        rdf = next(self._tree.iter(_name("rdf:RDF")), None)
        if rdf is None or self._tree.docinfo.doctype:
            raise ValueError("not XMP")
        self._rdf = rdf

    def to_bytes(self) -> bytes:
        """Return the packet as UTF-8."""
        return etree.tostring(self._tree, encoding="utf-8")

    def regions(self) -> list[Region]:
        """The named faces."""
        guesses = [entry for entry in self._ledger() if entry.is_guess]
        return [
            Region(own.name, own.area, own.is_guess or any(map(own.repeats, guesses)))
            for _, own in self._faces()
        ]

    def replace_ours(self, regions: Sequence[Region], stored_size: tuple[int, int]) -> bool:
        """Put `regions` in place of what fusiform wrote before, in this packet.

        Returns whether anything changed. `stored_size` is the picture's width and height before its
        EXIF orientation.
        """
        ledger = list(self._ledger())
        faces = [(item, own, any(map(own.repeats, ledger))) for item, own in self._faces()]
        others = [own for _, own, is_ours in faces if not is_ours]
        # A name that another tool holds is neither repeated, nor contradicted by a guess.
        wanted = [
            region
            for region in regions
            if not any(
                overlap(region.area, other.area) > SAME_FACE
                and (region.is_guess or region.name == other.name)
                for other in others
            )
        ]
        stale = [item for item, _, is_ours in faces if is_ours]
        if list(map(_line, wanted)) == list(map(_line, ledger)) and len(stale) == len(wanted):
            return False
        for element in [*stale, *self._rdf.findall("rdf:Description/fusiform:Regions", _SPACES)]:
            element.getparent().remove(element)  # type: ignore[union-attr]
        if wanted:
            bag = self._region_bag(stored_size)
            entries = _add(_add(self._description(), "fusiform:Regions"), "rdf:Bag")
            for region in wanted:
                _write_face(bag, region)
                _add(entries, "rdf:li", _line(region))
        return True

    def remove_ours(self, is_unwanted: Callable[[Region], bool]) -> bool:
        """Remove each region that fusiform wrote and that `is_unwanted`. Return whether any was."""
        lines = self._rdf.findall(".//fusiform:Regions/*/rdf:li", _SPACES)
        ledger = dict(zip(lines, self._ledger(), strict=True))
        unwanted = {line: entry for line, entry in ledger.items() if is_unwanted(entry)}
        items = [item for item, own in self._faces() if any(map(own.repeats, unwanted.values()))]
        for element in [*items, *unwanted]:
            element.getparent().remove(element)  # type: ignore[union-attr]
        return bool(unwanted)

    def _faces(self) -> Iterator[tuple[_Element, Region]]:
        for item in self._rdf.iterfind(".//mwg-rs:RegionList/*/rdf:li", _SPACES):
            name, area = _value(item, "mwg-rs:Name"), _fields(item).find("mwg-rs:Area", _SPACES)
            if name and area is not None and _value(item, "mwg-rs:Type") in ("Face", ""):
                place = _area([_value(area, f"stArea:{key}") for key in "xywh"])
                yield item, Region(name, place, _value(item, "mwg-rs:Description") == GUESS_NOTE)

    def _ledger(self) -> Iterator[Region]:
        for item in self._rdf.iterfind(".//fusiform:Regions/*/rdf:li", _SPACES):
            words = (item.text or "").split(" ", 5)
            yield Region(words[-1], _area(words[1:5]), words[0] != "named")

    def _description(self) -> _Element:
        found = self._rdf.find("rdf:Description", _SPACES)
        if found is None:
            found = _add(self._rdf, "rdf:Description")
            found.set(_name("rdf:about"), "")
        return found

    def _region_bag(self, stored_size: tuple[int, int]) -> _Element:
        regions = self._rdf.find("rdf:Description/mwg-rs:Regions", _SPACES)
        fields = (
            _struct(self._description(), "mwg-rs:Regions") if regions is None else _fields(regions)
        )
        if fields.find("mwg-rs:AppliedToDimensions", _SPACES) is None:
            size = _struct(fields, "mwg-rs:AppliedToDimensions")
            for key, value in zip(("w", "h", "unit"), (*stored_size, "pixel"), strict=True):
                _add(size, f"stDim:{key}", str(value))
        bag = fields.find("mwg-rs:RegionList/*", _SPACES)
        return _add(_add(fields, "mwg-rs:RegionList"), "rdf:Bag") if bag is None else bag


def _write_face(bag: _Element, region: Region) -> None:
    item = _struct(bag, "rdf:li")
    _add(item, "mwg-rs:Type", "Face")
    _add(item, "mwg-rs:Name", region.name)
    if region.is_guess:
        _add(item, "mwg-rs:Description", GUESS_NOTE)
    area = _struct(item, "mwg-rs:Area")
    for key, value in zip("xywh", region.area, strict=True):
        _add(area, f"stArea:{key}", f"{value:.6f}")
    _add(area, "stArea:unit", "normalized")


def _line(region: Region) -> str:
    place = " ".join(f"{value:.6f}" for value in region.area)
    return f"{'guessed' if region.is_guess else 'named'} {place} {region.name}"


def _area(texts: Sequence[str]) -> Area:
    """One that cannot be read is empty, so that it matches no face."""
    try:
        x, y, width, height = (float(text.replace(",", ".")) for text in texts)
    except ValueError:
        return 0, 0, 0, 0
    return (x, y, width, height) if math.isfinite(x + y + width + height) else (0, 0, 0, 0)


def _name(prefixed: str) -> str:
    prefix, local = prefixed.split(":")
    return f"{{{_SPACES[prefix]}}}{local}"


def _fields(struct: _Element) -> _Element:
    """RDF lets a structure's fields lie in it, or in a Description within it."""
    inner = struct.find("rdf:Description", _SPACES)
    return struct if inner is None else inner


def _value(struct: _Element, field: str) -> str:
    fields = _fields(struct)
    return (fields.get(_name(field)) or fields.findtext(field, "", _SPACES)).strip()


def _add(parent: _Element, prefixed: str, text: str | None = None) -> _Element:
    prefix = prefixed.split(":")[0]
    child = etree.SubElement(parent, _name(prefixed), nsmap={prefix: _SPACES[prefix]})
    child.text, child.tail = text, "\n"
    return child


def _struct(parent: _Element, prefixed: str) -> _Element:
    child = _add(parent, prefixed)
    child.set(_name("rdf:parseType"), "Resource")
    return child
