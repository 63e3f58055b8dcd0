"""Perception: the feedforward hierarchy of Liao, Leibo, Mroueh and Poggio (2014)."""
