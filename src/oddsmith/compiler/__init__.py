"""A just-in-time (JIT) compiler from a game's round to machine code, by way of Python source and LLVM.

The back end compiles a subset of Python on 64-bit integers, and knows nothing of games:

- `words`: the subset, and its intrinsic functions.
- `instructions`: the LLVM instructions for each operator and intrinsic.
- `codegen`: from a function's syntax tree to LLVM's intermediate representation (IR).
- `linker`: from IR to machine code that Python can call.

The front end expresses a game in that subset:

- `runtime/`: the library that compiled games call: random numbers, lists, poker, reels, bankrolls.
- `translation/`: from the core's nodes to the source of one function that plays a round.
"""
