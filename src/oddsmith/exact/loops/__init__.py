"""Counting a loop exactly, as an absorbing Markov chain with rewards.

A loop may run for ever, so it cannot be unrolled. Take this one:

    throws = 0
    while True:
        throws += 1
        if roll(d6) == 6:
            break

1. `shapes` reads the loop's statements. A name that is only ever added to, as `throws` is, is an
   **accumulator**. The other names that one pass hands to the next, with the cards dealt, are the loop's
   **state**. Leaving the accumulators out is what keeps the states few: here there is just one.
2. `passes` runs the body once from each state. That gives the state's **moves**, each with a target, a weight
   and a **gain**, which is what it adds to the accumulators. Here weight 5 leads back to the same state and
   weight 1 to an **exit state**, and both gain 1.
3. `chains` finds every state that can be reached, and solves the chain's linear equations. That gives the
   exact chance of each exit state, and the exact first two moments of the accumulators there: a mean of 6 and
   a variance of 30.
4. `expansion` lists the accumulators' values pass by pass (1 with chance 1/6, 2 with 5/36, and so on), until
   the chance that the loop is still running is below a **cutoff**.
5. `outcomes` makes one more outcome of the cases that were not listed, the **tail**. Its chance and moments
   are those of step 3 less those of step 4, so they are exact too. In the tail `throws` is an abstract value,
   known only by its range and moments, and `exact.bounds` runs the rest of the round on it. The range starts
   at the least total that was still running, so only listed values above that need bounds.

`loop` drives these steps for a table of states, and is the file to start with. It takes the first of five
**solvers** that suits what the passes do, whatever their spelling:

- `stepping`, if the loop is bounded (`counters`, `schedules`). It moves the weights from pass to pass, and
  needs neither equations nor a tail.
- `branching_process`, for a countdown that can also go up, such as free spins that retrigger. Its states are
  endless, but its passes are alike, which `countdowns` proves by running one on a whole ray of counts.
- `chains`, as above, unless `growth` finds that the states will never run out.
- `phased_countdowns`, if they are endless only because a count can climb while the passes still differ. It
  solves the chain under a ceiling on the count, and bounds the rest.
- `unsolved`, for the rest. It skips step 3. If the names that grow are linear and never tested,
  `linear_names` leaves them out of the state and has their exact moments. Otherwise `probes` finds their
  ranges, and figures that depend on the tail have bounds or are missing.

Step 4 is shared. An accumulator with too many values for it is listed by `wide_accumulators` or, where it
adds up the wins of reels, kept unlisted by `exact.bounds.lazy_sums`. Where fractions would cost too much,
`rounded` steps a loop or solves a chain in floats. Before any of this, `normal_form` rewrites loops so that
more of their names are accumulators, and `saturation` stops a count where its value no longer matters.
"""
