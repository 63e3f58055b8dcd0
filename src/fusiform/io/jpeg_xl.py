"""JPEG XL, by way of libjxl. That tells a picture's size only by decoding it, so we read it."""

from typing import Any

from numpy.typing import NDArray
from PIL import Image

from fusiform.io.limits import MAX_PIXELS

_CODESTREAM, _CONTAINER = b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n"
SIGNATURES = _CODESTREAM, _CONTAINER
_ASPECTS = (1, 12 / 10, 4 / 3, 3 / 2, 16 / 9, 5 / 4, 2)


def decoded(content: bytes) -> tuple[NDArray[Any], dict[str, bytes]]:
    """Return the first frame, upright, and any uncompressed "exif" and "xmp" that go with it."""
    import imagecodecs

    boxes = _boxes(content) if content.startswith(_CONTAINER) else {b"jxlc": content}
    if _pixels(boxes.get(b"jxlc") or boxes[b"jxlp"][4:]) > MAX_PIXELS:
        raise Image.DecompressionBombError
    tags = {"exif": boxes.get(b"Exif", b"")[4:], "xmp": boxes.get(b"xml ", b"")}
    return imagecodecs.jpegxl_decode(content, 0), {key: own for key, own in tags.items() if own}


def _boxes(content: bytes) -> dict[bytes, bytes]:
    """The first of each type."""
    boxes: dict[bytes, bytes] = {}
    while content:
        size, start = int.from_bytes(content[:4]) or len(content), 8
        if size == 1:
            size, start = int.from_bytes(content[8:16]), 16
        boxes.setdefault(content[4:8], content[start:size])
        content = content[max(size, start) :]
    return boxes


def _pixels(codestream: bytes) -> float:
    """From the SizeHeader of ISO 18181-1."""
    bits = int.from_bytes(codestream[2:12], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 2**count)
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    is_small = take(1)
    height, aspect = side(), take(3)
    return height * (height * _ASPECTS[aspect - 1] if aspect else side())
