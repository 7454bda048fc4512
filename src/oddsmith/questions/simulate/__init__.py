"""`simulate`: many rounds played at random (Monte Carlo), with the exact figures beside them.

The playing itself is in `oddsmith.sampling`.

- `results`, `answer`: the figures as plain data, and the public class `Simulation`.
- `method`: the steps from a game to its answer.
- `options`, `preparation`, `bets`: how to run, what must be known before play, and how bets are made.
- `observations`, `players`: the figures of a round and of the tracks, and of the players and the house.
- `memory`: the standard errors of a game with state.
- `text`, `sentences`, `counts`: the answer in words and grids.
- `tables`, `paths`: its CSV tables.
- `scene`, `scene_builder`, `charts/`: the data for its charts, and the charts.
"""
