import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

import fusiform
from fusiform.face3d.render.renderer import plain, render, to_bytes
from fusiform.face3d.render.view import Camera, View
from fusiform.geometry.alignments import from_box


@given(
    st.integers(1, 8),
    st.floats(0.7, 9),
    st.integers(0, 200),
    st.integers(0, 200),
    st.sampled_from(["JPEG", "TIFF"]),
)
def test_boxes_follow_the_face_under_any_orientation_scale_and_shift(
    builtin, turn, scale, left, top, kind
):
    pixels = to_bytes(render(builtin.mean, View(Camera(125, 125, 0.7)), plain(250)))
    expected = (np.array(fusiform.find_faces(pixels)[0].box) + np.array([left, top, 0, 0])) * scale
    padded = Image.fromarray(np.pad(pixels, [(top, 0), (left, 0), (0, 0)]))
    stored = ImageOps.scale(padded, scale, Image.Resampling.BILINEAR)
    # Showing a picture by the inverse orientation gives what a camera would store.
    stored.getexif()[ExifTags.Base.Orientation] = {6: 8, 8: 6}.get(turn, turn)
    stored, exif, file = ImageOps.exif_transpose(stored), Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = turn
    stored.save(file, kind, exif=exif)
    found, wanted = from_box(fusiform.find_faces(file.getvalue())[0].box), from_box(expected)
    assert abs(found[0] - wanted[0]) < 0.05 * wanted[1].real
    assert 0.85 < abs(found[1] / wanted[1]) < 1.15
