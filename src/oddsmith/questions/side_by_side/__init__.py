"""`analyze --vary`: one round of a game at each value of one or two params, side by side.

A *variant* is the game at one of those values. Each is analysed just as `analyze` would do it alone.

- `results.py`: the variants with their analyses, and the same figures regrouped by wager and by measure.
- `method.py`: loads and analyses each variant.
- `text.py`: one table for the wagers, and one for each measure.
- `charts.py`: the panels of `analyze`, with a series for each variant.
- `answer.py`: the public class `SideBySide`.
"""
