"""What `solve` and `design` share: a wager's figures as a function of the game's params. It is not a command.

- `params`: the numbers that a request may change.
- `influence`: a static analysis of what those numbers do to a wager.
- `repricer`: the wager's exact figures at each new value, without counting the draws again.
"""
