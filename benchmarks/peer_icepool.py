"""Each task as a program for icepool, tuned by hand for that one game.

A task returns a function that gives the answer, so that putting it in our form is not timed.
"""

import sys
import tomllib
from fractions import Fraction
from functools import cache
from itertools import combinations
from pathlib import Path

import icepool
from icepool import Deck, Die, MultisetEvaluator, Order, UnsupportedOrder, d


def chances(die):
    return lambda: {str(face): Fraction(ways, die.denominator()) for face, ways in die.items() if ways}


def sum_100d6():
    return chances(100 @ d(6))


def sum_1000d6():
    sys.setrecursionlimit(3000)  # `@` recurses once for each die.
    return chances(1000 @ d(6))


CHUCK_A_LUCK = {-1: 125, 1: 75, 2: 15, 3: 1}


def net_1000():
    sys.setrecursionlimit(3000)
    return chances(1000 @ Die(CHUCK_A_LUCK))


def ruin_1000():
    """A bankroll too large to be lost in the rounds that are left is dropped."""
    bet, playing, ruined = Die(CHUCK_A_LUCK), Die([100]), 0
    for left in range(999, -1, -1):
        playing += bet
        ruined = ruined * bet.denominator() + playing.quantity(0)
        playing = playing.truncate(1, max(left, 1))
    return lambda: {"p_ruin": Fraction(ruined, bet.denominator() ** 1000)}


def best_10():
    return chances(d(20).highest(100, 10))


def keno():
    return chances(Deck({1: 20, 0: 60}).deal(10).sum())


def craps():
    def throw(state, total):
        if state == "come out":
            return "win" if total in (7, 11) else "lose" if total in (2, 3, 12) else str(total)
        if state in ("win", "lose"):
            return state
        return "win" if str(total) == state else "lose" if total == 7 else state

    won = icepool.map(throw, "come out", 2 @ d(6), repeat="inf").probability("win")
    return lambda: {"pass": won}


def sic_bo():
    odds = {4: 60, 5: 30, 6: 17, 7: 12, 8: 8, 9: 6, 10: 6}
    nets = {
        "small": lambda dice: 1 if sum(dice) <= 10 and dice[0] != dice[2] else -1,
        "big": lambda dice: 1 if sum(dice) >= 11 and dice[0] != dice[2] else -1,
        "any_triple": lambda dice: 30 if dice[0] == dice[2] else -1,
    }
    for n in range(4, 18):
        pay = odds[min(n, 21 - n)]
        nets[f"total_{n}"] = lambda dice, n=n, pay=pay: pay if sum(dice) == n else -1
    for n in range(1, 7):
        nets[f"single_{n}"] = lambda dice, n=n: dice.count(n) or -1
        nets[f"double_{n}"] = lambda dice, n=n: 10 if dice.count(n) >= 2 else -1
        nets[f"triple_{n}"] = lambda dice, n=n: 180 if dice.count(n) == 3 else -1
    for a, b in combinations(range(1, 7), 2):
        nets[f"two_faces_{a}{b}"] = lambda dice, a=a, b=b: 5 if a in dice and b in dice else -1
    throws = d(6).pool(3).expand()
    means = {name: throws.map(net, star=False).mean() for name, net in nets.items()}
    return lambda: means


class Baccarat(MultisetEvaluator):
    """Sees how many cards of each value go to Player, to Banker, and fifth and sixth."""

    def initial_state(self, order, outcomes, *sizes):
        return 0, 0, 0, 0

    def next_state(self, state, order, value, counts):
        (player, banker, fifth, sixth), (a, b, c, e) = state, counts
        return (player + value * a) % 10, (banker + value * b) % 10, fifth + value * c, sixth + value * e

    def final_outcome(self, state, order, outcomes, *sizes):
        player, banker, fifth, sixth = state
        if player < 8 and banker < 8:
            if player <= 5:
                player = (player + fifth) % 10
                if banker <= (3, 3, 4, 4, 5, 5, 6, 6, 2, 3)[fifth]:
                    banker = (banker + sixth) % 10
            elif banker <= 5:
                banker = (banker + fifth) % 10
        return "player" if player > banker else "banker" if banker > player else "tie"


def baccarat():
    shoe = Deck({0: 128} | dict.fromkeys(range(1, 10), 32))
    return chances(Baccarat().evaluate(shoe.deal((2, 2, 1, 1))))


def cards(decks):
    return Deck([(rank, suit) for rank in range(2, 15) for suit in range(4)], times=decks)


class ThreeCards(MultisetEvaluator):
    """Keeps the ranks, and the suit for as long as the cards share one."""

    def initial_state(self, order, outcomes, size):
        if order != Order.Ascending:
            raise UnsupportedOrder
        return (), -1

    def next_state(self, state, order, card, count):
        if not count:
            return state
        ranks, suit = state
        return ranks + (card[0],) * count, card[1] if suit in (-1, card[1]) else 4

    def final_outcome(self, state, order, outcomes, size):
        (a, b, c), suit = state
        return suit != 4 or a == c or (b == a + 1 and c == b + 1) or (a, b, c) == (2, 3, 14)


def twenty_one_plus_3():
    won = ThreeCards().evaluate(cards(6).deal(3)).probability(True)
    return lambda: {"side_bet": won}


def longer_run(run, has_ace, rank, present):
    """A run of five is final. An ace also plays low."""
    if run == 5:
        return 5, False
    run = run + 1 if present else 0
    return 5 if rank == 2 and run == 4 and has_ace else run, has_ace or (rank == 14 and bool(present))


class Poker(MultisetEvaluator):
    """Sees cards from the aces down. It forgets suits that can no longer flush, and sorts the rest."""

    def initial_state(self, order, outcomes, size):
        if order != Order.Descending:
            raise UnsupportedOrder
        return size, 0, (0, 0), (0, False), ((0, 0, False),) * 4

    def next_state(self, state, order, card, count):
        (left, of_rank, sets, straight, suits), (rank, suit) = state, card
        left, of_rank, suits = left - count, of_rank + count, list(suits)
        held, run, has_ace = suits[suit]
        if held >= 0:
            suits[suit] = (min(held + count, 5), *longer_run(run, has_ace, rank, count))
        if count:
            suits = [s if s[0] + left >= 5 and s[0] >= 0 else (-1, 0, False) for s in suits]
        if suit == 0:
            if of_rank > 1:
                sets = tuple(sorted((*sets, of_rank), reverse=True)[:2])
            straight, of_rank = longer_run(*straight, rank, of_rank), 0
            suits.sort()
        return left, of_rank, sets, straight, tuple(suits)

    def final_outcome(self, state, order, outcomes, size):
        _, _, (most, next_most), (run, _), suits = state
        if any(suit[1] == 5 for suit in suits):
            return "straight flush"
        if most == 4:
            return "four of a kind"
        if most == 3 and next_most >= 2:
            return "full house"
        if any(suit[0] == 5 for suit in suits):
            return "flush"
        if run == 5:
            return "straight"
        if most == 3:
            return "three of a kind"
        return "high card" if not most else "two pair" if next_most else "pair"


def poker_5():
    return chances(Poker().evaluate(cards(1).deal(5)))


def poker_7():
    return chances(Poker().evaluate(cards(1).deal(7)))


SLOT = tomllib.loads(Path(__file__).with_name("benchmark-slot.toml").read_text("utf-8"))["equipment"]["base"]
STRIPS = [strip.split() for strip in SLOT["reels"]]
LINES = [tuple(row - 1 for row in line) for line in SLOT["lines"]]
PAYS = {symbol: [row.get(str(count), 0) for count in range(6)] for symbol, row in SLOT["pays"].items()}


def windows(strip):
    return Die(["".join((strip + strip)[stop : stop + 3]) for stop in range(len(strip))])


def slot():
    """Folds reel by reel, keeping the rows still to come of each live line. Reel 1 has no wild."""
    numbers, known = {}, []

    def number(live):
        """icepool would walk through nested tuples in every outcome."""
        key = tuple(sorted(live))
        if key not in numbers:
            numbers[key] = len(known)
            known.append(key)
        return numbers[key]

    def start(window):
        live = [(rows[1:], window[rows[0]]) for rows in LINES if window[rows[0]] != "S"]
        return number(live), 0, window.count("S")

    def step(state, window, reel):
        (live, paid, scatters), still = state, []
        for rows, symbol in known[live]:
            if window[rows[0]] in (symbol, "W"):
                still.append((rows[1:], symbol))
            else:
                paid += PAYS[symbol][reel]
        scatters += window.count("S")
        if reel == 4:
            return paid + sum(PAYS[symbol][5] for _, symbol in still) + PAYS["S"][scatters]
        return number(still), paid, scatters

    state = windows(STRIPS[0]).map(start)
    for reel in range(1, 5):
        state = icepool.map(
            lambda s, w, reel=reel: step(s, w, reel), state, windows(STRIPS[reel]), star=False
        )
    return chances(state)


# The games in `tabletop/`


def risk_battle():
    @cache
    def losses(attackers, defenders):
        pairs = min(attackers, defenders)
        attack, defence = (d(6).pool(dice).highest(pairs) for dice in (attackers, defenders))
        return attack.sort_pair(">", defence).size().map(lambda won: (pairs - won, won))

    def throw(a, b):
        return losses(min(a, 3), min(b, 2)).map(lambda x, y: (a - x, b - y)) if a and b else (a, b)

    return chances(Die([(20, 20)]).map(throw, repeat="inf").map(lambda a, b: int(b == 0)))


def roll_and_keep():
    every = chances(d(10).explode(depth=14).highest(10, 5))
    return lambda: {total: chance for total, chance in every().items() if int(total) <= 100}


class Uncancelled(MultisetEvaluator):
    def next_state(self, best, order, face, action, danger):
        score = face if face < 6 else 5 + action - danger
        return max(best or 0, score if action > danger else 0)


def cancelling_pools():
    return chances(Uncancelled().evaluate(d(6).pool(11), d(6).pool(11)))


def paired_pools():
    return chances(d(6).pool(8).sort_pair(">", d(6).pool(8)).size())


def better_scores():
    score = d(6).highest(4, 3)
    return chances(score.pool(6).sort_pair(">=", score.pool(6)).size().map(lambda pairs: int(pairs == 6)))


def best_scores():
    return chances((3 @ d(6)).highest(12, 6))


class BestSet(MultisetEvaluator):
    def next_state(self, best, order, face, count):
        return max(best or 0, count * 10 + face - 1)


def best_set():
    return chances(BestSet().evaluate(d(10).pool(10)))


def five_alike():
    def throw(kept):
        return kept if kept == 5 else (d(6).pool(5 - kept) + [1] * kept).largest_count()

    return chances(d(6).pool(5).largest_count().map(throw, repeat=2).map(lambda kept: int(kept == 5)))


class SharedRanks(MultisetEvaluator):
    def next_state(self, shared, order, rank, counts):
        return (shared or 0) + all(counts)


def shared_ranks():
    return chances(SharedRanks().evaluate(Deck(range(13), times=4).deal((5, 5))))


def graded_pool():
    counts = 4 @ d(6).map(lambda face: icepool.vectorize(face == 6, face >= 4))
    return chances(counts.map(lambda sixes, high: 3 if sixes > 1 else 2 if sixes else 1 if high else 0))
