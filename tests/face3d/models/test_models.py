import hashlib

import h5py
import numpy as np
import pytest
from scipy.io import savemat

import fusiform
from fusiform.errors import DataError, ModelError
from fusiform.face3d import loading
from fusiform.face3d.models import ict, learned, parts
from fusiform.face3d.models.morphable import COLOUR, LATENT_SHAPE, NOSE_TIP, SHAPE, random_latents
from fusiform.face3d.render.ranges import NEAR_FRONTAL
from fusiform.face3d.render.synthetic_people import SyntheticPeople
from fusiform.geometry.alignments import from_box


def only(kind, part, rng):
    latents = np.zeros(LATENT_SHAPE)
    latents[kind, part] = rng.standard_normal(50)
    return latents


@pytest.mark.parametrize(("part", "landmark"), [(1, 37), (2, NOSE_TIP), (3, 57)])
def test_a_part_changes_its_own_feature_alone_and_leaves_no_seam(builtin, part, landmark):
    mesh = builtin.mesh(only(SHAPE, part, np.random.default_rng(0)))
    moves = mesh.vertices - builtin.mean.vertices
    marks = [37, NOSE_TIP, 57, 2, 8]
    assert [mark for mark in marks if moves[builtin.landmarks[mark]].any()] == [landmark]
    assert (mesh.colours == builtin.mean.colours).all()
    a, b = builtin.mean.triangles[:, :2].T
    is_rim = moves[a].any(axis=1) != moves[b].any(axis=1)
    steps = abs(moves[a] - moves[b]).max(axis=1)
    assert steps[is_rim].max() < steps[~is_rim].max() < 2


def test_parts_with_one_draw_make_the_original_mode(builtin):
    modes = np.random.default_rng(0).standard_normal((len(builtin.mean.vertices), 3, 2), np.float32)
    outline, detail = parts.split(builtin.mean.vertices, builtin.landmarks, modes)
    weights = parts.windows(builtin.mean.vertices, builtin.landmarks)
    assert ((weights > 0).sum(axis=0) <= 1).all()
    assert outline + weights.sum(axis=0)[:, None, None] * detail == pytest.approx(modes, abs=1e-4)


def test_skin_runs_from_dark_to_pale_and_is_even_within_a_face(builtin):
    rng = np.random.default_rng(0)
    heads = builtin.meshes(np.array([random_latents(rng) for _ in range(200)]))
    nose, jaw = np.array([head.colours[builtin.landmarks[[29, 1]], 1] for head in heads]).T
    dark, pale = np.quantile(
        [head.colours[builtin.facial, 1].mean() for head in heads], [0.03, 0.97]
    )
    assert dark < 0.3 and pale > 2.3 * dark
    assert np.corrcoef(nose, jaw)[0, 1] > 0.85


def test_latents_mean_what_stored_heads_took_them_to_mean(builtin):
    """If the head must change, it needs a new fingerprint, so that stored heads are refitted."""
    mesh = builtin.mesh(np.cos(np.arange(400.0)))
    at = builtin.landmarks[[NOSE_TIP, 48, 37]]
    assert builtin.fingerprint == "builtin-2"
    assert mesh.vertices[at].ravel() == pytest.approx(
        [0.86, -8.76, 40.35, -22.47, -43.08, 21.4, -38.22, 24.46, 19.4], abs=0.05
    )
    assert mesh.colours[at, 0] == pytest.approx([0.732, 0.388, 0.19], abs=0.005)


def test_the_consensus_takes_builtin_heads_for_faces(builtin):
    synthetic = SyntheticPeople(builtin, ranges=NEAR_FRONTAL)
    portraits = [synthetic.portrait(person, 0) for person in range(60)]
    found = [
        abs(from_box(face.box)[0] - portrait.alignment[0]) < 25
        for portrait in portraits
        for face in fusiform.find_faces(portrait.pixels, encoder="hierarchy", finder="consensus")[
            :1
        ]
    ]
    assert sum(found) >= 57


def test_a_damaged_cache_is_rebuilt(builtin, tmp_path, monkeypatch):
    monkeypatch.setenv("FUSIFORM_CACHE", str(tmp_path))
    kind = type(builtin)
    loading.cached("head", lambda: builtin, kind)
    assert (loading.cached("head", pytest.fail, kind).landmarks == builtin.landmarks).all()
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-99])
    assert loading.cached("head", lambda: builtin, kind) is builtin


def write_basel(model, path):
    """The built-in head, a little wider and elsewhere, in a Basel file's documented layout."""
    vertices = model.mean.vertices * (1.05, 1, 1) + (0, -20, 70)
    bases = [getattr(model.parts[0], name).reshape(-1, 50) for name in ("shape", "colour")]
    (shape, sizes, _), (colour, tints, _) = (np.linalg.svd(b, full_matrices=False) for b in bases)
    colours, triangles = model.mean.colours, model.mean.triangles
    if path.suffix == ".mat":
        arrays = {"shapeMU": 1000 * vertices.reshape(-1, 1), "texMU": 255 * colours.reshape(-1, 1)}
        arrays |= {"shapePC": shape, "shapeEV": 1000 * sizes[:, None], "texPC": colour}
        savemat(path, arrays | {"texEV": 255 * tints[:, None], "tl": triangles[:, ::-1] + 1.0})
        return path
    with h5py.File(path, "w") as file:
        for name, *values in [("shape", vertices, shape, sizes), ("color", colours, colour, tints)]:
            file[f"{name}/model/mean"], file[f"{name}/model/pcaBasis"] = (
                values[0].ravel(),
                values[1],
            )
            file[f"{name}/model/pcaVariance"] = values[2] ** 2
        file["shape/representer/cells"] = triangles.T
    return path


@pytest.mark.parametrize("name", ["01_MorphableModel.mat", "model2019.h5"])
def test_basel_files_come_out_in_our_units_and_winding(builtin, tmp_path, name):
    model = fusiform.load_face_model(write_basel(builtin, tmp_path / name))
    assert (model.mean.triangles == builtin.mean.triangles).all()
    assert model.mean.colours == pytest.approx(builtin.mean.colours, abs=1e-5)
    placed = parts.centred(builtin.mean.vertices, builtin.landmarks)
    assert abs(model.mean.vertices / (1.05, 1, 1) - placed).max() < 1
    assert (model.landmarks == builtin.landmarks).mean() > 0.9
    ear = builtin.mean.vertices[:, 0].argmax()
    for basis in ("shape", "colour"):
        ours, read = (np.linalg.norm(getattr(m.parts[0], basis)[ear]) for m in (builtin, model))
        assert read == pytest.approx(ours, rel=0.01)


@pytest.mark.parametrize("name", ["cut.mat", "cut.h5", "empty.h5", "vast.h5", "folder"])
def test_a_foreign_or_broken_face_model_is_named(builtin, tmp_path, name):
    path = tmp_path / name
    if name.startswith("cut"):
        path.write_bytes(write_basel(builtin, path).read_bytes()[:50_000])
    elif name == "folder":
        path.mkdir()
    else:
        with h5py.File(path, "w") as file:
            file.create_dataset(
                "shape/model/mean" if name == "vast.h5" else "other", (10**11,), "f4", chunks=True
            )
    with pytest.raises(ModelError, match=f"{name} is not"):
        fusiform.load_face_model(path)


def test_ict_reads_the_same_from_obj_files_and_from_the_compact_form(data, tmp_path, monkeypatch):
    monkeypatch.setattr(ict, "IDENTITIES", ict.IDENTITIES[:3])
    source = data / "ict-facekit"
    neutral, triangles = ict.read_neutral(source)
    faces = "".join("f {}/1 {}/1 {}/1\r\n".format(*corners) for corners in (triangles + 1).tolist())
    names = ["generic_neutral_mesh", *ict.IDENTITIES, *ict.BLENDSHAPES]
    offsets = [0, *ict._modes(source, neutral)]
    for name, offset in zip(names, offsets, strict=True):
        rows = "".join("v {} {} {}\r\n".format(*row) for row in ((neutral + offset) / 10).tolist())
        (tmp_path / f"{name}.obj").write_text(f"# a copy\r\n{rows}{faces}")
    (tmp_path / ict.INDICES).write_bytes((source / ict.INDICES).read_bytes())
    packed, unpacked = (
        ict.build(folder, learned.bundled()).mesh(np.eye(400)[0]) for folder in (source, tmp_path)
    )
    assert abs(packed.vertices - unpacked.vertices).max() < 0.01
    assert 150 < np.ptp(packed.vertices[:, 0]) < 300
    assert packed.colours[ict.MOUTH_SOCKET].mean() < 0.2


def test_a_download_resumes_and_a_wrong_one_is_never_kept(publisher, tmp_path, monkeypatch):
    publisher, url = publisher
    checksums = "".join(hashlib.sha256(text).hexdigest() for text in (b"one", b"two"))
    monkeypatch.setattr(ict, "URL", url)
    monkeypatch.setattr(ict, "FILES", ["a", "b"])
    monkeypatch.setattr(ict, "SHA256", hashlib.sha256(checksums.encode()).hexdigest())
    (publisher / "a").write_bytes(b"one")
    with pytest.raises(DataError, match="cannot download"):
        ict.download(tmp_path / "ict")
    assert [path.name for path in (tmp_path / "ict").iterdir()] == ["a"]
    (publisher / "b").write_bytes(b"tw")
    with pytest.raises(ModelError, match="checksum"):
        ict.download(tmp_path / "ict")
    (publisher / "b").write_bytes(b"two")
    assert (ict.download(tmp_path / "ict") / "b").read_bytes() == b"two"


def test_colour_latents_leave_the_shape_alone(builtin):
    mesh = builtin.mesh(only(COLOUR, 0, np.random.default_rng(0)))
    assert (mesh.vertices == builtin.mean.vertices).all()
    assert abs(mesh.colours - builtin.mean.colours).mean() > 0.01
