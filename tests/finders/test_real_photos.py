"""On people from LFW's folds 8 to 10, whom no bundled network was trained on."""

import numpy as np
import pytest
from PIL import Image

import fusiform


@pytest.fixture(scope="module")
def portraits(data):
    lines = (data / "lfw-protocol" / "people.txt").read_text().splitlines()
    names = [line.split()[0] for line in lines[-40:]]
    return [Image.open(data / "lfw" / name / f"{name}_0001.jpg") for name in names]


@pytest.mark.parametrize("finder", ["builtin", "yunet"])
@pytest.mark.parametrize("degrees", [45, 90, 180])
def test_a_turned_face_that_is_found_has_its_upright_signature(portraits, finder, degrees):
    def signatures(picture):
        return fusiform.encode([picture], main_face=True, encoder="sface", finder=finder).signatures

    cosines = [
        (signatures(picture.rotate(degrees, Image.BICUBIC)) @ signatures(picture).T).ravel()
        for picture in portraits
    ]
    found = np.concatenate(cosines)
    assert len(found) >= 38 or finder == "yunet"
    assert np.sum(found < 0.7) <= 2


def test_scenes_have_hardly_any_faces(data):
    scenes = sorted((data / "scenes").iterdir())
    assert sum(len(fusiform.find_faces(scene, finder="builtin")) for scene in scenes) <= 4
