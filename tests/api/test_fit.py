import json
import os
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from people import photo_of, save
from PIL import ExifTags, Image

import fusiform
from fusiform.face3d.mesh import distance_after_alignment
from fusiform.face3d.render.occlusions import draw_occlusions
from fusiform.face3d.render.ranges import NEAR_FRONTAL
from fusiform.face3d.render.synthetic_people import SyntheticPeople
from fusiform.face3d.render.view import Camera, Light, Pose, View


@pytest.fixture(scope="module")
def synthetic(builtin):
    return SyntheticPeople(builtin, seed=5, ranges=NEAR_FRONTAL, noise=0.02)


def error_of(fit, synthetic, person):
    return distance_after_alignment(
        fit.head.with_expression().mesh.vertices, synthetic.head(person).vertices
    )


def landmark_error(fit, portrait, scale=1):
    return abs(fit.landmarks @ [1, 1j] / scale - portrait.landmarks)[17:].mean()


def test_fits_recover_shape_and_view_with_an_honest_spread(synthetic):
    errors, means, held = [], [], []
    for person in range(8):
        portrait = synthetic.portrait(person, 0)
        fit = fusiform.fit(portrait.pixels)
        assert fit.view.pose.yaw == pytest.approx(portrait.view.pose.yaw, abs=3)
        assert fit.view.light.azimuth == pytest.approx(portrait.view.light.azimuth, abs=10)
        assert landmark_error(fit, portrait) < 1.5
        errors.append(error_of(fit, synthetic, person))
        means.append(
            distance_after_alignment(synthetic.model.mean.vertices, synthetic.head(person).vertices)
        )
        held.append(
            (abs(fit.latents - synthetic.latents(person)) < 1.645 * fit.spread)[fit.spread < 0.7]
        )
    assert sum(errors) < 0.7 * sum(means)
    assert 0.75 < np.concatenate(held).mean() < 0.97


def test_hair_and_glasses_do_not_pull_it_off(synthetic):
    for person in range(8):
        portrait = synthetic.portrait(person, 0)
        picture = portrait.pixels / np.float32(255)
        draw_occlusions(picture, portrait.landmarks, np.random.default_rng(person))
        assert landmark_error(fusiform.fit(picture.clip(0, 1)), portrait) < 4


def test_landmarks_are_in_pixels_of_a_large_photo_as_displayed(synthetic, tmp_path):
    portrait, exif = synthetic.portrait(0, 0), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    large = Image.fromarray(portrait.pixels).resize((4096, 4096), Image.Resampling.BICUBIC)
    large.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.jpg", exif=exif, quality=90)
    assert landmark_error(fusiform.fit(tmp_path / "a.jpg"), portrait, 16) < 1.5


def test_a_cut_off_face_is_fitted_and_less_is_known(synthetic):
    portrait = synthetic.portrait(1, 0, View(Camera(128, 128, 0.9), Pose(), Light()))
    whole, cut = fusiform.fit(portrait.pixels), fusiform.fit(portrait.pixels[:195, :185])
    assert landmark_error(cut, portrait) < 2
    assert cut.spread.mean() > whole.spread.mean()


def test_skin_follows_the_photo():
    photo = photo_of(0)
    dark, pale = (fusiform.fit((photo * gain).astype(np.uint8)) for gain in (0.5, 1.0))
    nose = dark.model.landmarks[29]
    assert dark.mesh.colours[nose].mean() < 0.7 * pale.mesh.colours[nose].mean()


def test_the_papers_method_climbs_by_sampling_alone(synthetic):
    fit = fusiform.fit(synthetic.portrait(0, 0).pixels, method="paper", sweeps=20)
    trace = fit.explanation.sweeps
    assert not fit.explanation.steps and len(fit.samples) == 20
    assert trace[-1] > 0.8 * trace[0]


def heads_in(path):
    with closing(sqlite3.connect(path)) as file:
        return file.execute("SELECT count(*) FROM heads").fetchone()[0]


def test_a_head_improves_with_each_photo_and_leaves_with_its_person(synthetic, tmp_path):
    photos = [synthetic.portrait(2, shot).pixels for shot in range(4)]
    with fusiform.Memory(tmp_path / "m.db") as memory:
        memory.enroll("Ada", photos)
        fits = [fusiform.fit(photo, memory=memory) for photo in photos]
        assert [(fit.start, fit.photos) for fit in fits] == [
            ("bottom-up", 1),
            ("Ada", 2),
            ("Ada", 3),
            ("Ada", 4),
        ]
        assert error_of(fits[-1], synthetic, 2) < 0.8 * error_of(fits[0], synthetic, 2)
        assert np.all(np.diff([fit.spread.mean() for fit in fits]) < 0)
        assert fusiform.fit(photos[0], memory=memory).photos == 4, "a photo counts once"
        memory.reject(fits[1].face.id)
        assert fusiform.fit(photos[0], memory=memory).photos == 3
        memory.forget("Ada")
    assert fusiform.fit(photos[1], memory=tmp_path / "m.db").photos == 1
    assert heads_in(tmp_path / "m.db") == 1


def test_a_stranger_starts_from_their_earlier_head_and_not_from_anothers(synthetic, tmp_path):
    def photo(person, yaw):
        return synthetic.portrait(
            person, yaw, View(Camera(128, 128, 0.85), Pose(yaw), Light())
        ).pixels

    with fusiform.Memory(tmp_path / "m.db") as memory:
        first, other, again = (
            fusiform.fit(photo(*at), memory=memory) for at in [(3, 0), (4, 0), (3, 15)]
        )
    assert [first.start, other.start, again.start] == ["bottom-up", "bottom-up", first.face.person]


def test_render_then_fit_from_the_command_line(run, tmp_path):
    records = run(
        "render", "--out", "r", "--people", 2, "--views", 2, "--yaw", 15, "--json"
    ).records
    assert [record["person"] for record in records] == ["person-001"] * 2 + ["person-002"] * 2
    for _ in range(2):
        result = run("fit", records[0]["photo"], "--out", "f", "--json")
    saved = json.loads((tmp_path / "f" / "fit.json").read_text())
    assert result.status == 0 and result.records[0]["landmarks"] == saved["landmarks"]
    assert abs(np.subtract(saved["landmarks"], records[0]["landmarks"])).mean() < 1.5
    assert np.shape(saved["latents"]) == np.shape(saved["spread"]) == (2, 4, 50)
    for name in ("overlay", "views", "spread", "trace"):
        assert np.asarray(Image.open(tmp_path / "f" / f"{name}.png")).std() > 5
    assert "will not be overwritten" in run("fit", "f/overlay.png", "--out", "f").err
    assert "there is no face 3" in run("fit", records[0]["photo"], "--out", "f", "--face", 3).err


def test_fit_names_what_is_wrong_and_writes_nothing(run, tmp_path):
    Image.new("RGB", (200, 200), "grey").save(tmp_path / "blank.png")
    assert run("fit", "blank.png", "--out", "f").err == "No face in blank.png\n"
    assert "no face model 'bfm'" in run("fit", "blank.png", "--out", "f", "--face-model", "bfm").err
    assert not (tmp_path / "f").exists()


def test_a_smile_is_expression_and_not_shape(synthetic):
    for person in range(3):
        rest = fusiform.Head(synthetic.model, synthetic.latents(person))
        smile = rest.with_expression(smile=1, upper_lip_up=0.6, lower_lip_down=0.8)
        fits = [fusiform.fit(head.draw()) for head in (rest, smile)]
        assert fits[1].head.weights["smile"] > fits[0].head.weights["smile"] + 0.5
        plain, smiling, truth = (
            np.ptp(head.mesh.vertices[rest.model.landmarks[[48, 54]], 0])
            for head in (fits[0].head.with_expression(), fits[1].head.with_expression(), smile)
        )
        assert abs(smiling - plain) < 0.4 * (truth - plain)


def test_several_photos_give_a_better_head_and_a_copy_counts_once(synthetic):
    photos = [synthetic.portrait(2, shot).pixels for shot in range(4)]
    one, several = fusiform.fit(photos[0]), fusiform.fit([*photos, *photos[:2]])
    assert several.photos == 4
    assert error_of(several, synthetic, 2) < 0.8 * error_of(one, synthetic, 2)


def test_a_texture_keeps_a_mark_and_mirrors_it_onto_the_hidden_side(synthetic, tmp_path):
    portrait = synthetic.portrait(0, 0, View(Camera(150, 128, 0.9), Pose(50), Light()))
    cheek = (portrait.landmarks[3] + portrait.landmarks[36]) / 2
    y, x = np.mgrid[:256, :256]
    marked = np.where(abs(x + 1j * y - cheek)[..., None] < 6, (0, 0, 255), portrait.pixels)
    fit = fusiform.fit(marked.astype(np.uint8), texture=True)
    is_blue = fit.mesh.colours[:, 2] > fit.mesh.colours[:, 0] + 0.3
    assert set(np.sign(fit.mesh.vertices[is_blue, 0])) == {-1, 1} and is_blue.mean() < 0.02
    fit.save(tmp_path, "glb")
    assert fusiform.Head.load(tmp_path).mesh.colours == pytest.approx(fit.mesh.colours, abs=0.01)
    fusiform.fit(portrait.pixels).save(tmp_path)
    assert not (tmp_path / "mesh.glb").exists() and not (tmp_path / "texture.npy").exists()


def test_the_sampler_gives_unrelated_draws_and_the_spread(synthetic):
    pixels = synthetic.portrait(0, 0).pixels
    fit, unsampled = (fusiform.fit(pixels, sweeps=sweeps) for sweeps in (64, 0))
    offsets = (fit.samples - fit.latents) / unsampled.spread
    assert abs(np.mean(offsets[1:] * offsets[:-1])) < 0.1 * np.mean(offsets**2)
    assert np.mean(offsets**2) == pytest.approx(1, abs=0.25)
    assert (fit.spread != unsampled.spread).all()
    assert (offsets[48:] != offsets[:16]).any(axis=(1, 2, 3)).all(), "every chain moves"


def test_heads_of_an_earlier_model_are_fitted_again_from_their_photos(synthetic, tmp_path):
    path = tmp_path / "m.db"
    photos = [save(synthetic.portrait(2, at).pixels, tmp_path / f"{at}.png") for at in range(3)]
    with fusiform.Memory(path) as memory:
        memory.enroll("Ada", photos)
        fusiform.fit(photos[1:], memory=memory)
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("UPDATE heads SET model = 'builtin-1'")
    os.rename(photos[2], tmp_path / "away")
    assert fusiform.fit(photos[0], memory=path).photos == 2
    os.rename(tmp_path / "away", photos[2])
    assert fusiform.fit(photos[0], memory=path).photos == 3
