"""Morphable models: from latents to a coloured head."""
