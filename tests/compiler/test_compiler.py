"""Machine code means what the same function means in Python, and its random numbers are NumPy's."""

import itertools
from collections import Counter

import numpy as np
import pytest

from oddsmith.compiler.linker import CompiledFunction
from oddsmith.compiler.runtime import randomness
from oddsmith.compiler.runtime.randomness import below, digit, next_word, start_block
from oddsmith.compiler.words import LEAST, MOST, OVERFLOW, Halt, fits, signed

EDGES = [
    0,
    1,
    -1,
    2,
    -2,
    7,
    -7,
    2**31,
    3_037_000_500,
    -3_037_000_500,
    2**62,
    MOST - 1,
    MOST,
    LEAST + 1,
    LEAST,
]


def apply(words, operation):
    words[2] = operation(words[0], words[1])


def add(a, b):
    return a + b


def subtract(a, b):
    return a - b


def multiply(a, b):
    return a * b


def quotient(a, b):
    return a // b


def modulo(a, b):
    return a % b


def negated_size(a, b):
    return -b if a < b < 9 or not a else abs(a)


@pytest.mark.parametrize("operation", [add, subtract, multiply, quotient, modulo, negated_size])
def test_arithmetic_is_pythons_or_halts(operation):
    program = CompiledFunction(apply, 1, operation)
    for a, b in itertools.product(EDGES, repeat=2):
        words = np.array([a, b, 0])
        halt = program.run(words.ctypes.data)
        if operation in (quotient, modulo) and (not b or (a, b) == (LEAST, -1)):
            assert halt == OVERFLOW
        else:
            assert (halt, words[2]) == ((0, truth) if fits(truth := operation(a, b)) else (OVERFLOW, 0))


def halts_on_the_way(words):
    try:
        for i in range(2, words[0]):
            if i == 3:
                continue
            if i == 7:
                raise Halt(42)
            words[1] += i
    finally:
        words[2] += 1
    return 9


def test_a_halt_runs_finally_and_gives_its_reason():
    program = CompiledFunction(halts_on_the_way, 1)
    for stop, expected in [(6, (9, [6, 11, 1])), (99, (42, [99, 17, 1]))]:
        words = np.array([stop, 0, 0])
        assert (program.run(words.ctypes.data), words.tolist()) == expected


def first_words(words):
    start_block(words, words[6], words[7], words[8])
    for i in range(4):
        words[9 + i] = words[i]
    for i in range(50):
        words[13 + i] = next_word(words)


@pytest.mark.parametrize(("seed", "player", "block"), [(0, 0, 1), (1, 2, 3), (MOST, 10**15, 10**12)])
def test_the_generators_are_numpys(seed, player, block):
    state = np.random.Philox(key=seed, counter=(player << 64) + block - 1).random_raw(4)
    stream = np.random.SFC64()
    stream.state = stream.state | {"state": {"state": state}}
    expected = np.concatenate([state, stream.random_raw(50)]).view(np.int64).tolist()
    in_python = [0] * 6 + [seed, player, block] + [0] * 54
    in_machine_code = np.array(in_python)
    first_words(in_python)
    CompiledFunction(first_words, 1).run(in_machine_code.ctypes.data)
    assert in_python[9:] == in_machine_code[9:].tolist() == expected


@pytest.mark.parametrize("bound", [3, 6, 416, 2**62 + 1, 3 * 2**61, MOST])
def test_exactly_the_spare_words_are_rejected(bound, monkeypatch):
    """A word is spare if its product with the bound ends in less than 2^64 modulo the bound."""
    for result, spare in itertools.product({0, 1, bound // 2, bound - 1}, range(3)):
        word = -(-(result << 64) // bound) + spare
        offered = iter([signed(word), -1])
        monkeypatch.setattr(randomness, "next_word", lambda _, offered=offered: next(offered))
        is_rejected = word * bound % 2**64 < 2**64 % bound
        assert below([], bound) == (bound - 1 if is_rejected else word % 2**64 * bound >> 64)


@pytest.mark.parametrize(("base", "count"), [(2, 56), (6, 21), (416, 6)])
def test_digits_are_those_of_one_unbiased_number(base, count):
    whole, in_digits = [0] * 6, [0] * 6
    for random in whole, in_digits:
        start_block(random, 1, 2, 3)
    for _ in range(500):
        digits = [digit(in_digits, base, count, base**count) for _ in range(count)]
        assert sum(x * base**place for place, x in enumerate(reversed(digits))) == below(whole, base**count)


def thirds(words):
    start_block(words, 1, 0, 0)
    for i in range(30_000):
        words[6 + i] = below(words, 3 << 61) % 3


def test_a_large_bound_has_no_bias():
    """Without rejection, one remainder in three would come up a quarter of the time."""
    words = np.zeros(30_006, np.int64)
    CompiledFunction(thirds, 1).run(words.ctypes.data)
    assert all(abs(count - 10_000) < 400 for count in Counter(words[6:].tolist()).values())
