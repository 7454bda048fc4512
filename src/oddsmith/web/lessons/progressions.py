"""Why no way of changing the bet can beat the house edge."""

from fractions import Fraction

from oddsmith import api
from oddsmith.presentation.numbers import chance, decimal, percent
from oddsmith.questions.forecast.answer import Forecast
from oddsmith.web.lessons.lesson import Guess, Playground, Puzzle, Section, Topic
from oddsmith.web.lessons.writing import estimate, exact, prose, section, side_of, table

_SPINS, _LOSSES = 20, 6
_CHIPS = 2**_LOSSES - 1
"""Just enough to double that many times."""
_SYSTEMS = {
    "martingale": "Double after a loss",
    "flat": "Always 1",
    "dalembert": "1 more after a loss",
    "paroli": "Double after a win",
}


def _evening(staking: str) -> Forecast:
    return api.forecast(
        "roulette", wager="red", staking=staking, bankroll=_CHIPS, rounds=_SPINS, track="wagered"
    )


def pose() -> Puzzle:
    flat, doubling = _evening("flat").player, _evening("martingale").player
    return Puzzle(
        story=prose(f"""
            A roulette wheel has 38 pockets, and 18 are red. A bet on red wins as much as you staked. You have
            {_CHIPS} chips, and time for {_SPINS} spins.

            “I have a system,” says a friend. “Bet 1 chip. Each time you lose, double the bet. The first win
            gets everything back, with a chip to spare. Then start again from 1.”
            """),
        guess=Guess(
            question="On average, how does the system do against betting 1 chip every time?",
            choices=["It does worse", "Just the same", "It does better"],
            right=side_of(Fraction(estimate(flat.mean_net)), Fraction(estimate(doubling.mean_net))),
            answer=prose(f"""
                Worse. It ends ahead far more often: {chance(doubling.p_ahead)} of evenings, against
                {chance(flat.p_ahead)}. But on average it loses **{decimal(-estimate(doubling.mean_net), 3)}
                chips**, where the plain bet loses {decimal(-estimate(flat.mean_net), 3)}.
                """),
        ),
        playground=Playground(
            invitation=prose(f"""
                Ten players each bring {_CHIPS} chips, and follow the system. Press **Play 10** twice, for one
                evening, and then play on. Pick another system to see it meet the same spins.
                """),
            game="roulette",
            wager="red",
            players=10,
            bankroll=_CHIPS,
            systems=_SYSTEMS,
        ),
    )


def explain() -> list[Section]:
    red = api.analyze("roulette", wager="red").wagers["red"]
    evenings = {name: _evening(name) for name in _SYSTEMS}
    return [_each_chip(exact(red.house_edge), evenings), _mistake(exact(red.p_lose), evenings["martingale"])]


def _each_chip(edge: Fraction, evenings: dict[str, Forecast]) -> Section:
    def line(name: str, evening: Forecast) -> list[str]:
        lost, bet = -estimate(evening.player.mean_net), estimate(evening.tracks["wagered"].mean)
        return [
            _SYSTEMS[name],
            chance(evening.player.p_ahead),
            decimal(bet, 4),
            decimal(lost, 3),
            percent(lost / bet),
        ]

    return section(
        "Follow each chip",
        f"""
        Put one chip on red for 38 spins, one for each pocket. It wins 18 times and loses 20. So each chip
        that you bet costs you 2/38 of itself on average. That is the house edge, **{percent(edge)}**.

        A system chooses how many chips to bet. But it must choose *before* the spin, and the wheel remembers
        nothing. So every one of those chips faces the same 38 pockets, whatever happened earlier:

        > average loss = {percent(edge)} × average chips bet

        Here are four systems, each worked out over every way that {_SPINS} spins can go.
        """,
        table(
            ["System", "Ends ahead", "Chips bet", "Chips lost", "Lost ÷ bet"],
            [line(*row) for row in evenings.items()],
        ),
        """
        The last column never changes. A system can make wins common and losses huge, or the other way round.
        The only way to lose less on average is to bet less.
        """,
    )


def _mistake(p_lose: Fraction, doubling: Forecast) -> Section:
    run, bets = p_lose**_LOSSES, " + ".join(str(2**i) for i in range(_LOSSES))
    return section(
        "The usual mistake",
        f"""
        “Red must come up in the end, so I cannot lose.”

        It will come up, but your chips may run out first. {_LOSSES} losses in a row cost

        > {bets} = {_CHIPS}

        which is all that you brought. That happens on {chance(run)} of your tries, and each of the rest
        wins just 1 chip. In a thousand tries, on average, you win about {round(1_000 * (1 - run)):,} chips
        and lose about {round(1_000 * run * _CHIPS):,}. More chips would only make the disaster rarer, and
        larger.

        The chart shows how the evening can end: a tall hill of small wins, and a few deep losses that
        outweigh it.
        """,
        doubling.plot(chart="distribution"),
    )


TOPIC = Topic("A system for roulette", "Why no progression beats the house edge", pose, explain)
