"""Random small wagers, and ways to play them."""

import random
from fractions import Fraction

STAKINGS = ("flat", "martingale", "all", "share", "kelly")


def random_request(seed, staking):
    """A wager, its stake, the options, and the same options as the path lister takes them."""
    rng = random.Random(f"{staking} {seed}")
    is_proportional, stake = staking not in ("flat", "martingale"), rng.choice([1, 1, 2, Fraction(5, 2)])
    choices = [-1, -1, Fraction(-1, 2), Fraction(-1, 3), 0, Fraction(1, 2), Fraction(19, 20), 1, 1, 2, 7]
    results = {stake * x for x in rng.sample(choices + [-2] * (staking != "all"), rng.randint(1, 4))}
    if staking == "kelly":  # With two results, the share has a formula.
        results = {-stake * Fraction(rng.randint(1, 4), 3), stake * Fraction(rng.randint(1, 6), 2)}
    weights = {net: rng.randint(1, 4) for net in sorted(results)}
    nets = {net: Fraction(weight, sum(weights.values())) for net, weight in weights.items()}
    bankroll = Fraction(rng.randint(1, 24), 2) if is_proportional or rng.random() < 0.7 else None
    options = {
        "rounds": rng.randint(1, 7 if len(nets) < 4 else 5),
        "bankroll": bankroll,
        "target": (bankroll or 0) + Fraction(rng.randint(0, 18) or 1, 3) if rng.random() < 0.5 else None,
        "max_bet": Fraction(rng.randint(1, 12), 2) if rng.random() < 0.4 else None,
    }
    options["players"] = rng.randint(1, 3 if len(nets) ** options["rounds"] < 100 else 1 + (len(nets) < 3))
    share = {"all": Fraction(1), "share": Fraction(rng.randint(1, 5), 10)}.get(staking)
    if staking == "kelly":
        (loss, q), (gain, p) = nets.items()
        share = min(max(stake * (p / -loss - q / gain), 0), 1)
    given = share if staking == "share" else staking
    return (
        nets,
        stake,
        options | {"staking": given},
        options | {"staking": staking if share is None else share},
    )
