"""Photos through finder, encoder and memory: the public verbs."""
