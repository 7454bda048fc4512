"""The functions that compiled games call, in the part of Python that `native` compiles.

Python can run them too, so the evaluator draws and stakes with the very same code.
"""
