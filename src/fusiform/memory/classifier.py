"""The identity network of Allen et al.: a linear softmax over frozen signatures."""

import numpy as np

from fusiform.arrays import Floats, Ints, best_cut, unit

SHARPNESS = 20.0
"""The length of a new person's weights: logits per unit of cosine."""
OLD_VIEWS = 5
NEW_VIEWS = 20
LEARNING_RATE = 2.0
BATCH = 512
MOST_EPOCHS = 200
MOST_PRODUCTS = 1e11
"""Large memories get fewer epochs, to keep within this many multiplications a pass."""


def imprinted(totals: Floats) -> Floats:
    """Return weights for people not yet slept on: the `totals` of their signatures, rescaled."""
    return SHARPNESS * unit(totals)


def softmax(logits: Floats) -> Floats:
    """Return the probabilities of `logits`, along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


def entropy(logits: Floats) -> Floats:
    """Return the entropy in nats of the softmax of `logits`, along the last axis."""
    probabilities = softmax(logits)
    return -np.vecdot(probabilities, np.log(np.maximum(probabilities, 1e-30)))


def consolidate(
    weights: Floats,
    views: Floats,
    rows: Ints,
    rng: np.random.Generator,
    epochs: int | None = None,
    most_products: float = MOST_PRODUCTS,
) -> Floats:
    """Train the classifier further, by gradient descent.

    Parameters
    ----------
    weights
        Where to start, with shape (people, dimensions).
    views, rows
        Signatures, and the row of `weights` that each belongs to.
    rng
        Shuffles the views.
    epochs, most_products
        By default there are as many epochs as `MOST_EPOCHS` and these multiplications allow.

    Returns
    -------
    ndarray
        The new weights.
    """
    weights = weights.copy()
    # Each person counts once, so that the newcomers' many views cannot crowd out the old.
    steps = (LEARNING_RATE / np.bincount(rows)[rows]).astype(np.float32)
    epochs = epochs or int(np.clip(most_products / (len(views) * weights.size), 1, MOST_EPOCHS))
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(len(views)), len(views) // BATCH + 1):
            errors = softmax(views[batch] @ weights.T)
            errors[np.arange(len(batch)), rows[batch]] -= 1
            weights -= errors.T @ (views[batch] * steps[batch, None])
    return weights


def entropy_threshold(weights: Floats, totals: Floats, views: Floats, rows: Ints) -> float:
    """Return the entropy that best tells familiar from unfamiliar.

    No strangers are labelled, so each view plays both parts: a stranger, with its person's output
    removed, and a new photo of that person, scored against the mean of their other views.

    Parameters
    ----------
    weights, totals
        The classifier's row and the sum of signatures for each person.
    views, rows
        Signatures, and the row that each belongs to.
    """
    logits, own = views @ weights.T, (np.arange(len(views)), rows)
    logits[own] = -1e4
    unfamiliar = entropy(logits)
    logits[own] = np.vecdot(views, imprinted(totals[rows] - views))
    return best_cut(unfamiliar, entropy(logits))
