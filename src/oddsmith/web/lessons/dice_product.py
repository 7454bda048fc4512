"""Equally likely cases, and the points that make a game fair."""

from fractions import Fraction
from math import isqrt

from oddsmith import api
from oddsmith.model.game import Game
from oddsmith.presentation.numbers import Money, chance, counted, decimal, fraction
from oddsmith.questions.analyze.answer import Analysis
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.web.lessons.lesson import Guess, Playground, Puzzle, Section, Topic
from oddsmith.web.lessons.writing import exact, nearest, on_paper, prose, section, table

_MATCHES = (1, 5, 25, 100)


def pose() -> Puzzle:
    game = api.load("dice-product")
    bet, fair_points = api.analyze(game).wagers["odd"], exact(api.solve(game, "odd_points").value)
    odd_points, even_points = (int(exact(game.params[name])) for name in ("odd_points", "even_points"))
    return Puzzle(
        story=prose(f"""
            Two friends are stuck indoors with a pair of dice. They call themselves Odd and Even. They throw
            both dice and multiply the two numbers. If the product is odd, Odd scores
            {counted(odd_points, "point")}. If it is even, Even scores {counted(even_points, "point")}.

            No money changes hands. They just want a game that gives neither of them an advantage.
            """),
        guess=_guess(bet, even_points, fair_points),
        playground=Playground(
            invitation=prose("""
                You are Odd, and the net is your lead over Even. Play a few long matches and see if either
                side pulls away. Then try them with other points.
                """),
            game="dice-product",
            fair_by="odd_points",
        ),
    )


def explain() -> list[Section]:
    analysis = api.analyze(game := api.load("dice-product"))
    bet, fair_points = analysis.wagers["odd"], exact(api.solve(game, "odd_points").value)
    return [_count(analysis), _fair_points(game, bet, fair_points), _mistake(bet)]


def _guess(bet: WagerResult, even_points: int, fair_points: Fraction) -> Guess:
    choices = [even_points * multiple for multiple in range(1, 5)]
    return Guess(
        question="For the game to be fair, what should an odd product score?",
        choices=[counted(points, "point") for points in choices],
        right=nearest(choices, fair_points),
        answer=prose(f"""
            **{decimal(fair_points)} points.** An even product comes up {decimal(bet.break_even_odds)} times
            as often as an odd one.
            """),
    )


def _faces(bet: WagerResult) -> range:
    return range(1, isqrt(int(exact(bet.outcomes))) + 1)


def _count(analysis: Analysis) -> Section:
    bet = analysis.wagers["odd"]
    faces, odd_faces = len(_faces(bet)), len(_faces(bet)[::2])
    return section(
        "Draw every throw",
        f"""
        Imagine that one die is red and the other is white. Each of the {faces} red faces can go with each of
        the {faces} white ones, so there are {faces} × {faces} = {faces**2} throws, all equally likely. That
        is few enough to draw.
        """,
        analysis.plot(chart="grid"),
        f"""
        Look at the pattern. A single even number makes the whole product even, so Odd needs *both* dice to
        be odd. Each die has {odd_faces} odd faces, so you can count the ways without drawing anything:

        > {odd_faces} × {odd_faces} = {odd_faces**2} ways for Odd

        > {faces**2} − {odd_faces**2} = {faces**2 - odd_faces**2} ways for Even

        Odd's chance is {fraction(bet.p_win)}, and Even's is {fraction(bet.p_lose)}.
        """,
    )


def _fair_points(game: Game, bet: WagerResult, fair_points: Fraction) -> Section:
    odd, even, *_ = bet.pays
    fair = api.load("dice-product", odd_points=fair_points)
    rows = [
        [
            decimal(rounds),
            *(chance(api.forecast(each, rounds=rounds).player.p_ahead) for each in (game, fair)),
        ]
        for rounds in _MATCHES
    ]
    return section(
        "Fair points",
        f"Play {bet.outcomes} games on paper, one for each cell, and keep track of Odd's lead.",
        on_paper(bet, Money(game.currency)),
        f"""
        Odd slips back by {decimal(-exact(bet.expected_value))} of a point a game, on average. The friends
        cannot change the dice, but they can change the points. The game is fair when **ways × points** is the
        same for both:

        > {odd.ways} × {decimal(fair_points)} = {even.ways} × {decimal(-exact(even.net))}

        So Odd should score **{decimal(fair_points)} points**. The rarer your win, the more it must be worth.
        Here is the chance that Odd is in the lead at the end of a match.
        """,
        table(["Games", "Old points", "Fair points"], rows),
        """
        With the old points, a long match is hopeless. With fair points it is close to a toss-up, with a few
        draws. Notice that fair does not mean scoring equally often. Odd still loses most throws, but makes it
        up on the rest.
        """,
    )


def _mistake(bet: WagerResult) -> Section:
    one_die = Fraction(len(_faces(bet)[::2]), len(_faces(bet)))
    return section(
        "The usual mistake",
        f"""
        “A number is either odd or even, so the chance is {fraction(one_die)}.”

        That is the chance that *one die* is odd. It is also the chance that the *sum* of two dice is odd. But
        for the product, one half must happen and then another:

        > {fraction(one_die)} × {fraction(one_die)} = **{fraction(one_die**2)}**

        A cleverer slip is to list the pairs of numbers without caring which die shows which. That gives
        {bet.combinations} *combinations*, and {bet.winning_combinations} of them are odd. But combinations
        are not equally likely. A two with a five fills two cells of the grid, and a double five fills only
        one. The chance is **{bet.winning_ways} in {bet.outcomes}**, not {bet.winning_combinations} in
        {bet.combinations}.

        Before you count cases, make sure that each is as likely as the next.
        """,
    )


TOPIC = Topic("Odd or even", "Counting equally likely cases, and setting fair points", pose, explain)
