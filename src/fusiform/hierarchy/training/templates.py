"""Learning layer 2 from located faces. No labels are used."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans

from fusiform.arrays import Floats, Points, unit
from fusiform.geometry import alignments
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus.collisions import HashTables
from fusiform.hierarchy.features.windows import Window
from fusiform.hierarchy.local_templates import LocalTemplates, describe, patches
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.whole_templates import ROTATIONS, WholeTemplates, face_window, reduced
from fusiform.numerics.linear import Linear
from fusiform.numerics.subspace import principal_axes, whitening

Faces = Sequence[tuple[Pyramid, Points]]

LOCAL_WINDOW = Window(rows=28, columns=22, pixels_per_cell=4, pixels_per_face=80)
PROTOTYPES = 384
PATCH_COMPONENTS = 40
PATCH_SAMPLES = 100_000
SOFTNESS = 0.16
"""As a share of the mean squared distance from a patch to its prototype."""


def fit_templates(faces: Faces, settings: Settings) -> tuple[LocalTemplates | WholeTemplates, ...]:
    """Return the layer 2 that `settings` ask for, learned from located `faces`."""
    rng = np.random.default_rng(settings.seed)
    if settings.templates == "local":
        return (_fit_local(faces, rng),)
    faces = faces[: settings.template_faces]
    return tuple(fit_whole(faces, face_window(name), settings, rng) for name in settings.features)


def _fit_local(faces: Faces, rng: np.random.Generator) -> LocalTemplates:
    def sample(pyramid: Pyramid, alignment: Points) -> Floats:
        rows = np.hstack(patches(LOCAL_WINDOW, pyramid, alignment))
        return rng.permutation(rows)[: PATCH_SAMPLES // len(faces)]

    rows, positions = np.hsplit(np.vstack([sample(*face) for face in faces]), [-2])
    appearance = whitening(rows, PATCH_COMPONENTS, 0.5, rng)
    points = describe(appearance, rows, positions)
    seed = int(rng.integers(2**31))
    clusters = KMeans(PROTOTYPES, init="random", n_init=1, max_iter=25, random_state=seed).fit(
        points
    )
    softness = SOFTNESS * clusters.inertia_ / len(points)
    return LocalTemplates(LOCAL_WINDOW, appearance, clusters.cluster_centers_, float(softness))


def fit_whole(
    faces: Faces, window: Window, settings: Settings, rng: np.random.Generator
) -> WholeTemplates:
    """Return `faces` stored as whole templates of one `window`, as `settings` ask."""
    turns = np.outer(ROTATIONS, [0, 0, 0, 1])
    rows = np.stack(
        [
            window.template(pyramid, turned)
            for pyramid, alignment in faces
            for turned in alignments.moved(alignment, turns)
        ]
    )
    tables = basis = None
    if settings.consensus and settings.voting == "hashed":
        tables = HashTables.of(rows, settings.hash_tables, settings.hash_bits, rng)
    # Whitened, a window beside the face matches some templates best, so a search must not whiten.
    whitened = settings.whiten and settings.components is not None and settings.voting == "summed"
    if settings.components and whitened:
        basis = whitening(unit(rows), settings.components, 0.5, rng)
    elif settings.components:
        axes, _ = principal_axes(unit(rows), settings.components, rng)
        basis = Linear(axes, np.zeros(axes.shape[1], np.float32))
    templates = reduced(rows, basis, whitened).reshape(len(faces), len(ROTATIONS), -1)
    consensus, mirrors = settings.consensus or 0, settings.voting == "summed"
    return WholeTemplates(
        window, templates, settings.scales, basis, whitened, tables, consensus, mirrors
    )
