"""Probability in floating point, where every chance carries a bound on its error.

In the order to read them:

- `estimates`: intervals whose ends are wide decimals, for the figures that are computed here.
- `listings`: a distribution as an array of floats, with its error terms.
- `tails`: Chernoff bounds and exponential tilting, which say how far a sum can stray.
- `bands`, `fourier`, `multinomial`, `normal`: ways to find the sum of many copies of a value.
- `sum_methods`: the choice among those ways.
- `sums`: that sum as callers use it, refined until a chance keeps its digits far into the tails.
- `envelopes`: Chernoff bounds on where a random walk can be, and when.
- `walks`: random walks between absorbing barriers, by convolution.
- `renewal`: the same for long or wide walks, built from `free_walks`, which have no barrier.
- `products`: matrix products that keep to one thread.
- `chains`: Markov chains, for play that is neither a sum nor a walk.
- `reward_chains`: the same with rewards, and with chances that differ from state to state.
- `flows`, `systems`: the loops of one round that are too large for fractions, stepped or solved.

In this package a `floor` is usually a chance below which entries are dropped and counted as error.
"""
