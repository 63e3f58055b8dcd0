"""Layer 1: cells of gradient and texture features, and windows of them."""
