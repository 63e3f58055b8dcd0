"""The parts of RDF in XML that XMP uses: properties, structures and lists."""

from collections.abc import Iterator
from copy import deepcopy

from lxml import etree

LARGEST_PACKET = 32 * 2**20
SPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "fusiform": "urn:fusiform:xmp:1/",
}
BLANK = '<x:xmpmeta xmlns:x="{x}"><rdf:RDF xmlns:rdf="{rdf}"/></x:xmpmeta>'.format(
    **SPACES
).encode()
Element = etree._Element


class Document:
    """The XMP in `content`. Raises ValueError for what is not XMP."""

    def __init__(self, content: bytes = BLANK) -> None:
        if len(content) > LARGEST_PACKET:
            raise ValueError(f"over the limit of {LARGEST_PACKET >> 20} MB")
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        try:
            # Packets in photos are often padded with zeros.
            padless = content if b"\0" in content[:4] else content.rstrip(b"\0").lstrip()
            self._tree = etree.fromstring(padless, parser).getroottree()
        except etree.XMLSyntaxError as error:
            raise ValueError(f"not XMP ({error.msg})") from error
        rdf = next(self._tree.iter(name("rdf:RDF")), None)
        if rdf is None or self._tree.docinfo.doctype:
            raise ValueError("not XMP")
        self._rdf = rdf

    def to_bytes(self) -> bytes:
        """Return the document as UTF-8."""
        return etree.tostring(self._tree, encoding="utf-8")

    def all(self, path: str) -> list[Element]:
        """Return the elements at `path`, which starts at a top-level property."""
        return self._rdf.findall(f"rdf:Description/{path}", SPACES)

    def properties(self) -> Iterator[tuple[str, Element]]:
        """Yield each top-level property with its full name. An attribute is made an element."""
        for description in self._rdf.iterfind("rdf:Description", SPACES):
            for key, text in description.items():
                if not str(key).startswith(name("rdf:")):
                    element = etree.Element(key, nsmap=description.nsmap)
                    element.text = text
                    yield str(key), element
            yield from ((str(child.tag), child) for child in description.iterchildren("*"))

    def description(self) -> Element:
        """Return the element to which top-level properties are added."""
        found = self._rdf.find("rdf:Description", SPACES)
        if found is None:
            found = add(self._rdf, "rdf:Description")
            found.set(name("rdf:about"), "")
        return found

    def bag(self, prefixed: str) -> Element:
        """Return the list that is this top-level property, making it if need be."""
        if lists := self.all(f"{prefixed}/*"):
            return lists[0]
        # Some tools write a list of one as plain text.
        plain = dict(self.properties()).get(name(prefixed))
        self.drop(prefixed)
        bag = add(add(self.description(), prefixed), "rdf:Bag")
        if plain is not None and (text := (plain.text or "").strip()):
            add(bag, "rdf:li", text)
        return bag

    def drop(self, prefixed: str) -> None:
        """Remove a top-level property, if it is there."""
        for description in self._rdf.iterfind("rdf:Description", SPACES):
            description.attrib.pop(name(prefixed), "")
        for element in self.all(prefixed):
            remove(element)

    def complete_from(self, other: "Document") -> None:
        """Add the properties of `other` that this lacks, and the items that its bags lack."""
        own = dict(self.properties())
        for key, value in other.properties():
            if key not in own:
                self.description().append(deepcopy(value))
            else:
                bags = (one.iterfind(".//rdf:Bag", SPACES) for one in (own[key], value))
                for bag, more in list(zip(*bags, strict=False))[:1]:
                    held = set(map(_words, bag))
                    bag.extend([deepcopy(item) for item in more if _words(item) not in held])


def _words(element: Element) -> tuple[str, ...]:
    """What an item says, whether in attributes or in elements."""
    found = element.xpath(".//text() | .//@*[local-name() != 'parseType']")
    return tuple(sorted(filter(None, (str(text).strip() for text in found))))


def name(prefixed: str) -> str:
    """Return a name such as "dc:subject" with its namespace in full."""
    prefix, local = prefixed.split(":")
    return f"{{{SPACES[prefix]}}}{local}"


def fields(struct: Element) -> Element:
    """Return what holds a structure's fields: itself, or a Description within it."""
    inner = struct.find("rdf:Description", SPACES)
    return struct if inner is None else inner


def field(struct: Element, prefixed: str) -> Element | None:
    """Return a field of `struct` that is an element."""
    return fields(struct).find(prefixed, SPACES)


def text_of(struct: Element | None, prefixed: str) -> str:
    """Return a simple field of `struct`, or "" if either is missing."""
    if struct is None:
        return ""
    own = fields(struct)
    return (own.get(name(prefixed)) or own.findtext(prefixed, "", SPACES)).strip()


def add(parent: Element, prefixed: str, text: str | None = None) -> Element:
    """Append an element to `parent`, and return it."""
    prefix = prefixed.split(":")[0]
    child = etree.SubElement(parent, name(prefixed), nsmap={prefix: SPACES[prefix]})
    child.text, child.tail = text, "\n"
    return child


def add_struct(parent: Element, prefixed: str) -> Element:
    """Append an empty structure to `parent`, and return it."""
    child = add(parent, prefixed)
    child.set(name("rdf:parseType"), "Resource")
    return child


def remove(element: Element) -> None:
    """Take `element` out of its parent."""
    if (parent := element.getparent()) is not None:
        parent.remove(element)
