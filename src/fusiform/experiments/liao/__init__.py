"""The tables and figures of Liao et al."""
