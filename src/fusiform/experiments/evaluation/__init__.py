"""Cross-validated verification accuracy on pair lists."""
