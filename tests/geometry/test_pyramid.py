import numpy as np
import pytest
from people import portrait

from fusiform.geometry.alignments import grid
from fusiform.geometry.pyramid import Pyramid


@pytest.mark.parametrize(
    "alignment", [(265 + 215j, 180), (20 + 590j, 90 + 30j), (500 + 3j, 13), (256 + 300j, 4000)]
)
def test_one_crop_equals_the_kernels(alignment):
    pyramid, where = Pyramid.of_rgb(portrait()), (np.array(alignment), grid(24, 20, 12), 12)
    np.testing.assert_allclose(pyramid.crop(*where), pyramid.crops(*where)[0], atol=1)
