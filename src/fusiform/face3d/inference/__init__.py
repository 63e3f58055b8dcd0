"""From a picture back to a head and a view."""
