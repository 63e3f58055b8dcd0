"""Face recognition that learns who it sees."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, so that no command waits
# for another's libraries.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
