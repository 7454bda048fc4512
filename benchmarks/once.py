"""Time one task once: `python once.py TASK SIDE`, or `TASK SIZE` if it has no peer. It prints JSON.

Each run has a process of its own, so that nothing is cached on either side. Imports are not timed.
"""

import hashlib
import importlib
import json
import resource
import sys
import time

import large_slots
from tasks import LONG_PLAY, SLOT_IMPORTS, TASKS, Task, no_answer, prize_chances


def ours(task):
    import oddsmith.api  # The package alone imports nothing until it is used.

    if task.forecast:
        importlib.import_module("oddsmith.questions.forecast.method")
    for module in task.imports:
        importlib.import_module(module)

    def run():
        game = oddsmith.load(task.game, **task.params)
        result = oddsmith.forecast(game, **task.forecast) if task.forecast else oddsmith.analyze(game)
        result.to_dict()
        return lambda: task.answer(result)

    return run


def prepared(name, side):
    if name in large_slots.MACHINES:
        title, game = large_slots.MACHINES[name]
        return ours(Task(title, game(), prize_chances, imports=SLOT_IMPORTS))
    if name in LONG_PLAY:
        title, game, wager = LONG_PLAY[name]
        return ours(Task(title, game, no_answer, forecast={"wager": wager, "rounds": side}))
    return ours(TASKS[name]) if side == "oddsmith" else getattr(importlib.import_module(f"peer_{side}"), name)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main(name, side):
    run = prepared(name, side)
    start = time.perf_counter()
    answer = run()
    seconds = time.perf_counter() - start
    peak = peak_megabytes()
    exact = sorted((key, hex(value.numerator), hex(value.denominator)) for key, value in answer().items())
    digest = hashlib.sha256(json.dumps(exact).encode()).hexdigest()
    print(json.dumps({"seconds": seconds, "megabytes": peak, "answer": digest}))


if __name__ == "__main__":
    main(*sys.argv[1:])
