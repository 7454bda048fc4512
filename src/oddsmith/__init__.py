"""Oddsmith: exact, explained answers about games of chance.

Only the names in `__all__` are public.
Start with `analyze("die-stall")`, or with `games()` for the other bundled games.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
