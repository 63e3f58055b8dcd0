"""The demo on rendered people: enrolling, recognising, grouping, naming and fitting."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from fusiform.api.fit import fit
from fusiform.api.memory import Memory
from fusiform.arrays import Bytes
from fusiform.experiments.rendered_hierarchy import rendered_hierarchy
from fusiform.experiments.report import Html, figure, row, section, table, write_page
from fusiform.face3d.loading import load_face_model
from fusiform.face3d.mesh import distance_after_alignment
from fusiform.face3d.pictures import draw_head
from fusiform.face3d.render.ranges import Ranges, camera_on
from fusiform.face3d.render.renderer import render_smooth, to_bytes
from fusiform.face3d.render.synthetic_people import SyntheticPeople
from fusiform.numerics.dead_leaves import dead_leaves
from fusiform.results import RecognisedFace

NAMES = ("Ada", "Bo", "Chidi", "Dana")
STRANGERS = 3
NEW_NAME = "Eli"
ENROLLED_SHOTS, FITTED_SHOTS = 6, 4
VIEWS = Ranges(yaw=20, pitch=10, light=30)
GROUP_PHOTO_SIZE = (300, 760)
_INTRODUCTION = (
    "Every face here is rendered by fusiform's built-in 3D model; none is a real person. The "
    "hierarchy's top layer was learned on other rendered people. Everything else is what the "
    "commands do on photos, and the outcomes are as they fell: mistakes are red. "
    "To see your own photos, run: fusiform demo --photos DIR"
)


@dataclass(frozen=True)
class _Appearance:
    """One appearance of a person, and what the memory made of it."""

    person: int
    closeup: Image.Image
    face: RecognisedFace | None


class _Demo:
    def __init__(self, memory: Memory, seed: int) -> None:
        self.memory, self.rng = memory, np.random.default_rng(seed)
        self.synthetic = SyntheticPeople(load_face_model(), seed, ranges=VIEWS)
        self.names = dict(enumerate(NAMES))

    def sections(self) -> list[Html]:
        enrolment = self.enroll()
        pictures, appearances = self.scan_group_photos(8)
        text = (
            f"New views, light and clutter, among {STRANGERS} strangers. {self._score(appearances)}"
        )
        recognition = section(
            "2. Recognise them at a party", text, row(pictures), self._verdicts(appearances)
        )
        return [
            enrolment,
            recognition,
            *self.name_a_stranger(appearances),
            self.recognise_again(),
            self.reconstruct(),
        ]

    def enroll(self) -> Html:
        photos = {
            name: [self.synthetic.portrait(person, shot).pixels for shot in range(ENROLLED_SHOTS)]
            for person, name in self.names.items()
        }
        self.memory.enroll_many(photos)
        strips = (
            figure(Image.fromarray(np.hstack(own)), name, height=86) for name, own in photos.items()
        )
        return section(
            "1. Meet people", f"Each is enrolled from {ENROLLED_SHOTS} pictures.", row(strips)
        )

    def scan_group_photos(self, photos: int) -> tuple[list[Html], list[_Appearance]]:
        """Scan group photos that go round everyone, four at a time."""
        pictures, appearances = [], []
        for index in range(photos):
            people = self.rng.permutation(
                np.arange(4 * index, 4 * index + 4) % (len(NAMES) + STRANGERS)
            )
            pixels, centres = self._group_photo(people.tolist())
            (faces,) = self.memory.scan([pixels])
            pictures.append(figure(faces.draw(), height=205))
            for person, centre in zip(people.tolist(), centres, strict=True):
                at = (face for face in faces if 0 < centre.real - face.box[0] < face.box[2])
                x, y = round(centre.real), round(centre.imag)
                head = Image.fromarray(pixels).crop((x - 70, y - 85, x + 70, y + 75))
                appearances.append(_Appearance(person, head, next(at, None)))
        return pictures[:4], appearances

    def name_a_stranger(self, appearances: Sequence[_Appearance]) -> list[Html]:
        groups = defaultdict(list)
        for appearance in appearances:
            if appearance.face and not appearance.face.familiar:
                groups[appearance.face.person or ""].append(appearance)
        strips, unnamed = [], []
        for label, members in sorted(groups.items(), key=lambda group: -len(group[1])):
            usual = Counter(member.person for member in members).most_common(1)[0][0]
            unnamed += [] if usual in self.names else [(label, usual)]
            strip = Image.fromarray(np.hstack([np.asarray(member.closeup) for member in members]))
            is_mixed = any(member.person != usual for member in members)
            caption = f"{label}: more than one person" if is_mixed else label
            strips.append(figure(strip, caption, height=104, is_wrong=is_mixed))
        text = f"{STRANGERS} people were strangers. The memory made {len(groups)} groups."
        sections = [section("3. Group the strangers", text, row(strips))]
        told = "No group held a stranger, so nobody is named."
        for label, person in unnamed[:1]:
            self.memory.name(label, NEW_NAME)
            self.names[person], told = NEW_NAME, f"We say that {label} is {NEW_NAME}."
        consolidation = self.memory.sleep()
        text = f"{told} After a night's sleep it knows {consolidation.people} people."
        return [*sections, section("4. Name one, and sleep", text)]

    def recognise_again(self) -> Html:
        pictures, appearances = self.scan_group_photos(4)
        return section(
            "5. The next day", self._score(appearances), row(pictures), self._verdicts(appearances)
        )

    def reconstruct(self) -> Html:
        truth, rows = self.synthetic.head(0), []
        shots = (
            self.synthetic.portrait(0, ENROLLED_SHOTS + shot).pixels
            for shot in range(3 * FITTED_SHOTS)
        )
        usable = [pixels for pixels in shots if self.memory.identify(pixels)][:FITTED_SHOTS]
        heads = [fit(pixels, memory=self.memory) for pixels in usable]
        for number, head in enumerate(heads, 1):
            error = distance_after_alignment(head.mesh.vertices, truth.vertices)
            rows.append([str(number), head.start, str(head.photos), f"{error:.1f} mm"])
        mean = distance_after_alignment(self.synthetic.model.mean.vertices, truth.vertices)
        compared = {"True head": truth, "Fitted": heads[-1].mesh}
        return section(
            "6. Fit a head",
            f"New pictures of {NAMES[0]}, in turn. The mean head is {mean:.1f} mm from hers.",
            table(["Picture", "Started from", "Pictures used", "Error"], rows),
            figure(heads[-1].draw()),
            row(
                figure(draw_head(mesh, yaw), name, height=250)
                for yaw in (0, 70)
                for name, mesh in compared.items()
            ),
        )

    def _group_photo(self, people: Sequence[int]) -> tuple[Bytes, list[complex]]:
        height, width = GROUP_PHOTO_SIZE
        picture, centres = dead_leaves(height, width, self.rng, 150), []
        for place, person in enumerate(people):
            view, scale = self.synthetic.ranges.draw(height, self.rng), self.rng.uniform(0.7, 0.95)
            x, y = width * (place + 0.5) / len(people), height * self.rng.uniform(0.45, 0.6)
            view = replace(view, camera=camera_on(view.pose, x, y, scale))
            picture = render_smooth(self.synthetic.head(person), view, picture)
            centres.append(complex(view.camera.x, view.camera.y))
        return to_bytes(picture), centres

    def _mistake(self, appearance: _Appearance) -> str | None:
        name = self.names.get(appearance.person)
        if appearance.face is None:
            return "not found"
        if appearance.face.familiar:
            return None if appearance.face.person == name else f"not {appearance.face.person}"
        return name and f"missed {name}"

    def _score(self, appearances: Sequence[_Appearance]) -> str:
        right = sum(self._mistake(appearance) is None for appearance in appearances)
        return f"{right} of {len(appearances)} faces got the right name, or rightly none."

    def _verdicts(self, appearances: Sequence[_Appearance]) -> Html:
        def judged(appearance: _Appearance) -> Html:
            mistake = self._mistake(appearance)
            caption = mistake or self.names.get(appearance.person, "a stranger")
            return figure(appearance.closeup, caption, height=104, is_wrong=bool(mistake))

        return row(map(judged, appearances))


def demo_on_rendered_people(out: Path, seed: int = 0) -> Path:
    """Show a memory at work, with a hierarchy for rendered people and its consensus.

    Parameters
    ----------
    out
        The folder for `report.html`.
    seed
        It decides the people and their pictures.

    Returns
    -------
    Path
        The report's.

    Raises
    ------
    DataError
        If the report cannot be written.
    """
    with (
        TemporaryDirectory() as folder,
        Memory(Path(folder, "demo.db"), encoder=rendered_hierarchy(), finder="consensus") as memory,
    ):
        sections = _Demo(memory, seed).sections()
    return write_page(out / "report.html", "fusiform demo", _INTRODUCTION, sections)
