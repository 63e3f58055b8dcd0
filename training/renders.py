"""Pictures of invented people, so that the networks know the kind that the demo shows."""

from pathlib import Path

from PIL import Image

from fusiform import Ranges, load_face_model
from fusiform.face3d.render.synthetic_people import SyntheticPeople

PEOPLE, SHOTS, SIDE = 1500, 2, 200
SEED = 1_000_000
"""Far from any that the demo or the tests use, so that their people stay strangers."""
RANGES = Ranges(yaw=60, pitch=20, light=65, exposure=0.3, picture_mm=285)


def write_renders(folder: Path) -> None:
    model = load_face_model()
    cluttered, plain = (
        SyntheticPeople(model, SEED, SIDE, RANGES, clutter) for clutter in (True, False)
    )
    for person in range(PEOPLE):
        own = folder / f"person-{person + 1:04}"
        own.mkdir(parents=True, exist_ok=True)
        for shot in range(SHOTS):
            people = cluttered if (SHOTS * person + shot) % 5 else plain
            Image.fromarray(people.portrait(person, shot).pixels).save(
                own / f"{shot + 1}.jpg", quality=92
            )
