import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fusiform.geometry.alignments import coincidences, overlaps
from fusiform.geometry.suppression import separate


@given(
    seed=st.integers(0, 10**6),
    count=st.integers(0, 40),
    measure=st.sampled_from([overlaps, coincidences]),
)
def test_the_sweep_keeps_what_comparing_every_pair_would(seed, count, measure):
    rng = np.random.default_rng(seed)
    centres = rng.uniform(-50, 150, (count, 2)) @ [1, 1j]
    alignments = np.stack([centres, np.exp(rng.uniform(2, 5, count) + 1j * rng.random(count))], 1)
    strengths, photos = rng.random(count), rng.integers(3, size=count)
    kept = []
    for row in np.argsort(-strengths):
        rivals = [other for other in kept if photos[other] == photos[row]]
        if (measure(alignments[rivals], alignments[row]) <= 0.4).all():
            kept.append(row)
    assert separate(alignments, strengths, 0.4, measure, photos).tolist() == kept
