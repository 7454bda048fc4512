"""The Monte Carlo sampler: playing a game's rounds for many players, on threads or on a Dask cluster.

Every figure depends on the seed alone, and not on how the work was shared out.

- `scripts`: the round to be played, and what is observed of it.
- `plays`: what runs between rounds: the staking, stops and tracks.
- `crowds`: rewriting it so that millions of dice are not drawn one by one.
- `bankrolls/`: players' money, in fixed or floating point.
- `jobs`: a whole simulation, and the chunks that it is split into.
- `scheduler`: the entry point, `run_job`, which sizes the chunks and hands them out.
- `executors`, `clusters`: running chunks on threads, or on Dask.
- `machines`: playing one chunk in machine code, with the evaluator to fall back on.
- `automata`: a round with few states as a table, from which machine code plays many at once.
- `replay`: playing one round on the evaluator, with the same draws.
- `totals`, `endings`, `histograms`: merging the chunks' results.
- `batches`: standard errors, where rounds are not independent.
- `arrays`: NumPy arrays that do not overflow.
"""
