import numpy as np
import pytest
import trimesh

from fusiform.errors import DataError


@pytest.mark.parametrize(("name", "millimetres"), [("a.ply", 1), ("a.OBJ", 1), ("a.glb", 1000)])
def test_a_mesh_is_saved_in_the_format_that_its_name_asks_for(builtin, tmp_path, name, millimetres):
    builtin.mean.save(tmp_path / name)
    back = trimesh.load_mesh(tmp_path / name, process=False)
    assert np.allclose(back.vertices * millimetres, builtin.mean.vertices, atol=1e-3)
    assert np.array_equal(back.faces, builtin.mean.triangles)
    reds = back.visual.vertex_colors[:, 0], builtin.mean.colours[:, 0]
    assert np.corrcoef(reds)[0, 1] > 0.95


def test_another_format_is_refused(builtin, tmp_path):
    with pytest.raises(DataError, match=r"\.ply, \.obj or \.glb"):
        builtin.mean.save(tmp_path / "a.png")
