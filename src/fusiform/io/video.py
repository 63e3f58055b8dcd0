"""The frames of a video, upright, by way of FFmpeg."""

import io
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from fusiform.errors import PhotoError

if TYPE_CHECKING:
    from av import Packet, VideoFrame, VideoStream
    from av.container import InputContainer

log = logging.getLogger(__name__)

NAME = re.compile(r"\.(3gp|avi|m4v|mkv|mov|mp4|webm)$", re.IGNORECASE)
MOST_PIXELS = 40_000_000
"""In a frame. 8K has 33 million."""
DENSE = 20
"""With this many frames a second, those that no other depends on need not be decoded."""
# Each is opened as the container that it starts like, so none can pass for a playlist.
_CONTAINERS = {
    "mov": rb"....(ftyp(?!he[iv][cmsx]|m[is]f1|avi[fs]|crx |M4[ABP] )|moov|mdat|wide|free|skip)",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "avi": rb"RIFF....AVI ",
}
_Frame = TypeVar("_Frame")
_Video = str | os.PathLike[str] | bytes


def container_of(head: bytes) -> str | None:
    """Return FFmpeg's name for the kind of video that starts with `head`, if any does."""
    kinds = (kind for kind, start in _CONTAINERS.items() if re.match(start, head, re.DOTALL))
    return next(kinds, None)


def sampled(
    timed: Iterable[tuple[float, _Frame]], per_second: float
) -> Iterator[tuple[float, _Frame]]:
    """Yield the first of the `timed` frames in each of so many parts of a second."""
    last = None
    for seconds, frame in timed:
        if (part := (seconds + 1e-6) * per_second // 1) != last:
            last = part
            yield seconds, frame


def frames(source: _Video, name: str) -> Iterator[tuple[float, Callable[[], NDArray[np.uint8]]]]:
    """Yield each frame's time in seconds from the start, and a function that gives its pixels.

    Frames that no other depends on may be left out. A damaged video gives what can be read, and
    logs a warning with its `name`. Raises PhotoError if that is nothing.
    """
    import av

    with _opened(source, name) as (container, stream):
        if (stream.average_rate or 0) >= DENSE:
            stream.cctx.skip_frame = "NONREF"
        latest, reached, is_damaged = None, 0.0, False
        try:
            for packet in container.demux():
                if packet.pts is not None and packet.time_base:
                    reached = max(
                        reached, float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    )
                if packet.stream is not stream:
                    continue
                try:
                    decoded = stream.decode(cast("Packet[VideoStream]", packet))
                except av.FFmpegError:
                    decoded, is_damaged = [], True
                for frame in decoded:
                    latest, is_damaged = _time(frame, stream), is_damaged or frame.is_corrupt
                    yield latest, partial(_pixels, frame, stream.sample_aspect_ratio)
        except av.FFmpegError:
            is_damaged = True
        if latest is None:
            raise PhotoError(name, "damaged video (no frame can be read)")
        if is_damaged or reached + 1 < (container.duration or 0) / av.time_base:
            log.warning("%r is damaged; what could be read ends at %.1f s", name, latest)


def frame_at(source: _Video, name: str, seconds: float) -> NDArray[np.uint8]:
    """Return the pixels of the frame at a time that `frames` gave, or raise PhotoError."""
    with _opened(source, name) as (container, stream):
        container.seek(round(seconds / stream.time_base) + (stream.start_time or 0), stream=stream)
        for frame in container.decode(stream):
            if _time(frame, stream) >= seconds - 1e-3:
                return _pixels(frame, stream.sample_aspect_ratio)
    raise PhotoError(name, f"the video ends before {seconds:.1f} s")


def dates(source: _Video, name: str) -> list[str]:
    """Return when a video says that it was made: by an iPhone's own clock, and then in UTC."""
    with _opened(source, name) as (container, _):
        keys = "com.apple.quicktime.creationdate", "creation_time"
        return [container.metadata.get(key, "") for key in keys]


def xmp(source: _Video, name: str) -> bytes:
    """Return the XMP packet inside an MP4 or a MOV, which may be empty."""
    with _opened(source, name) as (container, _):
        return container.metadata.get("xmp", "").encode()


def seconds_of(path: str) -> float:
    """Return how long the video at `path` lasts, or infinity if it does not say."""
    with suppress(PhotoError), _opened(path, path) as (container, _):
        return (container.duration or np.inf) / 1e6
    return np.inf


def _pixels(frame: "VideoFrame", pixel_aspect: Any) -> NDArray[np.uint8]:
    """As it is displayed, in RGB."""
    width = round(frame.width * (pixel_aspect or 1))
    pixels = frame.to_ndarray(width=width, format="rgb24")
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)), np.uint8)


def _time(frame: "VideoFrame", stream: "VideoStream") -> float:
    return float(((frame.pts or frame.dts or 0) - (stream.start_time or 0)) * stream.time_base)


@contextmanager
def _opened(source: _Video, name: str) -> Iterator[tuple["InputContainer", "VideoStream"]]:
    import av

    try:
        # FFmpeg is given an open file and no protocol, so it can reach nothing else.
        file: IO[bytes] = io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb")  # noqa: SIM115
        with file:
            if not (kind := container_of(file.read(16))):
                raise PhotoError(name, "not an image or a video")
            file.seek(0)
            options = {"protocol_whitelist": "none", "max_pixels": str(MOST_PIXELS)}
            options["export_xmp"] = "1"
            with av.open(file, "r", kind, options) as container:
                stream = container.streams.best("video")
                if not isinstance(stream, av.VideoStream) or stream.cctx is None:
                    raise PhotoError(name, "it has no picture that can be decoded")
                if stream.cctx.width * stream.cctx.height > MOST_PIXELS:
                    raise PhotoError(name, f"over the limit of {MOST_PIXELS // 10**6} megapixels")
                stream.cctx.thread_type = "AUTO"
                yield container, stream
    except av.FFmpegError as error:
        raise PhotoError(name, f"damaged video ({error.strerror})") from error
    except OSError as error:
        raise PhotoError(name, error.strerror or str(error)) from error
