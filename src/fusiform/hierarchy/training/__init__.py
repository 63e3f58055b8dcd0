"""Learning every part of a hierarchy from photos that come with no boxes."""
