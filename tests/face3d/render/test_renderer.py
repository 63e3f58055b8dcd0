import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fusiform.face3d.mesh import Mesh, distance_after_alignment
from fusiform.face3d.render.renderer import plain, projected, render
from fusiform.face3d.render.view import Camera, Light, Pose, View

FLAT = Light(diffuse=0, ambient=1, specular=0)
CAMERA = Camera(32, 32, 1, distance_mm=200)


def squares(*layers):
    """Each layer is a half side, a depth and a grey level."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    vertices = np.vstack([np.c_[half * corners, [z] * 4] for half, z, _ in layers])
    triangles = np.vstack([np.add([[0, 1, 2], [0, 2, 3]], 4 * at) for at in range(len(layers))])
    return Mesh(vertices, triangles, np.repeat([[level] * 3 for *_, level in layers], 4, axis=0))


@pytest.mark.parametrize(("depth", "side"), [(0, 20), (100, 40), (-200, 10)])
def test_nearer_is_larger(depth, side):
    picture = render(squares((10, depth, 1)), View(CAMERA, light=FLAT), plain(64, 0))
    assert picture[..., 0].sum() == pytest.approx(side**2)


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_surface_hides_the_farther_in_any_order(order):
    mesh = squares(*[(20, 0, 0.2), (5, 10, 0.9)][::order])
    picture = render(mesh, View(CAMERA, light=FLAT), plain(64, 0))[..., 0]
    assert picture[32, [32, 47, 60]] == pytest.approx([0.9, 0.2, 0])


def test_back_faces_are_not_drawn():
    assert not render(squares((10, 0, 1)), View(CAMERA, Pose(180), FLAT), plain(64, 0)).any()


@pytest.mark.parametrize(("yaw", "azimuth", "cosine"), [(0, 60, 0.5), (40, 40, 1), (-50, 60, 0)])
def test_shading_follows_lamberts_law(yaw, azimuth, cosine):
    view = View(CAMERA, Pose(yaw), Light(azimuth, 0, diffuse=0.6, ambient=0.3, specular=0))
    level = render(squares((10, 0, 0.5)), view, plain(64, 0))[32, 32, 1]
    assert level == pytest.approx(0.5 * (0.3 + 0.6 * cosine), abs=1e-5)


def test_colours_are_interpolated_in_space_and_not_on_the_screen():
    mesh = squares((60, 0, 0))
    mesh = Mesh(mesh.vertices, mesh.triangles, (mesh.vertices[:, [0, 0, 0]] > 0) * 1.0)
    view = View(Camera(32.5, 32.5, 0.4, 150), Pose(55), FLAT)
    assert render(mesh, view, plain(64, 0))[32, 32, 0] == pytest.approx(0.5, abs=1e-3)


def test_a_pose_turns_the_nose_as_documented():
    nose, crown = np.array([[0.0, 0, 10]]), np.array([[0.0, 10, 0]])
    assert projected(nose, View(CAMERA, Pose(yaw=30)))[0].real > 33
    assert projected(nose, View(CAMERA, Pose(pitch=30)))[0].imag < 31
    assert projected(crown, View(CAMERA, Pose(roll=30)))[0].real > 33


angles = st.floats(-80, 80)


@given(angles, angles, angles, st.floats(-300, 400), st.floats(0.05, 5))
def test_a_closed_head_has_no_cracks_wherever_it_is(builtin, yaw, pitch, roll, x, scale):
    white = Mesh(builtin.mean.vertices, builtin.mean.triangles, np.ones_like(builtin.mean.colours))
    view = View(Camera(x, 40, scale), Pose(yaw, pitch, roll), FLAT)
    picture = render(white, view, plain(80, 0))[..., 0]
    assert np.all((picture == 0) | (abs(picture - 1) < 1e-4))
    middle = projected(np.array([[0.0, 0, -50]]), view)[0]
    rows, columns = np.mgrid[:80, :80] + 0.5
    assert picture[abs(columns + 1j * rows - middle) < 45 * scale].all()


def test_a_view_carried_into_a_turned_picture_shows_the_same(builtin):
    view = View(Camera(40, 50, 0.4), Pose(20, 10, 5), Light(50, 30))
    turned = view.carried(np.array([48 + 48j, 1]), np.array([48 + 48j, 1j]))
    first, second = (render(builtin.mean, own, plain(96)) for own in (view, turned))
    assert abs(np.rot90(first, -1) - second).mean() < 1e-4


def test_a_broken_mesh_is_refused_before_any_kernel_reads_it():
    mesh = squares((10, 0, 1))
    with pytest.raises(ValueError, match="index its vertices"):
        render(Mesh(mesh.vertices, mesh.triangles - 1, mesh.colours), View(CAMERA), plain(8))


def test_alignment_removes_rotation_and_shift_but_not_size(builtin):
    points = builtin.mean.vertices
    moved = points @ np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]], np.float32) + 30
    assert distance_after_alignment(moved, points) < 0.01
    assert distance_after_alignment(1.1 * points, points) > 5


def test_a_ply_file_holds_the_mesh(tmp_path):
    mesh = squares((10, 3, 0.2))
    mesh.save(tmp_path / "a.ply")
    header, body = (tmp_path / "a.ply").read_bytes().split(b"end_header\n")
    assert b"element vertex 4\n" in header and b"element face 2\n" in header
    points = np.frombuffer(body, "3<f4,3u1", 4)
    assert (points["f0"] == mesh.vertices).all() and (points["f1"] == 51).all()
    assert (np.frombuffer(body[60:], "u1,3<i4")["f1"] == mesh.triangles).all()
