"""Finders, which locate the faces in a photo."""
