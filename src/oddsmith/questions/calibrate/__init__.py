"""`calibrate`: the highest odds at which the house's chance of being behind after N rounds is within a risk.

It is for wagers with one winning and one losing result, so the number of wins is binomial.

- `results`: the answer as plain data.
- `method`: the steps from request to answer.
- `terms`: which wagers qualify, with their nets and chances.
- `safe_share`: the quantile of the share of wins, from which the safe odds follow.
- `runs`: the tail of that share, allowing for pushes.
- `binomial`: binomial chances and tails to 24 digits.
- `phrases`, `text` and `charts`: the words and the picture.
- `answer`: the public class `Calibration`.
"""
