"""Games with choices: the best strategy, and the figures of a round that is played by it.

The method is backward induction on a belief-state Markov decision process. In Monty Hall, the player who has
picked door 1 and seen door 3 opened is in one **situation**, with the belief that the car is at door 1 with
weight 1 or at door 2 with weight 2. Each option leads on to other situations. Those where the round is over
have a value, and each earlier one gets the mean, or at a choice the best, of those after it.

`solver` is the way in, and `play` says what it gives. A round goes through these stages:

1. `script` slices it for the goal and the player's `sights`, without its `tallies`, and hands its
   `plain_parts` to the other engine.
2. `places` makes a flow chart of that.
3. `knowledge` defines the player's situations and the moves between them, by running statements on `cases`.
   Cards are dealt last, as `shoes` explains.
4. `graph` finds every situation, by `steps` that work on `arrays`, and keeps them in `layers`.
5. `induction` values them from the end, with policy iteration for `cycles`.
6. `flows` follows the best play forward, or `automaton` writes it into the round.

`history` finds the situation after what a player has seen, so that stage 4 can start from there.
"""
