"""A local page for naming and correcting."""
