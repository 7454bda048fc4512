"""Exact probability, with no knowledge of games. Chances are whole weights over one denominator.

In the order to read them:

- `numbers`: exact numbers and wide decimals, and helpers to sort and write them.
- `figures`: a figure that is exact, bounded or missing, and interval arithmetic on such figures.
- `balls`: the fractions and proven intervals of FLINT, the library for big numbers and matrices.
- `distribution`: the distribution of one value, with bounds on any cases that were not listed.
- `sums`: sums of independent values, as products of polynomials.
- `likely_counts`: binomial and multinomial chances near the mean, from below, for millions of trials.
- `moments`: means and second moments of a vector of gains.
- `markov`: absorbing Markov chains with rewards.
- `stationary`: the share of its steps that a Markov chain spends in each state, in the long run.
- `affine_maps`: the moments of a vector that a loop scales and adds to, again and again.
- `generating_functions`: distributions kept as formulas, and expanded as power series on demand.
- `walks`: random walks between absorbing barriers.
- `logarithms`: fixed-point logarithms that keep equal products equal.
- `powers`: the power at which some chances total 1.
- `portfolios`: the covariance and Kelly shares of several bets at once.
- `sampled`, `samples`: a figure that was estimated from rounds played, and the statistics that give it.
- `floats/`: sums, walks and chains in floating point, with error bounds, for when fractions cost too much.
"""
