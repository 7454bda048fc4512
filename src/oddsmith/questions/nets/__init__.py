"""The distribution of a wager's net in one round, which every command builds on. This is no command itself.

- `checked.py`: `checked_nets`, which counts a net and checks its rules, in one count.
- `counts.py`: counts a net, in all and by rule.
- `idle_rules.py`: finds the rules that can never apply.
- `played_round.py`: the round that the sampler plays, with a strategy in place of its choices.
- `sampled.py`: samples a net that cannot be counted, for `forecast`, `audit` and `report`.
"""
