"""`solve`: the value of a param that gives a house edge, found by root finding in exact fractions.

- `results`: the answer as plain data.
- `method`: the steps from request to answer.
- `edge_function`: the edge as a function of the param, and round values beside an answer.
- `roots`: the search for the nearest root of any such function.
- `subintervals`: whether to look between two samples, and where.
- `guesses`: starting grids, interpolation and simple fractions.
- `text`: the answer, or why there is none, in words.
- `answer`: the public class `Solution`.

`until/` answers `solve --until`, by another method but with the same results.
"""
