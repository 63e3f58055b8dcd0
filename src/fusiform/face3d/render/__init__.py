"""From a head and a view to a picture."""
