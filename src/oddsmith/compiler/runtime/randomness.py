"""Random numbers: the counter-based generator Philox4x64-10 seeds the faster SFC64 for each block of rounds.

A block's draws depend only on the seed, the player and the block's number, so blocks can be played on any
thread and in any order.
"""

from oddsmith.compiler.words import (
    LEAST,
    Words,
    shifted_product,
    unsigned_less,
    unsigned_shift,
    wrapping_product,
    wrapping_sum,
)

BLOCK = 1_024
"""The number of a player's rounds between reseedings."""
UNREAD, DIGITS_LEFT, GENERATOR = 4, 5, 6
"""The fields of a generator after SFC64's four, and its size. `UNREAD` is a word that is read as digits."""
MOST_IN_A_WORD = 2**56
"""With no more cases than this, at most one random word in 256 is rejected."""

_FIRST_FACTOR, _SECOND_FACTOR = 0xD2E7470EE14C6C93, 0xCA5A826395121157
_GOLDEN, _ROOT_THREE = 0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B


def start_block(random: Words, seed: int, player: int, block: int) -> None:
    """Seed `random` with Philox's output for the counter (block, player) and the key `seed`."""
    a, b, c, d = block, player, 0, 0
    first_key, second_key = seed, 0
    for _ in range(10):
        a, b, c, d = (
            shifted_product(_SECOND_FACTOR, c, 64) ^ b ^ first_key,
            wrapping_product(_SECOND_FACTOR, c),
            shifted_product(_FIRST_FACTOR, a, 64) ^ d ^ second_key,
            wrapping_product(_FIRST_FACTOR, a),
        )
        first_key, second_key = wrapping_sum(first_key, _GOLDEN), wrapping_sum(second_key, _ROOT_THREE)
    random[0], random[1], random[2], random[3], random[DIGITS_LEFT] = a, b, c, d, 0


def next_word(random: Words) -> int:
    """The next 64 random bits, by one step of SFC64."""
    b, c = random[1], random[2]
    word = wrapping_sum(wrapping_sum(random[0], b), random[3])
    random[0] = b ^ unsigned_shift(b, 11)
    random[1] = wrapping_product(c, 9)
    random[2] = wrapping_sum(c << 24 | unsigned_shift(c, 40), word)
    random[3] = wrapping_sum(random[3], 1)
    return word


def below(random: Words, bound: int) -> int:
    """A uniform integer from 0 to `bound` − 1, by Lemire's multiplication with rejection."""
    return shifted_product(fair_word(random, bound), bound, 64)


def digit(random: Words, base: int, count: int, cases: int) -> int:
    """A uniform integer below `base`: the next of the `count` digits of a uniform integer below `cases`."""
    refill_digits(random, count, cases)
    return take_digits(random, base, 1)


def refill_digits(random: Words, count: int, cases: int) -> None:
    if not random[DIGITS_LEFT]:
        random[UNREAD], random[DIGITS_LEFT] = fair_word(random, cases), count


def take_digits(random: Words, bound: int, count: int) -> int:
    """The next `count` digits, as one number below `bound`. A multiplication carries them out of the word."""
    word = random[UNREAD]
    random[UNREAD] = wrapping_product(word, bound)
    random[DIGITS_LEFT] = wrapping_sum(random[DIGITS_LEFT], -count)
    return shifted_product(word, bound, 64)


def fair_word(random: Words, bound: int) -> int:
    """A random word such that the high 64 bits of its product with `bound` are exactly uniform."""
    while True:
        word = next_word(random)
        rest = wrapping_product(word, bound)
        if not unsigned_less(rest, bound) or rest >= _spare_words(bound):
            return word


def _spare_words(bound: int) -> int:
    """2^64 modulo `bound`: the number of words that must be rejected."""
    half = -(LEAST % bound) % bound
    return (half - bound + half) % bound
