"""Playing a stretch of rounds from the table of a finite automaton, and settling them all at once.

Every die and card is still drawn, but what the script does between two draws is looked up, so there is no
branch to mispredict. `sampling.automata` builds the words, and gives values to the constants that are 0 here.

A state is the offset of its row of **moves**. A row has a move for each digit, and a long move for each run
of `STRIDE` digits, though those that the script cannot tell apart share one. A move is packed in bytes: how
many rounds it ends, how many of those have each outcome, and in the last two the next state. So the sum of
the moves made is a **tally** of the rounds.
"""

from oddsmith.compiler.runtime.bankrolls import DOUBTED, FATE, IS_WIN, PLAYED, SEAT, STEP_SIZE, WINS
from oddsmith.compiler.runtime.lists import copy
from oddsmith.compiler.runtime.randomness import DIGITS_LEFT, refill_digits, take_digits
from oddsmith.compiler.runtime.seats import Settle
from oddsmith.compiler.words import Words, scratch, unsigned_shift, wrapping_sum

STATE_BITS = 16
PATIENCE = 2**16
"""The most random words that a stretch may take. A round that fails, or never ends, uses them up."""

BASE = DIGITS = CASES = STRIDE = LONG_BASE = 0
"""The round's `Digits`, and how many of them a long move takes, as one number below `LONG_BASE`."""
OUTCOMES = MOVE = DEALS = HAS_STATES = 0
"""The number of outcomes, the words in a move, whether the draws are deals, and whether any move leaves the
first state. If none does, a move need not wait for the one before.
"""
COUNTS = STEPS = COLUMNS = STRETCHES = STAMPS = 0
"""Where these start among the words, after the rows:

- How often each outcome has come. They are in the order of their nets.
- For each outcome, the address of its steps: those for 0, 1, 2 and more such rounds together.
- The offset in a row of each digit's move, and then of each long move.
- The number of stretches so far.
- For each card, a stamp of the round in which it was last dealt.
"""


def play_stretch(words: Words, seat: Words, rules: Words, settle: Settle, rounds: int) -> bool:
    """Play so many rounds, unless they could end the play, or one goes wrong. Then the seat is unchanged."""
    worst, best = _step(words, 0, rounds), _step(words, OUTCOMES - 1, rounds)
    if _would_stop(seat, words[worst:], rules, settle) or _would_stop(seat, words[best:], rules, settle):
        return False
    after, tally = scratch(SEAT), scratch(MOVE)
    copy(seat, after, SEAT)
    if not _walk(words, after, tally, rounds):
        return False
    after[PLAYED] += rounds
    for outcome in range(OUTCOMES):
        step = words[_step(words, outcome, _byte(tally, 1 + outcome)) :]
        settle(after, step, rules)
        after[WINS] += step[IS_WIN]
    for outcome in range(OUTCOMES):
        words[COUNTS + outcome] = wrapping_sum(words[COUNTS + outcome], _byte(tally, 1 + outcome))
    copy(after, seat, SEAT)
    return True


def _step(words: Words, outcome: int, times: int) -> int:
    return words[STEPS + outcome] + times * STEP_SIZE


def _would_stop(seat: Words, step: Words, rules: Words, settle: Settle) -> int:
    trial = scratch(SEAT)
    copy(seat, trial, SEAT)
    settle(trial, step, rules)
    return trial[FATE] | trial[DOUBTED]


def _walk(words: Words, random: Words, tally: Words, rounds: int) -> bool:
    """Draw, and make moves, until so many rounds have ended. Return whether they did."""
    for word in range(MOVE):
        tally[word] = 0
    state, stamp = 0, words[STRETCHES] + 1 << 8
    words[STRETCHES] += 1
    for _ in range(PATIENCE):
        refill_digits(random, DIGITS, CASES)
        while STRIDE > 1 and random[DIGITS_LEFT] >= STRIDE and _byte(tally, 0) <= rounds - STRIDE:
            state = _moved(words, tally, state, BASE + take_digits(random, LONG_BASE, STRIDE))
        while random[DIGITS_LEFT] and _byte(tally, 0) < rounds:
            digit = take_digits(random, BASE, 1)
            if not DEALS or _take_card(words, digit, stamp | _byte(tally, 0)):
                state = _moved(words, tally, state, digit)
        if _byte(tally, 0) == rounds:
            return True
    return False


def _take_card(words: Words, card: int, stamp: int) -> bool:
    """Stamp a card as dealt in this round, and return whether it was still in the deck."""
    last, words[STAMPS + card] = words[STAMPS + card], stamp
    return last != stamp


def _moved(words: Words, tally: Words, state: int, digits: int) -> int:
    """Add a move to the tally, and return the state that it leads to."""
    move = words[words[COLUMNS + digits] :][state:]
    for word in range(MOVE):
        tally[word] = wrapping_sum(tally[word], move[word])
    return unsigned_shift(move[MOVE - 1], 64 - STATE_BITS) if HAS_STATES else 0


def _byte(tally: Words, position: int) -> int:
    return unsigned_shift(tally[position >> 3], (position & 7) << 3) & 255
