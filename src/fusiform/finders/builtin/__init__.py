"""The project's own finder: a small network proposes faces, and a larger one verifies each.

Both were trained by `training/`, from random weights.
"""
