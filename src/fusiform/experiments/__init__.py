"""Data sets and the protocols that measure the product on them."""
