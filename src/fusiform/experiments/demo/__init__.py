"""The demonstration report."""
