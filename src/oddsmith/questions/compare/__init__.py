"""The `compare` command: wagers side by side, by their average and by logarithmic utility.

In the order to read them:

- `results`: the figures, as plain data.
- `method`: how they are computed, with `oddsmith.forecasting.utility`.
- `text`: the printed answer.
- `answer`: the public class, `Comparison`.
"""
