"""Oddsmith: exact, explained answers about games of chance.

Only the names in `__all__` are public.
Start with `analyze("die-stall")`, or with `games()` for the other bundled games.
"""

__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """Even the lazy loader waits for its first use, so that the command can catch Ctrl-C from its start."""
    import sys

    import lazy_loader

    hooks = lazy_loader.attach_stub(__name__, __file__)
    globals().update(zip(("__getattr__", "__dir__", "__all__"), hooks, strict=True))
    return getattr(sys.modules[__name__], name)


def __dir__() -> object:
    return __getattr__("__all__")
