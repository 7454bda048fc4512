"""Expected value, house edge and the law of large numbers."""

from fractions import Fraction

from oddsmith import api
from oddsmith.model.game import Game
from oddsmith.presentation.numbers import Money, chance, decimal, fraction, odds, percent
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.web.lessons.lesson import Guess, Playground, Puzzle, Section, Topic
from oddsmith.web.lessons.writing import (
    SEED,
    estimate,
    exact,
    on_paper,
    paper_total,
    prose,
    section,
    side_of,
    table,
)

_RUNS = (10, 100, 1_000, 4_000)
_LONG_RUN = 1_000
_PLAYERS = 20


def pose() -> Puzzle:
    game = api.load("die-stall")
    bet, money = api.analyze(game).wagers["six"], Money(game.currency)
    price, prize = exact(game.params["price"]), exact(game.params["prize"])
    return Puzzle(
        story=prose(f"""
            At the school fair there is a stall with one die and a tin of money. A throw costs
            {money(price)}, which goes into the tin and stays there. Throw a six and you are handed
            {money(prize)}. Throw anything else and you get a kind smile.

            The die is honest. The prize is {decimal(prize / price)} times the price, and the queue is long.
            """),
        guess=_guess(bet, money),
        playground=_playground(bet, price, prize),
    )


def explain() -> list[Section]:
    game = api.load("die-stall")
    bet, money = api.analyze(game).wagers["six"], Money(game.currency)
    prize = exact(game.params["prize"])
    return [
        _expected_value(bet, money, prize),
        _house_edge(game, bet, money),
        _large_numbers(game, bet, money),
        _mistake(bet, money, prize),
    ]


def _guess(bet: WagerResult, money: Money) -> Guess:
    mean = exact(bet.expected_value)
    return Guess(
        question="If you played all afternoon, who would the game favour?",
        choices=["The stall", "Nobody: it is fair", "Me"],
        right=side_of(0, mean),
        answer=prose(f"""
            The stall. On average it keeps **{money(-mean)}** of every {money(bet.stake)} that you hand over.
            """),
    )


def _playground(bet: WagerResult, price: Fraction, prize: Fraction) -> Playground:
    *blanks, six = (f"prizes.{face}" for face in range(1, int(exact(bet.outcomes)) + 1))
    return Playground(
        invitation=prose("""
            Play a few rounds, then a great many, and watch the average. Then run the stall yourself: change
            the price, or put a prize on any face. How many different fair stalls can you build?
            """),
        game="own-stall",
        fair_by=six,
        settings={"price": price, **dict.fromkeys(blanks, 0), six: prize},
    )


def _expected_value(bet: WagerResult, money: Money, prize: Fraction) -> Section:
    faces, (win, loss) = exact(bet.outcomes), bet.pays
    return section(
        "Play it on paper",
        f"""
        Nobody can tell you the next throw. But no face is likelier than another, so imagine {faces} games in
        which each face comes up once. You pay {faces} × {money(bet.stake)} = {money(faces * bet.stake)}, and
        you collect one prize of {money(prize)}.

        Here is the same sum, result by result. Your **net** is what you get less what you paid.
        """,
        on_paper(bet, money),
        f"""
        Share that total among the {faces} games and you have the **expected value**, your average net in one
        game. You get the same if you multiply each net by its chance and add:

        > {fraction(win.probability)} × {decimal(win.net)} − {fraction(loss.probability)} ×
        {decimal(-exact(loss.net))} = {fraction(bet.expected_value) or decimal(bet.expected_value)}

        That is about {money(bet.expected_value)}. Despite the name, no single game ever ends that
        way. A game is **fair** when its expected value is zero.
        """,
    )


def _house_edge(game: Game, bet: WagerResult, money: Money) -> Section:
    fair_prize, fair_price = (api.solve(game, param).value for param in ("prize", "price"))
    return section(
        "The house edge",
        f"""
        Whoever runs a game is called the house, and what you lose, the house gains. To compare a cheap game
        with a dear one, divide your average loss by your stake. That is the **house edge**:

        > {money(-paper_total(bet))} lost ÷ {money(exact(bet.outcomes) * bet.stake)} staked =
        {percent(bet.house_edge)}

        To make the game fair, make the games on paper balance. The stall could raise the prize to
        **{money(fair_prize)}**. Or it could keep the prize and cut the price to **{money(fair_price)}**,
        which is exactly {fraction(fair_price) or decimal(fair_price)}.
        """,
    )


def _large_numbers(game: Game, bet: WagerResult, money: Money) -> Section:
    runs = {rounds: api.forecast(game, rounds=rounds).player for rounds in _RUNS}
    rows = [
        [
            decimal(rounds),
            *(money(estimate(run.quantiles[level]) / rounds, signed=True) for level in ("0.05", "0.95")),
            chance(run.p_ahead),
        ]
        for rounds, run in runs.items()
    ]
    least, most = (-estimate(runs[_LONG_RUN].quantiles[level]) for level in ("0.95", "0.05"))
    return section(
        "The law of large numbers",
        f"""
        Real dice do not take turns, so in a short visit you may well come out ahead. Here {_PLAYERS} players
        each play {_LONG_RUN:,} games. Each faint line is one player's average net so far.
        """,
        api.simulate(game, rounds=_LONG_RUN, players=_PLAYERS, seed=SEED).plot(chart="average"),
        f"""
        The lines start wild, then crowd around {money(bet.expected_value)}. This is the **law of large
        numbers**: the longer you play, the more surely your average lies close to the expected value.

        The table leaves out the very lucky and the very unlucky. At least nine players in ten have an
        average between its low and its high.
        """,
        table(["Games", "Low", "High", "Chance ahead"], rows),
        f"""
        After {_LONG_RUN:,} games, those players have lost between {money(least)} and {money(most)}. You may
        play only a few games, but the stall plays every one. That is why it can count on its profit.
        """,
    )


def _mistake(bet: WagerResult, money: Money, prize: Fraction) -> Section:
    win, loss = bet.pays
    return section(
        "The usual mistake",
        f"""
        “There are {loss.ways} ways to lose and {win.ways} to win, and the prize is
        {decimal(prize / bet.stake)} times the price. So it is fair.”

        The count is right. The *break-even odds* are **{odds(bet.break_even_odds)}**: the game is fair if a
        win leaves you {bet.break_even_odds} stakes better off. But you paid for the winning throw too. A six
        leaves you only {money(win.net)} better off, so the stall really pays
        **{odds(exact(win.net) / bet.stake)}**. Always ask whether your stake comes back.

        A second mistake is to play on because a six is “due”. The die has no memory, and after any run of
        bad luck the chance of a six is still {fraction(bet.p_win)}. Your average settles because early luck
        is swamped by later games. Nothing pays it back.
        """,
    )


TOPIC = Topic("The die stall", "Expected value, the house edge and the law of large numbers", pose, explain)
