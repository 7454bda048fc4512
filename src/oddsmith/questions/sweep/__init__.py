"""`sweep`: one figure of `analyze` or `forecast`, at each point of a range or grid of one or two names.

- `results.py`: the figures, as plain data.
- `figures.py`: computes one figure of one game, given its dotted name.
- `surveys.py`: that figure as a function of the varied names. `solve --until` uses it too.
- `method.py`: evaluates it at every point.
- `figure_names.py`: the figure's name in words, and its unit.
- `text.py` and `charts.py`: the printed table, and the charts.
- `answer.py`: the public class `Sweep`.
"""
