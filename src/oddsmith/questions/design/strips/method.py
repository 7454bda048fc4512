"""From a request for new strips to strips that the exact engine has counted."""

from __future__ import annotations

import math
import random
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from oddsmith.advice import Option, Text
from oddsmith.errors import OddsmithError, UsageError, keeping, listed, suggest
from oddsmith.files import Destination
from oddsmith.language import strip_edits
from oddsmith.language.strip_edits import NewStrips, restripped, sharing
from oddsmith.limits import meter
from oddsmith.model.game import Game, program_of
from oddsmith.model.reels import Reels, Symbol
from oddsmith.model.values import Table, brief, spelling
from oddsmith.presentation.records import Computed
from oddsmith.questions.analyze.slots.method import reels_behind
from oddsmith.questions.design.aims import Gauge
from oddsmith.questions.design.answer import Design
from oddsmith.questions.design.results import Change, StripChange
from oddsmith.questions.design.strips.rules import Strip, StripRules
from oddsmith.questions.design.strips.search import FreeReel, Strips, StripSearch
from oddsmith.questions.design.strips.sketches import Sketcher
from oddsmith.questions.design.targets import Targets
from oddsmith.questions.knowledge import FOUND_AGAIN, choices_of, long_run_of
from oddsmith.questions.pricing.params import settable
from oddsmith.questions.pricing.repricer import Repricer


def _free_sets(game: Game, names: Sequence[str]) -> dict[str, Reels]:
    """The sets of reels whose strips are among these free names, as `base.reels`."""
    reels = program_of(game).reels
    found = {name: own for name, own in reels.items() if f"{name}.reels" in names}
    if others := [name for name in names if name not in (f"{own}.reels" for own in found)]:
        raise UsageError(
            f"{listed(others)} cannot be free together with strips",
            "Free whole sets of strips, such as base.reels. Design the pays in another run.",
        )
    return found


def design_strips(
    game: Game,
    wager: str,
    free: Sequence[str],
    targets: Targets,
    out: Destination | None,
    warnings: Sequence[str],
) -> Design:
    """Strips near the present ones that meet `targets`, or else the nearest to that which are found.

    The game with them is saved to `out`, if given. Strips that miss never replace a file.
    """
    if targets.required or targets.step:
        option = Option("require" if targets.required else "step")
        raise UsageError(Text(option, " is for pays, and only strips are free"), "Leave it out.")
    sets, targets = _free_sets(game, free), targets.for_a_slot()
    gauge, rng = Gauge(game, wager, targets.all_aims), random.Random(targets.seed)
    reels = list(_free_reels(game, sets, targets))
    start = tuple(_conformed(reel, rng) for reel in reels)
    old_wager = Repricer(game, wager).figures(game)
    with meter().anew():  # Each count has the whole limit on steps, as in a sweep.
        old = gauge.read(game)

    def changed(strips: Strips) -> NewStrips:
        rest = iter(strips)
        every = {name: tuple(islice(rest, len(own.strips))) for name, own in sets.items()}
        return every if any(every[name] != own.strips for name, own in sets.items()) else {}

    def count(strips: Strips) -> Sequence[Computed] | None:
        """Other strips may have a feature that never ends, or be too large to count."""
        with suppress(OddsmithError), meter().anew():
            return gauge.read(restripped(game, new)) if (new := changed(strips)) else old
        return None

    search = StripSearch(reels, gauge.aims, count, rng)
    best = search.nearest(start, time.monotonic() + (targets.time_limit or math.inf))
    new = changed(start if best is None else best.strips)
    with meter().anew():
        made = restripped(game, new) if new else game
        figures = gauge.read(made) if best is None else best.figures  # With none, this raises the cause.
        new_wager = Repricer(made, wager).figures(made) if new else old_wager
    strips = tuple(_strip_changes(sets, made))
    changes = tuple(change for strip in strips for change in _count_changes(strip))
    aims = gauge.results(old, figures)
    missed = [f"these strips miss the aim for {aim.figure}" for aim in aims if not aim.is_met]
    design = Design(
        name=game.name,
        currency=game.currency,
        wager_name=wager,
        params=Table(settable(made)),
        changes=changes,
        strips=strips,
        aims=aims,
        distance=sum((abs(change.new - change.old) / change.old for change in changes), Fraction(0)),
        is_met=not missed,
        is_nearest=not (missed or new),
        wager=new_wager,
        old_wager=old_wager,
        choices=choices_of(made, FOUND_AGAIN),
        long_run=long_run_of(made),
        warnings=(*warnings, *_side_effects(game, wager, sets), *missed),
        _game=made,
        _targets=targets,
        _caveat=f"of {search.counts:,} that were counted",
    )
    if out is None:
        return design
    if missed and out.path.exists():
        kept = f"{out.path} was not replaced, as the strips miss the aims"
        return replace(design, warnings=(*design.warnings, kept))
    with keeping(design):
        return replace(design, _out=out.path, _strip_files=tuple(strip_edits.save(game, new, out)))


def _free_reels(game: Game, sets: Mapping[str, Reels], targets: Targets) -> Iterator[FreeReel]:
    symbols = {x: None for reels in sets.values() for strip in reels.strips for x in strip}
    for symbol in (x for x in (*targets.apart, *targets.stack) if x not in symbols):
        names = list(map(spelling, symbols))
        hint = suggest(spelling(symbol), names, f"They have {listed(names, most=20)}.")
        raise UsageError(f"the free strips have no {brief(symbol)}", hint)
    for name, reels in sets.items():
        meter().check("free", len(symbols), "these strips have {} different symbols")
        sketcher = Sketcher(reels)
        is_weighted = any(program_of(game).reels[x].weights for x in sharing(game, name))
        for reel in range(len(reels.strips)):
            rules = StripRules.of(reels, reel, targets.apart, targets.stack, is_weighted=is_weighted)
            yield FreeReel(sketcher, reel, rules)


def _conformed(reel: FreeReel, rng: random.Random) -> Strip:
    if (strip := reel.conformed(rng)) is None:
        rules = reel.rules
        kept = [f"{brief(x)} in stacks of {n:,}" for x, n in rules.stack.items()]
        kept += [f"{brief(x)} {n:,} apart" for x, n in rules.apart.items()]
        raise UsageError(
            f"no strip was found for reel {reel.position + 1} that has {listed(kept)}",
            f"It has {len(rules.draft):,} stops, and keeps each of its {len(rules.symbols)} symbols. "
            "Ask for less, or lengthen it.",
        )
    return strip


def _strip_changes(sets: Mapping[str, Reels], made: Game) -> Iterator[StripChange]:
    for name, reels in sets.items():
        for reel, (old, new) in enumerate(
            zip(reels.strips, program_of(made).reels[name].strips, strict=True), 1
        ):
            yield StripChange(
                reels=name, reel=reel, old=tuple(map(spelling, old)), new=tuple(map(spelling, new))
            )


def _count_changes(strip: StripChange) -> Iterator[Change]:
    new: Counter[Symbol] = Counter(strip.new)
    for symbol, old in Counter(strip.old).items():
        param = f"{strip.reels}.reels.{strip.reel}.{symbol}"
        yield Change(param=param, old=Fraction(old), new=Fraction(new[symbol]))


def _side_effects(game: Game, wager: str, sets: Mapping[str, Reels]) -> Iterator[str]:
    """Warnings of strips that the wager never spins, and of other wagers that spin them."""
    program = program_of(game)
    spun = {name: reels_behind(own.net, program.script) for name, own in program.wagers.items()}
    for name in sets:
        if spun[wager].isdisjoint(sharing(game, name)):
            yield f'{name}.reels does not affect the return of "{wager}"'
    changed = {follower for name in sets for follower in sharing(game, name)}
    if others := [name for name in spun if name != wager and spun[name] & changed]:
        yield f"the new strips also change what is paid on {listed(others, most=6)}"
