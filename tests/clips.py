"""Videos for tests."""

from fractions import Fraction

import av

CODECS = {".webm": "libvpx-vp9", ".avi": "mpeg4"}
QUICK = {"libx264": {"crf": "20", "preset": "veryfast"}, "libvpx-vp9": {"deadline": "realtime"}}


def write_clip(path, frames, fps=8, times=None, rotation=0, **options):
    """`times` gives each frame's second, for a variable rate."""
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(CODECS.get(path.suffix, "libx264"), rate=fps)
        stream.cctx.height, stream.cctx.width = frames[0].shape[:2]
        stream.cctx.options = QUICK.get(stream.cctx.name, {})
        if times:
            stream.cctx.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels.copy(), "rgb24")
            if times:
                frame.pts, frame.time_base = round(1000 * times[index]), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
