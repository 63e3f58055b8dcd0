"""The experiments of Allen et al."""
