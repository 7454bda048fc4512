"""How a casino game is made: counts, break-even odds and σ."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import factorial
from statistics import NormalDist

from oddsmith import api
from oddsmith.model.game import Game
from oddsmith.presentation.numbers import Shown, chance, decimal, fixed, fixed_percent, percent
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.calibrate.results import CalibratedWager
from oddsmith.web.lessons.lesson import Guess, Playground, Puzzle, Section, Topic
from oddsmith.web.lessons.writing import estimate, exact, nearest, prose, raised, section, table, times

_HEADS = 3
_WAGER, _ODDS = f"heads_{_HEADS}", f"exact_odds.{_HEADS}"
_ROUNDS = 1_000
_OTHER_ROUNDS = (1, 100, 10_000)


def pose() -> Puzzle:
    by_heads = _by_heads(api.analyze(api.load("five-coins")).wagers)
    bet, coins = by_heads[_HEADS], len(by_heads) - 1
    return Puzzle(
        story=prose(f"""
            This time you are the house. Your new game is simple: shake {coins} coins in a cup and tip them
            out. Players bet on the number of heads, or on which side shows more.

            You must decide what each wager pays. Odds of “so many to 1” mean that a winner keeps the stake
            and gains that many stakes more. Pay too little and nobody will play. Pay too much and you will go
            broke.
            """),
        guess=_guess(bet),
        playground=Playground(
            invitation=prose(f"""
                This is the wager on exactly {_HEADS} heads. Play it, and see how often it wins. Then raise
                its odds, in row {_HEADS} of `exact_odds`. How generous can you be before the players start to
                beat you? The box takes decimals too.
                """),
            game="five-coins",
            wager=_WAGER,
            fair_by=_ODDS,
        ),
    )


def explain() -> list[Section]:
    wagers = api.analyze(game := api.load("five-coins")).wagers
    by_heads = _by_heads(wagers)
    bet, coins = by_heads[_HEADS], len(by_heads) - 1
    offer = api.solve(game, _ODDS, wager=_WAGER).nearby[0].value
    priced = api.load("five-coins", set={_ODDS: offer})
    return [
        _count(coins, bet),
        _break_even(by_heads, priced, offer),
        _allow_for_luck(priced),
        _mistake_in_counting(wagers, by_heads),
        _mistake_in_sigma(priced),
    ]


def _by_heads(wagers: Mapping[str, WagerResult]) -> list[WagerResult]:
    return [wager for name, wager in wagers.items() if name.startswith("heads_")]


def _to_one(odds: Shown) -> str:
    return f"{decimal(odds, digits=3)} to 1"


def _orders(heads: int, tails: int) -> tuple[str, int]:
    """The formula for the orders in which they can fall, and its value."""
    ways = factorial(heads + tails) // (factorial(heads) * factorial(tails))
    return f"{heads + tails}!/({heads}!·{tails}!)", ways


def _calibrated(game: Game, rounds: int) -> CalibratedWager:
    return api.calibrate(game, wager=_WAGER, rounds=rounds).wagers[_WAGER]


def _guess(bet: WagerResult) -> Guess:
    miscounts = (exact(cases) - 1 for cases in (bet.combinations, bet.outcomes))
    choices = sorted([exact(bet.best_net), exact(bet.break_even_odds), *miscounts])
    return Guess(
        question=f"A player bets on exactly {_HEADS} heads. Which odds would be fair?",
        choices=[_to_one(odds) for odds in choices],
        right=nearest(choices, bet.break_even_odds),
        answer=prose(f"""
            **{_to_one(bet.break_even_odds)}.** The wager wins in {bet.winning_ways} ways and loses in
            {exact(bet.outcomes) - exact(bet.winning_ways)}. To stay in business, you must pay a little less.
            """),
    )


def _count(coins: int, bet: WagerResult) -> Section:
    tails = coins - _HEADS
    formula, ways = _orders(_HEADS, tails)
    counts = (_orders(heads, coins - heads) for heads in range(coins + 1))
    rows = [
        [decimal(heads), text, decimal(count), chance(Fraction(count, 2**coins))]
        for heads, (text, count) in enumerate(counts)
    ]
    return section(
        "First, count the cases",
        f"""
        There can be from 0 to {coins} heads. Those are the {bet.combinations} **combinations**, and they are
        not equally likely. So number the coins and write down how each one falls, such as
        {"H" * _HEADS + "T" * tails}. That gives 2{raised(coins)} = {2**coins} **permutations**, and these
        *are* equally likely.

        How many have {_HEADS} heads? Write the letters on {coins} cards. You can lay the cards in a row in
        {times(range(coins, 0, -1))} = {factorial(coins)} orders, which is written {coins}! and read “{coins}
        factorial”. But shuffling the H cards among themselves changes nothing, and there are {_HEADS}! =
        {factorial(_HEADS)} ways to do that. The same goes for the {tails}! = {factorial(tails)} orders of the
        T cards. So divide by both:

        > {formula} = {factorial(coins)}/({factorial(_HEADS)} × {factorial(tails)}) = {ways}

        The same formula gives every row. There is just one way to lay out no cards, so 0! = {factorial(0)}.
        """,
        table(["Heads", "Formula", "Ways", "Chance"], rows),
    )


def _break_even(by_heads: Sequence[WagerResult], priced: Game, offer: Fraction) -> Section:
    bet = by_heads[_HEADS]
    wins, losses = exact(bet.winning_ways), exact(bet.outcomes) - exact(bet.winning_ways)
    rows = [
        [decimal(heads), decimal(wager.expected_value), _to_one(wager.break_even_odds)]
        for heads, wager in enumerate(by_heads)
    ]
    return section(
        "Next, find the break-even odds",
        f"""
        Start by paying {_to_one(bet.best_net)}, which is called even money. In {bet.outcomes} rounds on
        paper, a player on {_HEADS} heads wins {wins} stakes and loses {losses}. The expected value is
        ({wins} − {losses})/{bet.outcomes} = {decimal(bet.expected_value)} of a stake. Nobody would play for
        long.

        For the wins to pay for the losses, each win must bring in the **break-even odds**:

        > ways to lose ÷ ways to win = {losses} ÷ {wins} = {decimal(bet.break_even_odds)}
        """,
        table(["Heads", "Expected at even money", "Break-even odds"], rows),
        f"""
        Now offer a little less. Paying {_to_one(offer)} on {_HEADS} heads looks tidy, and gives you a house
        edge of {percent(api.analyze(priced, wager=_WAGER).wagers[_WAGER].house_edge)}.
        """,
    )


def _allow_for_luck(priced: Game) -> Section:
    calibration = api.calibrate(priced, wager=_WAGER, rounds=_ROUNDS)
    bet = calibration.wagers[_WAGER]
    rows = [
        [f"+{row.k}σ", percent(row.probability), _to_one(row.break_even_odds), chance(row.p_beyond)]
        for row in bet.sigma
    ]
    return section(
        "Last, allow for luck",
        f"""
        An edge is only an average. In {_ROUNDS:,} rounds the players should win {percent(bet.p_win)} of the
        time, but their real share will be a little more or less. The usual size of that swing is the
        **standard deviation**, written **σ** and read “sigma”. If the chance of a win is p, then over N
        rounds:

        > σ = √(p × (1 − p) ÷ N)

        > √({decimal(bet.p_win)} × {decimal(bet.p_lose)} ÷ {_ROUNDS:,}) = {decimal(bet.sd, digits=3)}

        So σ is {percent(bet.sd)}. Suppose that the players are lucky, by 1, 2 or 3σ. The more they win, the
        lower the odds at which you break even. The last column is the chance that they are luckier still.
        """,
        table(["Luck", "Share won", "Break-even", "Beyond"], rows),
        calibration.plot(),
        f"""
        At {_to_one(bet.odds)}, you are behind after {_ROUNDS:,} rounds {chance(bet.p_house_behind)} of the
        time. To bring that down to {percent(calibration.risk)}, pay no more than about
        **{_to_one(bet.safe_odds)}**, close to the +2σ row. That is how a casino game is made: count, find the
        break-even odds, and leave room for luck.
        """,
    )


def _mistake_in_counting(wagers: Mapping[str, WagerResult], by_heads: Sequence[WagerResult]) -> Section:
    bet, coins = wagers["more_heads"], len(by_heads) - 1
    majorities = [exact(wager.winning_ways) for wager in by_heads[coins // 2 + 1 :]]
    return section(
        "The usual mistake in counting",
        f"""
        “More heads than tails is {len(majorities)} combinations and {sum(majorities)} ways in {bet.outcomes},
        so even money is fair.”

        Those are the right counts for *heads outnumbering tails*. But the usual wager has small print: it
        loses when all the coins match. That leaves **{bet.winning_combinations} combinations** and
        {" + ".join(map(decimal, majorities[:-1]))} = **{bet.winning_ways} ways**. The one missing way gives
        the house an edge of {percent(bet.house_edge)}, on a wager that looks like a toss-up. Count
        what the rules say, not what the name suggests.
        """,
    )


def _mistake_in_sigma(priced: Game) -> Section:
    runs = {rounds: _calibrated(priced, rounds) for rounds in _OTHER_ROUNDS}
    rows = [
        [
            decimal(rounds),
            percent(run.sd),
            percent(run.sigma[1].probability),
            _to_one(run.sigma[1].break_even_odds),
        ]
        for rounds, run in runs.items()
    ]
    single, (one, two, _) = runs[1], _calibrated(priced, _ROUNDS).sigma
    _, few, many = _OTHER_ROUNDS
    shrinking = estimate(runs[few].sd) / estimate(runs[many].sd)
    return section(
        "The usual mistakes with σ",
        f"""
        It is easy to forget N and get σ = {percent(single.sd)}. That is the swing in *a single
        round*. Add two of those, and the players seem to win {percent(single.sigma[1].probability)} of the
        time, with odds below zero. Neither can happen. Use the number of rounds that will really be played.
        """,
        table(["Rounds", "σ", "Share at +2σ", "Break-even"], rows),
        f"""
        With {many // few} times the rounds, the swing is {fixed(shrinking)} times smaller. It shrinks as
        1/√N.

        You may also hear that luck goes beyond +2σ about {fixed_percent(estimate(one.p_beyond), 0)}
        of the time. That figure belongs to *+1σ*. Beyond +2σ, a bell curve has only
        **{percent(NormalDist().cdf(-two.k))}**, and our {_ROUNDS:,} rounds have {chance(two.p_beyond)}.
        """,
    )


TOPIC = Topic("Five coins", "How a casino game is made: counting, break-even odds and σ", pose, explain)
