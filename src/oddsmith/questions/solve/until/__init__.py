"""`solve --until`: the least whole value of a param or option at which a figure meets a condition.

- `conditions`: reading a condition such as "player.p_ruin <= 1%".
- `method`: the steps from request to answer.
- `probes`: trying one value. The figure itself comes from `sweep`.
- `search`: which values to try, and what they show of the figure's trend.
- `text`: the answer, or why there is none, in words.
"""
