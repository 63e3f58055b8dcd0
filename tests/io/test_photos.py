import io
import os
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from people import portrait
from PIL import Image, ImageOps

from fusiform import PhotoError
from fusiform.io.photos import read

CLEAN = Image.fromarray(portrait()[:400, 100:420])
GREY = np.asarray(CLEAN.convert("L"))
STORED_AS = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}


def encoded(image, format, **options):
    file = io.BytesIO()
    if format == "HEIF":
        pillow_heif.encode(image.mode, image.size, image.tobytes(), file, **options)
    else:
        image.save(file, format, **options)
    return file.getvalue()


def difference(source, expected=GREY):
    return np.abs(read(source).grey.astype(int) - expected).mean()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_reads_upright(format, orientation, tmp_path):
    stored = CLEAN.transpose(STORED_AS[orientation]) if orientation > 1 else CLEAN.copy()
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored.info["exif"] = exif.tobytes()
    assert ImageOps.exif_transpose(stored).tobytes() == CLEAN.tobytes()
    path = tmp_path / "photo"
    path.write_bytes(encoded(stored, format, exif=exif.tobytes()))
    photo = read(path)
    assert (photo.width, photo.height) == CLEAN.size
    assert difference(path) < 5


@pytest.mark.parametrize(
    ("mode", "format"),
    [
        *[("L", "PPM"), ("L", "JPEG"), ("P", "GIF"), ("P", "PNG"), ("RGBA", "PNG"), ("LA", "PNG")],
        *[("CMYK", "JPEG"), ("CMYK", "TIFF"), ("RGB", "BMP"), ("RGBA", "WEBP"), ("LAB", "TIFF")],
    ],
)
def test_every_mode_gives_the_clean_photo_whatever_the_extension(mode, format, tmp_path):
    path = tmp_path / "фото 写真.TXT"
    image = CLEAN.quantize() if mode == "P" else CLEAN.convert(mode)
    path.write_bytes(encoded(image, format))
    assert difference(path) < 4


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_photos_are_rescaled_not_clipped(format, white):
    deep = Image.fromarray(np.rint(GREY * (white / 255)).astype(np.uint16))
    assert difference(encoded(deep, format)) == 0


@pytest.mark.parametrize(
    "array",
    [
        GREY,
        GREY[..., None],
        GREY / 255,
        GREY.astype(np.float32),
        GREY.astype(int),
        np.asarray(CLEAN),
    ],
)
def test_arrays(array):
    assert difference(array) == 0


def test_what_is_transparent_stays_hidden():
    hidden = CLEAN.copy()
    hidden.putalpha(0)
    assert (read(encoded(hidden, "PNG")).grey == 255).all()


def test_the_callers_image_is_left_as_it_was():
    image = Image.open(io.BytesIO(encoded(CLEAN.resize((4000, 5000)), "JPEG")))
    assert read(image).reduction == 2
    assert (image.mode, np.asarray(image).shape) == ("RGB", (5000, 4000, 3))


@pytest.mark.parametrize("format", ["JPEG", "BMP"])
def test_large_photos_shrink_only_as_far_as_the_smallest_face_allows(format):
    large = encoded(CLEAN.resize((4001, 3001)), format)
    photo = read(large)
    assert (photo.width, photo.height, photo.reduction) == (4001, 3001, 2)
    assert photo.grey.shape == (1501, 2001)
    assert read(large, min_face=60).grey.shape == (3001, 4001)


@pytest.mark.parametrize("side", [16_000, 60_000])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_over_250_megapixels_is_refused_from_the_header(side, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 250_000_000)
    png = bytearray(encoded(CLEAN, "PNG"))
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with pytest.raises(PhotoError, match="limit of 250 megapixels"):
        read(bytes(png))


def test_the_callers_pillow_limit_is_obeyed_and_left_alone(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 500_000)
    with pytest.raises(PhotoError, match=r"Pillow's limit of 1 megapixels; raise"):
        read(encoded(Image.new("L", (1100, 1000)), "PNG"))
    assert Image.MAX_IMAGE_PIXELS == 500_000


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (b"", "not an image"),
        (b"%!PS-Adobe-3.0 EPSF-3.0", "not an image"),
        (encoded(CLEAN, "JPEG")[:5000], "truncated"),
        ("missing.jpg", "missing.jpg: No such file"),
        (np.zeros((4, 4, 7)), "shape"),
        (np.full((4, 4), np.nan), "finite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_cause(source, reason):
    with pytest.raises(PhotoError, match=reason):
        read(source)


def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    with pytest.raises(PhotoError, match="not a file"):
        read(tmp_path / "pipe.jpg")


@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from(["JPEG", "PNG", "TIFF", "GIF", "WEBP"]),
    st.integers(0, 400),
    st.binary(max_size=8),
)
def test_damage_gives_pixels_or_a_photo_error(format, offset, junk):
    file = encoded(CLEAN.resize((40, 50)), format)
    try:
        assert read(file[:offset] + junk + file[offset + 4 :]).pixels.dtype == np.uint8
    except PhotoError as error:
        assert error.reason
