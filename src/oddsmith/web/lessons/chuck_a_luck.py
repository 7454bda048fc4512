"""Counting by formula, and why three chances in six is not a half."""

from dataclasses import dataclass
from fractions import Fraction
from math import comb, prod

from oddsmith import api
from oddsmith.model.game import Game
from oddsmith.presentation.numbers import Money, chance, decimal, fraction, percent
from oddsmith.questions.analyze.results import MeasureResult, WagerResult
from oddsmith.web.lessons.lesson import Guess, Playground, Puzzle, Section, Topic
from oddsmith.web.lessons.writing import exact, on_paper, paper_total, prose, section, side_of, table, times


@dataclass(frozen=True)
class _Dice:
    number: int
    faces: int

    @classmethod
    def of(cls, hits: MeasureResult) -> "_Dice":
        number = exact(hits.distribution[-1].value)
        return cls(int(number), int(number / exact(hits.mean)))

    def factors(self, sixes: int) -> list[int]:
        """The choices of which dice show a six, then of a face for each of the others."""
        return [comb(self.number, sixes), *[self.faces - 1] * (self.number - sixes)]

    def ways(self, sixes: int) -> int:
        return prod(self.factors(sixes))


def pose() -> Puzzle:
    game = api.load("chuck-a-luck")
    bet, money = api.analyze(game).wagers["number"], Money(game.currency)
    three, two, one, _ = (money(pay.net) for pay in bet.pays)
    return Puzzle(
        story=prose(f"""
            At the fairground, three dice tumble in a wire cage. You put {money(bet.stake)} on a number: say,
            six. If one die shows a six, you get your stake back with {one} more. Two sixes win {two}, and
            three win {three}. With no six, you lose your stake.

            “Three dice, three chances in six!” calls the stallholder. “And I pay extra for doubles!”
            """),
        guess=_guess(bet, money),
        playground=Playground(
            invitation=prose("""
                Play a few hundred rounds and see how often each result comes up. Does it matter which number
                you pick? Then change `one`, `two` and `three`, which are the stakes that you win when so many
                dice match.
                """),
            game="chuck-a-luck",
            fair_by="three",
        ),
    )


def explain() -> list[Section]:
    game = api.load("chuck-a-luck")
    analysis, money = api.analyze(game), Money(game.currency)
    bet, hits = analysis.wagers["number"], analysis.measures["hits"]
    dice = _Dice.of(hits)
    return [_count(dice), _on_paper(game, bet, money), _mistake(dice, bet, hits, money)]


def _guess(bet: WagerResult, money: Money) -> Guess:
    return Guess(
        question="In what share of games will you see at least one six?",
        choices=["Less than half", "Exactly half", "More than half"],
        right=side_of(Fraction(1, 2), exact(bet.p_win)),
        answer=prose(f"""
            Less than half: **{bet.winning_ways} games in {bet.outcomes}**, or {chance(bet.p_win)}. Even with
            the extra for doubles, you lose {money(-paper_total(bet))} in {bet.outcomes} games, on average.
            """),
    )


def _count(dice: _Dice) -> Section:
    throws, misses = dice.faces**dice.number, dice.faces - 1
    rows = [
        [decimal(sixes), times(dice.factors(sixes)), decimal(dice.ways(sixes))]
        for sixes in range(dice.number + 1)
    ]
    return section(
        "Count without listing",
        f"""
        The dice can fall in {times([dice.faces] * dice.number)} = {throws} equally likely ways. That is too
        many to draw, so we count by making choices, one after another.

        To get **exactly one six**, first choose which die shows it. There are {dice.number} choices. Each of
        the other dice must then show one of the {misses} other faces:

        > {times(dice.factors(1))} = {dice.ways(1)}

        For **two sixes**, choose the die that misses, and then its face: {times(dice.factors(2))} =
        {dice.ways(2)}. Every row is counted like this. Choose where the sixes go, then fill in the rest.
        """,
        table(["Sixes", "Choices", "Ways"], [*rows, ["in all", "", decimal(throws)]]),
        f"""
        The rows add up to {throws}, so nothing is missed. There is a short cut too. To count the throws with
        *at least one* six, take away the throws with none:

        > {throws} − {dice.ways(0)} = **{throws - dice.ways(0)}**
        """,
    )


def _on_paper(game: Game, bet: WagerResult, money: Money) -> Section:
    visit, triple = api.forecast(game, rounds=bet.outcomes), bet.pays[0]
    fair_odds = exact(api.solve(game, "three").value)
    return section(
        "Follow the money",
        f"Now play {bet.outcomes} games on paper, one for each way that the dice can fall.",
        on_paper(bet, money),
        f"""
        You stake {money(exact(bet.outcomes) * bet.stake)} and lose {money(-paper_total(bet))}, so the house
        edge is **{percent(bet.house_edge)}**. In {bet.outcomes} real games you might do better or worse. The
        chart shows how likely each ending is. You finish ahead {chance(visit.player.p_ahead)} of the time,
        which is often enough to keep people coming back.
        """,
        visit.plot(),
        f"""
        Could the stall be made fair? Three sixes come up only once in those games, so add the whole missing
        {money(-paper_total(bet))} to that prize. It would win **{money(fair_odds * bet.stake)}** in place of
        {money(triple.net)}.
        """,
    )


def _mistake(dice: _Dice, bet: WagerResult, hits: MeasureResult, money: Money) -> Section:
    one_die = Fraction(1, dice.faces)
    sixes, winners = exact(hits.mean) * exact(hits.outcomes), exact(bet.winning_ways)
    each_row = " + ".join(f"{dice.ways(count)} × {count}" for count in range(1, dice.number + 1))
    return section(
        "The usual mistake",
        f"""
        “Each die has a chance of {fraction(one_die)}, so together they have
        {" + ".join([fraction(one_die)] * dice.number)} = {fraction(hits.mean)}.”

        Try that with {dice.faces} dice, and a six would be certain. Yet its chance is only
        {chance(1 - (1 - one_die) ** dice.faces)}. You may add chances only when the things cannot happen
        together, and sixes can.

        Still, {fraction(hits.mean)} is the right answer to another question. It is the *average number of
        sixes* in a game. Count every six in the {bet.outcomes} games:

        > {each_row} = {sixes}

        So there are **{sixes} sixes**, but they are crowded into **{winners} games**. If each six had a game
        to itself, you would win {sixes} games and lose {exact(bet.outcomes) - sixes}, and be level. As it is,
        you are still paid for every six, but the crowding leaves {sixes - winners} more games with none. Each
        costs you a stake:

        > {sixes - winners} × {money(bet.stake)} = {money((sixes - winners) * bet.stake)}

        That is the stall's whole profit. The doubles that looked like a gift are where the money goes.
        """,
    )


TOPIC = Topic("Chuck-a-luck", "Counting by formula, and what three chances in six are worth", pose, explain)
