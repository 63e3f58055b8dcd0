"""Learning the heads' colours, their shapes' prior and their recogniser from photos."""
