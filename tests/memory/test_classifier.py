"""The classifier, on generated signatures."""

import numpy as np
from stand_ins import shots

from fusiform.memory import classifier


def test_rehearsal_learns_the_new_and_keeps_the_old():
    views, labels = shots(range(12), 5, likeness=0.2)
    start = classifier.imprinted(views.reshape(12, 5, -1).sum(axis=1))
    start[10:] = 0
    weights = classifier.consolidate(start, views, labels, np.random.default_rng(0))
    probes, truth = shots(range(12), 20, first=10, likeness=0.2)
    before, after = ((probes @ rows.T).argmax(axis=1) == truth for rows in (start, weights))
    assert after[truth < 10].mean() >= before[truth < 10].mean() - 0.01
    assert before[truth >= 10].mean() < 0.1
    assert after[truth >= 10].mean() > 0.8
