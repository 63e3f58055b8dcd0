"""When faces are seen: at which time of a video, or on which page. A photo has just one moment."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from fusiform.results import Face, Moment

STILL = Moment()
"""That of every face in a photo."""
BRIEFEST = 0.1
"""In seconds. Appearances on the two sides of a cut can seem to overlap by less."""


def shared_seconds(first: Moment, second: Moment) -> float:
    """Return for how long the `first` and `second` appearances overlap. Without times it is 0."""
    if first.start is None or first.end is None or second.start is None or second.end is None:
        return 0
    return max(min(first.end, second.end) - max(first.start, second.start), 0)


def are_together(first: Moment, second: Moment) -> bool:
    """Return whether faces of one file with the `first` and `second` moments are seen at once."""
    return is_one_frame(first, second) or shared_seconds(first, second) > BRIEFEST


def is_one_frame(first: Moment, second: Moment) -> bool:
    """Return whether the boxes of faces with the `first` and `second` moments share a picture."""
    # Releases that read only a file's first page gave it no number.
    is_one_page = (first.page or 1) == (second.page or 1)
    return is_one_page and abs((first.time or 0) - (second.time or 0)) < 1e-3


def in_order(moment: Moment) -> tuple[int, float]:
    """Return a key that sorts `moment` by its page and start."""
    return moment.page or 1, moment.start or 0


def pairs_together(faces: Mapping[int, tuple[int, Moment]]) -> Iterator[tuple[int, int]]:
    """Yield the pairs of `faces`, each with its photo and moment, that are seen at once."""
    present: dict[int, list[tuple[int, Moment]]] = defaultdict(list)
    for face, (photo, moment) in sorted(faces.items(), key=lambda item: in_order(item[1][1])):
        here = [(other, own) for other, own in present[photo] if are_together(own, moment)]
        yield from ((other, face) for other, _ in here)
        present[photo] = [*here, (face, moment)]


def is_on_cover(face: Face) -> bool:
    """Return whether `face` is in a photo or on a first page, which is all that tags can mark."""
    return face.time is None and (face.page or 1) == 1
