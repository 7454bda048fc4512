"""`analyze`: the exact figures of one round, such as the house edge, the variance and the distribution.

The engine in `exact/` counts distributions. This package chooses what to count, and derives figures from it.

- `results.py`: the figures, as plain data.
- `method.py`: goes through the wagers and measures of a game.
- `measures.py`: the distribution and figures of one measure.
- `wagers.py` and `pay_tables.py`: a wager's figures and pay table, from the counts of `questions/nets/`.
- `sets.py`: the covariance and Kelly shares of a set of bets.
- `removal.py`: effects of removal.
- `bettors.py`: the text of sets and of removal.
- `added_keys.py`: refuses a setting that adds a key which changes nothing.
- `slots/`: the further figures of a game with reels, and their text.
- `text.py`: the printed answer, made of the sentences in `verdicts.py` and the tables in `working.py`.
- `charts/`: the charts.
- `answer.py`: the public class `Analysis`.
"""
