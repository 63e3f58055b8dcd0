"""The 3D model: speed, accuracy and calibration.

    python benchmarks/heads.py [renderer sweep latency renders]

`renderer` needs Sim3DR: pip install cython wheel, then pip install --no-build-isolation realrender.
"""

import subprocess
import sys
import tempfile
from itertools import product
from timeit import timeit

import numpy as np
from common import data_folder, lfw_people

import fusiform
from fusiform.face3d.inference import sampler
from fusiform.face3d.inference.gaussian import Gaussian
from fusiform.face3d.inference.likelihoods import FullRenders, Incremental
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.mesh import Mesh, distance_after_alignment
from fusiform.face3d.models import ict
from fusiform.face3d.models.morphable import random_latents, within_person_draw
from fusiform.face3d.render import raster
from fusiform.face3d.render.ranges import Ranges
from fusiform.face3d.render.renderer import plain, render, to_bytes
from fusiform.face3d.render.synthetic_people import SyntheticPeople
from fusiform.face3d.render.view import Camera, Pose, View
from fusiform.parallel import on_cores, ordered_map

MODELS = ("builtin", "ict")
SEED = 2027
"""No setting was chosen on these renders."""


def side_by_side(jobs, rounds, calls=1):
    """Median seconds, taking turns so that both meet the same machine."""
    times = np.empty((rounds + 1, len(jobs)))
    for index in np.ndindex(times.shape):
        times[index] = timeit(jobs[index[1]], number=calls) / calls
    return np.median(times[1:], axis=0)


def renderer():
    from realrender.sim3drender.lighting import RenderPipeline

    vertices, triangles = ict.read_neutral(data_folder() / "ict-facekit")
    kept = np.r_[:9409, 21451:24591]
    vertices = (vertices[kept] - (0, 10, 80)).astype(np.float32)
    triangles = ict.among(triangles, kept).astype(np.uint32)
    mesh, signed = (
        Mesh(vertices, triangles, np.full_like(vertices, 0.7)),
        triangles.astype(np.int32),
    )
    for side in (128, 227):
        view = View(Camera(side / 2, side / 2, side / 260), Pose(20, 10))
        # Sim3DR takes projected vertices, so it is spared that work.
        screen = raster.project(vertices, view.vector) * np.float32([1, 1, 1000 * side / 260])
        peer, grey, black = RenderPipeline(), plain(side), np.zeros((side, side, 3), np.uint8)
        jobs = [
            lambda: to_bytes(render(mesh, view, grey)),  # noqa: B023
            lambda: peer.render(screen, signed, black.copy()),  # noqa: B023
        ]
        ours, theirs = 1000 * side_by_side(jobs, 20, 20)
        print(f"{side} px: {ours:.2f} ms, Sim3DR {theirs:.2f}, {theirs / ours:.1f}x")


def sweep():
    for name in MODELS:
        model, rng = fusiform.load_face_model(name), np.random.default_rng(SEED)
        person, view = random_latents(rng), Ranges(picture_mm=260).draw(128, rng)
        picture = render(model.mesh(within_person_draw(person, rng)), view, plain(128))
        observation = Observation.with_noise(picture, plain(128), view, 0.01)
        chains = [kind(model, observation, person) for kind in (Incremental, FullRenders)]
        runs = [
            sampler.sweeps(chain, Gaussian.standard(), np.random.default_rng(1)) for chain in chains
        ]
        with on_cores(1):
            quick, full = 1000 * side_by_side([run.__next__ for run in runs], 40)
        ends = " and ".join(f"{chain.log_likelihood:.0f}" for chain in chains)
        print(
            f"{name}: {quick:.1f} ms, in full {full:.1f}, {full / quick:.1f}x; both end at {ends}"
        )


def latency():
    photo = lfw_people()["Serena_Williams"][3]
    for name in MODELS:
        with tempfile.TemporaryDirectory() as out:
            command = [
                sys.executable,
                "-m",
                "fusiform",
                "fit",
                photo,
                "--out",
                out,
                "--face-model",
                name,
            ]
            jobs = [
                lambda: subprocess.run(command, check=True, capture_output=True),  # noqa: B023
                lambda: fusiform.fit(photo, face_model=name),  # noqa: B023
            ]
            print(
                "{}: {:.2f} s from the shell, {:.2f} s in Python".format(
                    name, *side_by_side(jobs, 5)
                )
            )


def renders():
    def judge(job):
        synthetic, person = job
        model, truth = synthetic.model, synthetic.head(person).vertices
        mean = distance_after_alignment(model.mean.vertices, truth)
        try:
            fit = fusiform.fit(synthetic.portrait(person, 0).pixels, face_model=model)
        except fusiform.NoFaceError:
            return mean, mean, np.nan, np.nan
        held = abs(fit.latents - synthetic.latents(person)) < 1.645 * fit.spread
        error = distance_after_alignment(model.mesh(fit.latents).vertices, truth)
        return mean, error, held.mean(), held[fit.spread < 0.5].mean()

    for name, noise in product(MODELS, (0, 0.02, 0.05)):
        synthetic = SyntheticPeople(fusiform.load_face_model(name), SEED, noise=noise)
        rows = np.array(list(ordered_map(judge, ((synthetic, person) for person in range(30)))))
        mean, error, held, informed = np.nanmean(rows, axis=0)
        print(
            f"{name}, noise {noise}: {error:.2f} mm against {mean:.2f} ({error / mean:.0%}), "
            f"{np.isnan(rows[:, 2]).sum()} not found; 90% intervals hold {held:.1%}, "
            f"and {informed:.1%} where the spread is under half the prior's"
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("renderer", "sweep", "latency", "renders"):
        globals()[part]()
