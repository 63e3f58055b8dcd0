"""The demo on a user's own photos: finding, comparing and fitting."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from fusiform.api.fit import fit
from fusiform.api.verify import verify
from fusiform.errors import PhotoError
from fusiform.experiments.report import figure, row, section, write_page
from fusiform.io.photos import Source
from fusiform.perception import Perception
from fusiform.results import Face, Faces

MOST_PHOTOS = 24
MOST_PAIRS = 6


def demo_on_own_photos(
    out: Path, photos: Sequence[Source], seed: int
) -> tuple[Path, list[PhotoError]]:
    """Find, compare and fit faces with the default finder and encoder.

    Parameters
    ----------
    out
        The folder for `report.html`.
    photos
        Only the first `MOST_PHOTOS` are used.
    seed
        Of the fit.

    Returns
    -------
    tuple
        The report's path, and an error for each photo that could not be read.

    Raises
    ------
    DataError
        If the report cannot be written.
    """
    perception = Perception.load()
    outcomes = list(perception.see_all(photos[:MOST_PHOTOS]))
    seen = [outcome for outcome in outcomes if isinstance(outcome, Faces)]
    found = (
        figure(faces.draw(), Path(faces.photo).name + ("" if faces else ": no face"), height=240)
        for faces in seen
    )
    pairs = sorted(combinations(filter(None, seen), 2), key=_distance)
    del pairs[MOST_PAIRS // 2 : -MOST_PAIRS // 2]
    compared = (figure(verify(a.source, b.source).draw(), height=260) for a, b in pairs)
    sections = [
        section("Outcome faces", "The main face is yellow.", row(found)),
        section("Same person?", "The most and least alike pairs of main faces.", row(compared)),
    ]
    if first := next(filter(None, seen), None):
        head = fit(first.source, seed=seed)
        pictures = figure(head.draw()), figure(head.draw_views(), height=600)
        sections.append(section("In 3D", "The first face, explained as a head.", *pictures))
    introduction = f"The first {len(outcomes)} of your photos. This page holds copies of them."
    page = write_page(out / "report.html", "fusiform demo", introduction, sections)
    return page, [error for error in outcomes if isinstance(error, PhotoError)]


def _distance(pair: tuple[Faces[Face], Faces[Face]]) -> float:
    first, second = (np.asarray(faces[0].signature) for faces in pair)
    return float(-first @ second)
