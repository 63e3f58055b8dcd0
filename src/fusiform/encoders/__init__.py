"""Encoders, which turn a located face into a signature."""
