import io

import cv2
import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from people import photo_of, portrait
from PIL import ExifTags, Image

import fusiform
from fusiform.errors import PhotoError
from fusiform.io import jpeg_xl
from fusiform.io.metadata import metadata
from fusiform.io.photos import read

CLEAN = photo_of(0)[:200]


def error(source):
    return np.abs(read(source, colour=True).pixels.astype(int) - CLEAN).mean()


def encoded(pixels, format="JPEG", **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def write_dng(path, pixels, orientation=1, preview=None):
    mosaic = (pixels / 255) ** 2.2 * 4095
    sensor = mosaic[..., 1].copy()
    sensor[::2, ::2], sensor[1::2, 1::2] = mosaic[::2, ::2, 0], mosaic[1::2, 1::2, 2]
    camera = [(50706, "B", 4, (1, 4, 0, 0)), (271, "s", 0, "Test"), (274, "H", 1, orientation)]
    cells = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50717, "H", 1, 4095)]
    with tifffile.TiffWriter(path) as file:
        small = pixels[::8, ::8] if preview is None else preview
        file.write(small, subfiletype=1, subifds=1, extratags=camera, metadata=None)
        file.write(sensor.astype(np.uint16), photometric="cfa", extratags=cells, metadata=None)
    return path


@pytest.mark.parametrize("name", ["a.DNG", "wrong.tif"])
def test_a_raw_file_is_developed_and_turned(tmp_path, name):
    path = write_dng(tmp_path / name, np.rot90(portrait()), orientation=6)
    (face,), (wanted,) = fusiform.find_faces(path), fusiform.find_faces(portrait())
    assert np.allclose(face.box, wanted.box, atol=12)
    assert metadata(path).stored_size == (600, 512)


def test_a_raw_files_preview_is_used_if_it_is_large_enough(tmp_path):
    assert error(write_dng(tmp_path / "a.dng", np.zeros((300, 400, 3)), preview=CLEAN)) == 0
    (tmp_path / "b.nef").write_bytes(b"II*\0" + bytes(999))
    with pytest.raises(PhotoError, match="damaged"):
        read(tmp_path / "b.nef")


@pytest.mark.parametrize("container", [False, True])
def test_jpeg_xl(container, monkeypatch):
    content = bytes(
        imagecodecs.jpegxl_encode(CLEAN, lossless=True, usecontainer=container, effort=1)
    )
    assert error(content) == 0
    monkeypatch.setattr(jpeg_xl, "MAX_PIXELS", 200 * 250 - 1)
    with pytest.raises(PhotoError, match="limit"):
        read(content)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_colour_is_rescaled_from_the_bits_in_use(suffix, bits):
    deep = np.rint(CLEAN * ((2**bits - 1) / 255)).astype(np.uint16)
    assert error(cv2.imencode(suffix, deep[..., ::-1])[1].tobytes()) < 0.1


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_lacks_only_its_last_marker_is_whole(progressive):
    content = encoded(CLEAN, progressive=progressive)
    assert error(content[:-2]) == error(content) == error(content + b"trailer")


@pytest.mark.parametrize("turn", range(1, 9))
def test_a_heif_is_turned_as_its_container_says(turn):
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = turn
    pillow_heif.encode("RGB", (96, 64), bytes(96 * 64 * 3), file, exif=exif.tobytes(), quality=1)
    tag = b"\x01\x12\x00\x03\x00\x00\x00\x01\x00"
    assert tag in file.getvalue()
    stale = file.getvalue().replace(tag + bytes([turn]), tag + b"\x03")
    assert (metadata(stale).orientation, metadata(stale).stored_size) == (turn, (96, 64))


def test_every_page_of_a_tiff_is_searched(run, tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for pixels, kind in (CLEAN, 0), (CLEAN[::2, ::2], 1), (0 * CLEAN, 0), (portrait(), 0):
            file.write(pixels, subfiletype=kind, metadata=None)
    (record,) = run("find", "a.tif", "--json", "--draw", "drawn").records
    assert [face["page"] for face in record["faces"]] == [1, 3]
    assert record["faces"][1]["box"] == list(fusiform.find_faces(portrait())[0].box)
    assert (tmp_path / "drawn" / "a.faces.jpg").exists()
