"""Linear maps, subspaces and clustering priors, none of them particular to faces."""
