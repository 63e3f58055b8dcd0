"""The demo on invented people: finding, naming, grouping, learning, searching and fitting."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from fusiform.api.find import find_faces
from fusiform.api.fit import fit
from fusiform.api.memory import Memory
from fusiform.experiments.demo.scenes import Appearance, Cast
from fusiform.experiments.report import Html, figure, row, section, strip, write_page
from fusiform.face3d.loading import load_face_model
from fusiform.results import Faces, RecognisedFace

NAMES, NEW_NAME = ("Ada", "Bo", "Chidi", "Dana"), "Eli"
PEOPLE, IN_A_PHOTO = 7, 4
PORTRAITS, PARTY_PHOTOS, LATER_PHOTOS = 3, 7, 4
_INTRODUCTION = (
    "Every face here is drawn by fusiform's own 3D model; none is a real person. The models and "
    "settings are those that your photos would get, and any mistake is marked in red. "
    "To see your own photos, run: fusiform demo --photos DIR"
)


@dataclass(frozen=True)
class _Sighting:
    """One appearance of a person, and what the memory made of it."""

    person: int
    photo: str
    closeup: Image.Image
    face: RecognisedFace | None


class _Story:
    def __init__(self, memory: Memory, folder: Path, seed: int) -> None:
        self._memory, self._folder = memory, folder
        self._cast, self._names = Cast(load_face_model(), PEOPLE, seed), dict(enumerate(NAMES))
        self._truth: dict[str, list[Appearance]] = {}

    def sections(self) -> list[Html]:
        sections = [self._find(), self._teach(), self._recognise("3. Name them", PARTY_PHOTOS)]
        sections += self._group_and_name()
        later = self._recognise("6. The next day", LATER_PHOTOS)
        return [*sections, later, self._search(), self._fit()]

    def _find(self) -> Html:
        faces = find_faces(self._cast.snapshot(range(IN_A_PHOTO))[0])
        text = "First it looks for faces. The number over each says how sure it is, from 0 to 1."
        caption = f"It found {len(faces)} faces, and there are {IN_A_PHOTO}."
        picture = figure(faces.draw(), caption, is_wrong=len(faces) != IN_A_PHOTO)
        return section("1. Find faces", text, picture)

    def _teach(self) -> Html:
        portraits = {
            name: [self._cast.snapshot([person])[0] for _ in range(PORTRAITS)]
            for person, name in self._names.items()
        }
        self._memory.enroll_many(portraits)
        strips = (
            figure(strip(map(Image.fromarray, own)), name, height=160)
            for name, own in portraits.items()
        )
        text = f"We introduce {len(NAMES)} people, with {PORTRAITS} portraits of each."
        return section("2. Meet people", text, row(strips))

    def _recognise(self, title: str, count: int) -> Html:
        scan = self._memory.scan([self._group_photo() for _ in range(count)])
        sightings = self._sightings(scan.photos)
        mistakes = list(map(self._mistake, sightings))
        text = (
            f"In {count} new photos, it names the people that it knows and leaves the strangers "
            f"unnamed. {mistakes.count(None)} of {len(sightings)} faces came out right."
        )
        verdicts = (
            figure(one.closeup, mistake or self._name(one), height=104, is_wrong=bool(mistake))
            for one, mistake in zip(sightings, mistakes, strict=True)
        )
        photos = (figure(faces.draw(), height=180) for faces in scan.photos[:2])
        return section(title, text, row(photos), row(verdicts))

    def _group_and_name(self) -> list[Html]:
        self._memory.sleep()
        groups = defaultdict(list)
        for one in self._sightings(self._memory.photos_of()):
            if one.face and one.face.person and not one.face.familiar:
                groups[one.face.person].append(one)
        strips, owners = [], dict[int, str]()
        for label, members in sorted(groups.items(), key=lambda group: -len(group[1])):
            people = Counter(member.person for member in members)
            usual = people.most_common(1)[0][0]
            twin = (owners | self._names).get(usual)
            mistake = "more than one person" if len(people) > 1 else twin and f"the same as {twin}"
            owners.setdefault(usual, label)
            caption = f"{label}: {mistake}" if mistake else label
            pictures = strip(member.closeup for member in members)
            strips.append(figure(pictures, caption, height=104, is_wrong=bool(mistake)))
        text = (
            "Without being told anything, it sorts the faces that it does not know by person. "
            f"There were {PEOPLE - len(NAMES)} strangers, and it made {len(groups)} groups."
        )
        told = "No group held a stranger, so nobody is named."
        for person in [person for person in owners if person not in self._names][:1]:
            self._memory.name(owners[person], NEW_NAME)
            self._names[person], told = NEW_NAME, f"We say that {owners[person]} is {NEW_NAME}."
        learned = (
            f'{told} Then it "sleeps": it goes over all that it has seen, and learns each '
            f"person's looks. It wakes knowing {self._memory.sleep().people} people."
        )
        return [section("4. Group strangers", text, row(strips)), section("5. Learn one", learned)]

    def _search(self) -> Html:
        person = max(set(range(PEOPLE)) - self._names.keys())
        portrait = self._cast.snapshot([person])[0]
        hits = self._memory.search(portrait) if self._memory.identify(portrait) else []
        matches, pictures = {hit.match.id for hit in hits}, []
        for one in self._sightings(self._memory.photos_of()):
            is_found, is_them = bool(one.face and one.face.id in matches), one.person == person
            if is_found or is_them:
                caption = "missed" if not is_found else Path(one.photo).name if is_them else "wrong"
                pictures.append(
                    figure(one.closeup, caption, height=104, is_wrong=is_found != is_them)
                )
        text = "Given a new picture of someone who was never named, it finds their other photos."
        asked = figure(Image.fromarray(portrait), "Who is this?", height=104)
        return section("7. Search by a face", text, row([asked, *pictures]))

    def _fit(self) -> Html:
        portrait = self._cast.snapshot([0])[0]
        text = (
            f"From one picture of {NAMES[0]}, it works out a head that can be turned and changed."
        )
        shown = {"The picture": Image.fromarray(portrait)}
        if is_found := bool(find_faces(portrait)):
            head = fit(portrait).head.with_expression()
            shown |= {
                "The fitted head, turned": head.draw(yaw=50),
                "The true head": self._cast.heads[0].draw(yaw=50),
                "Made to smile": head.with_expression(smile=1, lower_lip_down=0.6).draw(),
                "A caricature": head.caricature().draw(),
            }
        pictures = (
            figure(own, name, height=200, is_wrong=not is_found) for name, own in shown.items()
        )
        return section("8. See a face in 3D", text, row(pictures))

    def _group_photo(self) -> str:
        """The photos go round everyone in turn."""
        first = IN_A_PHOTO * len(self._truth)
        path = str(self._folder / f"party-{len(self._truth) + 1:02}.png")
        people = [(first + 3 * place) % PEOPLE for place in range(IN_A_PHOTO)]
        pixels, self._truth[path] = self._cast.snapshot(people)
        Image.fromarray(pixels).save(path, compress_level=1)
        return path

    def _sightings(self, photos: Sequence[Faces[RecognisedFace]]) -> list[_Sighting]:
        sightings = []
        for faces in photos:
            with Image.open(faces.photo) as picture:
                for one in self._truth[faces.photo]:
                    x, y, reach = one.centre.real, one.centre.imag, one.reach
                    closeup = picture.crop((x - reach, y - 1.3 * reach, x + reach, y + 1.1 * reach))
                    at = (face for face in faces if 0 < x - face.box[0] < face.box[2])
                    sightings.append(_Sighting(one.person, faces.photo, closeup, next(at, None)))
        return sightings

    def _name(self, sighting: _Sighting) -> str:
        return self._names.get(sighting.person, "a stranger")

    def _mistake(self, sighting: _Sighting) -> str | None:
        face, name = sighting.face, self._names.get(sighting.person)
        if face is None:
            return "not found"
        if face.familiar:
            return None if face.person == name else f"not {face.person}"
        return name and f"missed {name}"


def demo_on_rendered_people(out: Path, seed: int = 0) -> Path:
    """Show the default models at work on the people whom `seed` invents.

    Returns the path of `report.html` in the folder `out`. Raises DataError if it cannot be written.
    """
    with TemporaryDirectory() as folder, Memory(Path(folder, "demo.db")) as memory:
        sections = _Story(memory, Path(folder).resolve(), seed).sections()
    return write_page(out / "report.html", "fusiform demo", _INTRODUCTION, sections)
