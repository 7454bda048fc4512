"""Why a bet that loses on average can be wise, and how an insurer survives."""

from fractions import Fraction

from oddsmith import api
from oddsmith.model.game import Game
from oddsmith.presentation.numbers import Money, chance, decimal, percent
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.compare.answer import Comparison
from oddsmith.web.lessons.lesson import Guess, Playground, Puzzle, Section, Topic
from oddsmith.web.lessons.writing import SEED, estimate, exact, prose, raised, section, table

_SAVINGS = 50_000
_OTHER_SAVINGS = (10_000, _SAVINGS, 350_000, 850_000)
_CUSTOMERS = (100, 1_000, 10_000)
_YEARS, _NEIGHBOURS = 50, 5


def pose() -> Puzzle:
    game = api.load("buffalo-insurance")
    policy, money = api.analyze(game).wagers["policy"], Money(game.currency)
    worth = exact(game.params["worth"])
    farmer = _choices(game, worth + _SAVINGS)
    return Puzzle(
        story=prose(f"""
            A farmer owns a buffalo worth {money(worth)}. Everything else that she has comes to
            {money(_SAVINGS)}. In any year there is a {percent(policy.p_win)} chance that the buffalo dies.

            An insurance company makes her an offer. She pays a *premium* of {money(policy.stake)} for the
            year. If the buffalo dies, the company pays her what it was worth. If it lives, she gets nothing
            back.
            """),
        guess=_guess(policy, farmer, money),
        playground=Playground(
            invitation=prose("""
                Here the policy is a bet: the premium is the stake, and a round is a year. Play a farming
                lifetime with several farmers. Then change the risk, and look for the fair premium.
                """),
            game="buffalo-insurance",
            wager="policy",
            fair_by="premium",
            players=_NEIGHBOURS,
        ),
    )


def explain() -> list[Section]:
    game = api.load("buffalo-insurance")
    policy, money = api.analyze(game).wagers["policy"], Money(game.currency)
    farmer = _choices(game, exact(game.params["worth"]) + _SAVINGS)
    return [
        _as_a_bet(game, policy, money),
        _the_farmer(game, farmer, money),
        _the_company(game, policy, money),
        _mistake(policy, farmer, money),
    ]


def _choices(game: Game, wealth: Fraction) -> Comparison:
    return api.compare(game, wager=("insured", "uninsured"), wealth=wealth)


def _as_good_as(farmer: Comparison, choice: str) -> int:
    """The sure wealth that is as good as this choice, to the nearest whole amount."""
    return round(farmer.wealth + estimate(farmer.wagers[choice].certainty_equivalent))


def _guess(policy: WagerResult, farmer: Comparison, money: Money) -> Guess:
    by_wisest_and_richest = {
        ("insured", "insured"): "Buy: it gains money on average",
        ("insured", "uninsured"): "Buy, though it loses money on average",
        ("uninsured", "uninsured"): "Refuse: it loses money on average",
    }
    truth = (str(farmer.best_by_utility), str(farmer.best_by_average))
    return Guess(
        question="What would you tell her to do about the policy?",
        choices=list(by_wisest_and_richest.values()),
        right=list(by_wisest_and_richest).index(truth),
        answer=prose(f"""
            The policy loses **{money(-exact(policy.expected_value))}** a year on average, and she is still
            wise to buy it. It protects her from a loss that she cannot afford.
            """),
    )


def _as_a_bet(game: Game, policy: WagerResult, money: Money) -> Section:
    risk, worth = exact(policy.p_win), exact(game.params["worth"])
    fair_premium = api.solve(game, "premium", wager="policy").value
    return section(
        "The policy is a bet",
        f"""
        Play {risk.denominator} years on paper. The buffalo dies in {risk.numerator} of them, and is replaced.
        The farmer pays {money(risk.denominator * policy.stake)} in premiums and collects
        {money(risk.numerator * worth)}. So in one year her expected value is:

        > {percent(risk)} × {money(worth)} − {money(policy.stake)} = {money(policy.expected_value)}

        A fair premium would be {money(fair_premium)}. The house edge is {percent(policy.house_edge)}. If this
        were a stall at a fair, you would walk on by.
        """,
    )


def _the_farmer(game: Game, farmer: Comparison, money: Money) -> Section:
    risk, worth, premium = (exact(game.params[name]) for name in ("risk", "worth", "premium"))
    lucky, unlucky, covered = farmer.wealth, farmer.wealth - worth, farmer.wealth - premium
    years, deaths = risk.denominator, risk.numerator
    others = (_choices(game, worth + savings) for savings in _OTHER_SAVINGS)
    rows = [
        [
            money(other.wealth),
            money(other.wealth - _as_good_as(other, "uninsured")),
            "buy" if other.best_by_utility == "insured" else "refuse",
        ]
        for other in others
    ]
    return section(
        "But she is already gambling",
        """
        At a fair you can keep your money in your pocket. The farmer cannot: owning a buffalo is a gamble
        already. Here is all that she will own at the end of the year.
        """,
        table(
            ["The buffalo", "No policy", "Policy"],
            [["lives", money(lucky), money(covered)], ["dies", money(unlucky), money(covered)]],
        ),
        f"""
        The policy swaps a small chance of losing {percent(worth / lucky)} of everything for a sure loss of
        {percent(premium / lucky)}. Is that a good swap? A rupee matters more when you have few of them. One
        way to allow for this is to think in multiples, so that halving your wealth hurts as much as doubling
        it helps. This is called **log utility**.

        It needs another kind of average, the **geometric mean**. In place of adding the {years} results on
        paper and dividing, multiply them and take a root. With no policy, that gives:

        > {raised(years)}√({decimal(lucky)}{raised(years - deaths)} × {decimal(unlucky)}{raised(deaths)}) ≈
        {decimal(_as_good_as(farmer, "uninsured"))}

        So her gamble is only as good as a sure {money(_as_good_as(farmer, "uninsured"))}. The policy gives
        her a sure {money(covered)}, which is better. The richer a farmer is, the less the risk hurts, and the
        less it is worth paying to be rid of it. Here is the highest premium that is worth paying.
        """,
        table(["Wealth", "Top premium", f"At {money(premium)}"], rows),
        f"""
        The choice turns at a wealth of **{money(round(estimate(farmer.indifference_wealth)))}**, counting the
        buffalo. Log utility is only one way to weigh risk, and a more cautious farmer would draw the line
        higher. But the idea holds: insure what you cannot afford to lose.
        """,
    )


def _the_company(game: Game, policy: WagerResult, money: Money) -> Section:
    houses = {size: api.forecast(game, wager="policy", rounds=1, players=size).house for size in _CUSTOMERS}
    rows = [[decimal(size), money(house.mean_net), chance(house.p_loses)] for size, house in houses.items()]
    customers = _CUSTOMERS[1]
    years = api.simulate(game, wager="policy", rounds=1, players=customers, repeats=_YEARS, seed=SEED)
    return section(
        "Why the company can bear it",
        f"""
        The company takes on the very risk that the farmer was glad to lose. Its secret is the law of large
        numbers. With enough farmers, the share of buffaloes that die stays close to {percent(policy.p_win)},
        and a year that ends in a loss becomes rare.
        """,
        table(["Farmers", "Average profit", "Chance of a loss"], rows),
        f"""
        Here is the running profit of a company with {customers:,} farmers, over {_YEARS} years. Each repeat
        is one year. Luck makes the line wobble, but hardly stops it climbing.
        """,
        years.plot(chart="house"),
        """
        All this needs the buffaloes to die *independently*. A flood or a disease that strikes every farm at
        once is one big bet, however many farmers there are.
        """,
    )


def _mistake(policy: WagerResult, farmer: Comparison, money: Money) -> Section:
    gain = _as_good_as(farmer, "insured") - _as_good_as(farmer, "uninsured")
    return section(
        "The usual mistake",
        f"""
        “The company makes {money(-exact(policy.expected_value))} out of her, so she must be
        {money(-exact(policy.expected_value))} worse off.”

        That figure is her *expected loss of money*. It is a good guide to bets that are small and often
        repeated. She has one buffalo, and one bad year would take most of what she owns. Counting the risk,
        the policy leaves her about **{money(gain)} better off**. Both sides can gain from the same deal.

        Nor was the premium wasted if the buffalo lives. She paid to be safe for a year, and she was.
        """,
    )


TOPIC = Topic("Insuring a buffalo", "Insurance, and how to weigh a risk", pose, explain)
