"""The largest photo. It is apart so that the command line can read it without loading decoders."""

MAX_PIXELS = 250_000_000
