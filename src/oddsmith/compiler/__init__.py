"""Compiling a small part of Python, on 64-bit words, to machine code. It knows nothing of games."""
