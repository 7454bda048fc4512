"""From the core's nodes to one function in the part of Python that `native` compiles.

That function is only ever parsed, never run by Python. It holds no text of the user's: names are
numbered, and texts are codes.
"""
