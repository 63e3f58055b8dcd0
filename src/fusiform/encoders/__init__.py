"""Finders, which locate faces, and encoders, which turn a located face into a signature."""
