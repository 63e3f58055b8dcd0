"""How the bundled networks are made. See README.md beside this file."""
