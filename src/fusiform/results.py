"""What the public verbs return. Each result draws itself in a notebook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, Literal, NamedTuple, TypedDict, TypeVar, overload

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fusiform import drawing
from fusiform.arrays import Floats
from fusiform.errors import PhotoError
from fusiform.geometry.alignments import to_boxes
from fusiform.geometry.detections import Detections
from fusiform.io.photos import Photo, Source, name_of

Verdict = Literal["same", "different", "unsure"]
Landmarks = tuple[tuple[float, float], ...]


class Moment(NamedTuple):
    """Where in a file of several frames or pages a face is. `Face` has the same fields."""

    start: float | None = None
    end: float | None = None
    time: float | None = None
    page: int | None = None


@dataclass(frozen=True)
class Face:
    """A face that was found in a photo."""

    box: tuple[int, int, int, int]
    """x, y, width and height, in pixels of the photo as displayed and cut to its edges."""
    score: float
    """From 0.5 to 1: how sure the finder is that this is a face."""
    tilt: float
    """Degrees clockwise."""
    signature: NDArray[np.float32] | None = field(default=None, repr=False, compare=False)
    """None if the face was only found."""
    landmarks: Landmarks = field(default=(), repr=False, kw_only=True)
    """The x and y of the eyes, the nose tip and the mouth corners. Of each pair, the first is on
    the left when the face is upright."""
    quality: float = field(default=1.0, kw_only=True)
    """From 0 to 1: how much of the person's identity shows. Blur, covering and turning lower it."""
    start: float | None = field(default=None, kw_only=True)
    end: float | None = field(default=None, kw_only=True)
    time: float | None = field(default=None, kw_only=True)
    """In a video, the seconds at which its appearance starts and ends, and that of its best view,
    which the box is for."""
    page: int | None = field(default=None, kw_only=True)
    """In a TIFF of several pages, its own, from 1."""

    @property
    def caption(self) -> str:
        """What is written beside its box."""
        return f"{self.score:.2f}"


@dataclass(frozen=True)
class Candidate:
    """A known `person` whom a face could be, and the `probability` of that."""

    person: str
    probability: float


@dataclass(frozen=True, kw_only=True)
class RecognisedFace(Face):
    """A face, and who a memory takes it for."""

    person: str | None
    """A name, a stranger group's label, or None for someone never seen or too poor to judge."""
    familiar: bool
    confidence: float
    """1 if a user said so. Otherwise the probability that `person` is right, or 0 if unjudged."""
    id: int | None
    """None if the face is not in the memory."""
    candidates: tuple[Candidate, ...] = ()
    """The likeliest known people, best first, if `identify` was asked for them."""

    @property
    def caption(self) -> str:
        """What is written beside its box."""
        return self.person or "unknown"


_Face = TypeVar("_Face", bound=Face, covariant=True)


class FaceFields(TypedDict):
    """What a `Face` takes from its detection."""

    box: tuple[int, int, int, int]
    score: float
    tilt: float
    landmarks: Landmarks
    quality: float


def face_fields(
    detections: Detections, width: float | Floats, height: float | Floats
) -> list[FaceFields]:
    """Describe detections as users see them.

    Parameters
    ----------
    detections
        In displayed pixels.
    width, height
        The displayed size of the photo, or of each face's photo. Boxes are cut to it.

    Returns
    -------
    list of FaceFields
        Keyword arguments for each `Face`.
    """
    x, y, across, down = to_boxes(detections.alignments).T
    left, right = np.rint([x, x + across]).clip(0, width)
    top, bottom = np.rint([y, y + down]).clip(0, height)
    boxes = np.transpose([left, top, right - left, bottom - top]).astype(int).tolist()
    tilts = np.degrees(np.angle(detections.alignments[:, 1])).tolist()
    points = np.stack([detections.landmarks.real, detections.landmarks.imag], axis=-1).round(1)
    columns = detections.scores.tolist(), tilts, points.tolist(), detections.qualities.tolist()
    return [
        FaceFields(
            box=tuple(box),
            score=score,
            tilt=tilt,
            landmarks=tuple(map(tuple, own)),
            quality=quality,
        )
        for box, score, tilt, own, quality in zip(boxes, *columns, strict=True)
    ]


def faces_of(
    photo: Photo, detections: Detections, signatures: Floats | None = None
) -> tuple[Face, ...]:
    """Return a `Face` for each of the `detections` in `photo`, with any `signatures`."""
    described = face_fields(detections.scaled(photo.reduction), photo.width, photo.height)
    rows = [None] * len(described) if signatures is None else signatures
    return tuple(Face(**own, signature=row) for own, row in zip(described, rows, strict=True))


@dataclass(frozen=True)
class Faces(Sequence[_Face], Generic[_Face]):
    """The faces of one photo, main face first."""

    source: Source = field(repr=False, compare=False)
    faces: tuple[_Face, ...]
    taken: datetime | None = field(default=None, kw_only=True)
    """By the camera's clock. Only the photos that a memory looks up have it, if their EXIF does."""

    @property
    def photo(self) -> str:
        """The photo's path, or "the photo" if it has none."""
        return name_of(self.source)

    def __len__(self) -> int:
        return len(self.faces)

    @overload
    def __getitem__(self, index: int) -> _Face: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[_Face]: ...
    def __getitem__(self, index: int | slice) -> _Face | Sequence[_Face]:
        return self.faces[index]

    def draw(self) -> Image.Image:
        """A copy of the photo with its faces marked, or a sheet of a file's pages or best views."""
        frames: dict[tuple[int | None, float | None], list[drawing.Mark]] = {}
        for face in self.faces:
            frames.setdefault((face.page, face.time), []).append((face.box, face.caption))
        if set(frames) <= {(None, None)}:
            return drawing.marked(self.source, frames.get((None, None), []))
        return drawing.marked_frames(self.source, frames)

    def _repr_png_(self) -> bytes:
        return drawing.notebook_png(self.draw())


@dataclass(frozen=True)
class Hit(Faces[RecognisedFace]):
    """A photo that a search found, with all of its faces."""

    match: RecognisedFace
    """The one that is most like the face searched for."""
    probability: float
    """That those two show one person, if that was as likely as not beforehand."""


@dataclass(frozen=True)
class Verification:
    """What `verify` concluded."""

    verdict: Verdict
    probability: float
    """That the two show one person, if that was as likely as not beforehand."""
    similarity: float
    """The dot product of the signatures."""
    compared: tuple[Faces[Face], Faces[Face]] = field(repr=False)

    def draw(self) -> Image.Image:
        """Return both photos side by side, under the verdict."""
        title = f"{self.verdict} (probability {self.probability:.3f})"
        return drawing.side_by_side([faces.draw() for faces in self.compared], title)

    def _repr_png_(self) -> bytes:
        return drawing.notebook_png(self.draw())


@dataclass(frozen=True, eq=False)
class Encoding:
    """A row per face."""

    photos: NDArray[np.str_]
    boxes: NDArray[np.int32]
    signatures: NDArray[np.float32]
    """Unit length; compare them by dot product."""
    errors: tuple[PhotoError, ...]
    """The photos that could not be read."""
    encoder: str = ""
    """The name of the encoder that made the signatures."""
    fingerprint: str = ""
    """Signatures can be compared only if their encoders' fingerprints are equal."""
    indices: NDArray[np.int64] = field(kw_only=True)
    """The place of each row's photo among those given, with folders expanded."""
    scores: NDArray[np.float32] = field(kw_only=True)
    landmarks: NDArray[np.float32] = field(kw_only=True)
    """Shape (rows, 5, 2)."""
    qualities: NDArray[np.float32] = field(kw_only=True)

    def _repr_png_(self) -> bytes:
        first = self.signatures[:256]
        return drawing.notebook_png(drawing.heat_map(first @ first.T))


@dataclass(frozen=True)
class Scan:
    """The faces of each photo that was scanned, and the photos that could not be read."""

    photos: tuple[Faces[RecognisedFace], ...]
    errors: tuple[PhotoError, ...]
    stopped: bool = False
    """Whether it was asked to stop, so that photos may be left."""

    def __iter__(self) -> Iterator[Faces[RecognisedFace]]:
        return iter(self.photos)

    def __len__(self) -> int:
        return len(self.photos)

    def __getitem__(self, index: int) -> Faces[RecognisedFace]:
        return self.photos[index]

    def _repr_png_(self) -> bytes:
        pictures = [faces.draw() for faces in self.photos[:3]]
        title = f"{sum(map(len, self.photos))} faces in {len(self.photos)} photos"
        return drawing.notebook_png(drawing.side_by_side(pictures, title))


@dataclass(frozen=True)
class Enrolment:
    """What was learned of one person, and the photos that could not be used."""

    person: str
    faces: tuple[int, ...]
    """The ids of the faces that were learned."""
    errors: tuple[PhotoError, ...]
    warnings: tuple[PhotoError, ...] = ()
    """The photos that were learned, though they look unlike the person as known before."""


@dataclass(frozen=True)
class Correction:
    """What followed from a correction, beyond what was asked."""

    dropped: tuple[str, ...]
    """The people who lost their last confirmed face, and so are no longer known."""


@dataclass(frozen=True)
class Erasure:
    """What `forget` would erase."""

    names: tuple[str, ...]
    """The people who would no longer be known."""
    faces: int
    confirmed: int
    """How many of the faces a user named."""
    unsure: int
    """How many are doubtful guesses. Only those can be found again by a scan."""
    photos: int
    sidecars: int
    """How many of the photos' files have a sidecar."""
    out_of_reach: tuple[str, ...]
    """The paths at which the photos no longer are, so that their sidecars cannot be cleaned."""


@dataclass(frozen=True)
class Person:
    """Someone in a memory, and how many faces it holds of them."""

    person: str
    """A name, or a stranger group's label."""
    familiar: bool
    faces: int


@dataclass(frozen=True)
class Sleep:
    """What `sleep` learned, and how many people and stranger groups there are after it."""

    learned: int
    """How many people were new or changed."""
    people: int
    groups: int
    aliases: tuple[tuple[str, str], ...] = ()
    """Pairs of names that look like one person, the most alike first. `name` merges them."""
