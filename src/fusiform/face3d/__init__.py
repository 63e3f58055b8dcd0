"""The generative half of Allen et al.: morphable heads, their renderer, and its inversion."""
