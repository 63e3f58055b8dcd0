"""The whole story, on people whom the product renders itself."""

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
from fusiform.experiments.rendered import rendered_hierarchy
from fusiform.experiments.report import Html, figure, row, section, table, write_page
from fusiform.face3d.loading import load_face_model
from fusiform.face3d.mesh import distance_after_alignment
from fusiform.face3d.pictures import portrait
from fusiform.face3d.render import scenery
from fusiform.face3d.render.portraits import Studio
from fusiform.face3d.render.renderer import render_smooth, to_bytes
from fusiform.results import RecognisedFace

FRIENDS = ("Ada", "Bo", "Chidi", "Dana")
STRANGERS = 3
NEW_NAME = "Eli"
ENROLLED_SHOTS, FITTED_SHOTS = 6, 4
PARTY_VIEWS = scenery.Ranges(yaw=20, pitch=10, light=30)
PARTY_SIZE = (300, 760)
_INTRODUCTION = (
    "Every face here is rendered by fusiform's built-in 3D model; none is a real person. The "
    "hierarchy's top layer was learned on other rendered people. Everything else is what the "
    "commands do on photos, and the outcomes are as they fell: mistakes are red. "
    "To see your own photos, run: fusiform demo --photos DIR"
)


@dataclass(frozen=True)
class Guest:
    """One appearance of a person, and what the memory made of it."""

    person: int
    closeup: Image.Image
    face: RecognisedFace | None


class Story:
    def __init__(self, memory: Memory, seed: int) -> None:
        self.memory, self.rng = memory, np.random.default_rng(seed)
        self.studio = Studio(load_face_model(), seed, ranges=PARTY_VIEWS)
        self.names = dict(enumerate(FRIENDS))

    def tell(self) -> list[Html]:
        meeting = self.meet()
        pictures, guests = self.party(8)
        text = f"New views, light and clutter, among {STRANGERS} strangers. {self._score(guests)}"
        party = section("2. Recognise them at a party", text, row(pictures), self._verdicts(guests))
        return [meeting, party, *self.learn(guests), self.next_day(), self.reconstruct()]

    def meet(self) -> Html:
        photos = {
            name: [self.studio.portrait(person, shot).pixels for shot in range(ENROLLED_SHOTS)]
            for person, name in self.names.items()
        }
        self.memory.enroll_many(photos)
        strips = (
            figure(Image.fromarray(np.hstack(own)), name, height=86) for name, own in photos.items()
        )
        return section(
            "1. Meet people", f"Each is enrolled from {ENROLLED_SHOTS} pictures.", row(strips)
        )

    def party(self, photos: int) -> tuple[list[Html], list[Guest]]:
        """Scan group photos that go round everyone, four at a time."""
        pictures, guests = [], []
        for index in range(photos):
            people = self.rng.permutation(
                np.arange(4 * index, 4 * index + 4) % (len(FRIENDS) + STRANGERS)
            )
            pixels, centres = self._group_photo(people.tolist())
            (faces,) = self.memory.scan([pixels])
            pictures.append(figure(faces.draw(), height=205))
            for person, centre in zip(people.tolist(), centres, strict=True):
                at = (face for face in faces if 0 < centre.real - face.box[0] < face.box[2])
                x, y = round(centre.real), round(centre.imag)
                head = Image.fromarray(pixels).crop((x - 70, y - 85, x + 70, y + 75))
                guests.append(Guest(person, head, next(at, None)))
        return pictures[:4], guests

    def learn(self, guests: Sequence[Guest]) -> list[Html]:
        groups = defaultdict(list)
        for guest in guests:
            if guest.face and not guest.face.familiar:
                groups[guest.face.person or ""].append(guest)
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
        night = self.memory.sleep()
        text = f"{told} After a night's sleep it knows {night.people} people."
        return [*sections, section("4. Name one, and sleep", text)]

    def next_day(self) -> Html:
        pictures, guests = self.party(4)
        return section(
            "5. The next day", self._score(guests), row(pictures), self._verdicts(guests)
        )

    def reconstruct(self) -> Html:
        truth, rows = self.studio.head(0), []
        shots = (
            self.studio.portrait(0, ENROLLED_SHOTS + shot).pixels
            for shot in range(3 * FITTED_SHOTS)
        )
        usable = [pixels for pixels in shots if self.memory.identify(pixels)][:FITTED_SHOTS]
        heads = [fit(pixels, memory=self.memory) for pixels in usable]
        for number, head in enumerate(heads, 1):
            error = distance_after_alignment(head.mesh.vertices, truth.vertices)
            rows.append([str(number), head.start, str(head.photos), f"{error:.1f} mm"])
        mean = distance_after_alignment(self.studio.model.mean.vertices, truth.vertices)
        compared = {"True head": truth, "Fitted": heads[-1].mesh}
        return section(
            "6. Fit a head",
            f"New pictures of {FRIENDS[0]}, in turn. The mean head is {mean:.1f} mm from hers.",
            table(["Picture", "Started from", "Pictures used", "Error"], rows),
            figure(heads[-1].draw()),
            row(
                figure(portrait(mesh, yaw), name, height=250)
                for yaw in (0, 70)
                for name, mesh in compared.items()
            ),
        )

    def _group_photo(self, people: Sequence[int]) -> tuple[Bytes, list[complex]]:
        height, width = PARTY_SIZE
        picture, centres = scenery.clutter(height, width, self.rng, 150), []
        for place, person in enumerate(people):
            view, scale = self.studio.ranges.draw(height, self.rng), self.rng.uniform(0.7, 0.95)
            x, y = width * (place + 0.5) / len(people), height * self.rng.uniform(0.45, 0.6)
            view = replace(view, camera=scenery.camera_on(view.pose, x, y, scale))
            picture = render_smooth(self.studio.head(person), view, picture)
            centres.append(complex(view.camera.x, view.camera.y))
        return to_bytes(picture), centres

    def _mistake(self, guest: Guest) -> str | None:
        name = self.names.get(guest.person)
        if guest.face is None:
            return "not found"
        if guest.face.familiar:
            return None if guest.face.person == name else f"not {guest.face.person}"
        return name and f"missed {name}"

    def _score(self, guests: Sequence[Guest]) -> str:
        right = sum(self._mistake(guest) is None for guest in guests)
        return f"{right} of {len(guests)} faces got the right name, or rightly none."

    def _verdicts(self, guests: Sequence[Guest]) -> Html:
        def judged(guest: Guest) -> Html:
            mistake = self._mistake(guest)
            caption = mistake or self.names.get(guest.person, "a stranger")
            return figure(guest.closeup, caption, height=104, is_wrong=bool(mistake))

        return row(map(judged, guests))


def run_demo(out: Path, seed: int = 0) -> Path:
    """Write `out/report.html`, and return its path."""
    with (
        TemporaryDirectory() as folder,
        Memory(Path(folder, "demo.db"), encoder=rendered_hierarchy()) as memory,
    ):
        sections = Story(memory, seed).tell()
    return write_page(out / "report.html", "fusiform demo", _INTRODUCTION, sections)
