"""From signatures to probabilities, and the fitting of that map."""
