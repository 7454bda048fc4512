"""The section Cross-check: what the simulation found, beside the exact figures if there are any."""

from collections.abc import Iterator, Mapping

from oddsmith.errors import listed
from oddsmith.presentation.cells import FigureCell, NumberFormat
from oddsmith.presentation.document import Column, Grid, Heading, Note, SheetBlock, Verdict
from oddsmith.presentation.numbers import MOST_ROWS, counted
from oddsmith.probability.figures import Missing, times
from oddsmith.questions.analyze.results import PartResult, WagerResult
from oddsmith.questions.report.formats import COUNT, NUMBER, ONE_IN, ROUGH, SHARE, money
from oddsmith.questions.report.results import AGREES, DISAGREES, UNCHECKED, CrossCheck, ReportFigures
from oddsmith.questions.report.sections.charts import drawn
from oddsmith.questions.simulate.results import ObservedWager

_FEW_WAGERS = 3
_FIGURES = {"rtp": "RTP", "expected_value": "expected net", "mean": "mean"}
_P_VALUE = (
    "The p-value tests the total and the mix of results against the exact distribution, and allows for the "
    "number of rows. A row disagrees if it is under 0.001."
)
_P_OF_MEANS = (
    "The p-value tests the mean, and allows for the number of rows. A row disagrees if it is under 0.001."
)
_OF_A_SAMPLED = " Of a wager whose distribution is sampled, it tests only the mean."
_ESTIMATES = (
    "The standard error is the sample's own, so it is too small if a large, rare award never came up."
)


def verdict(report: ReportFigures) -> Verdict:
    """Whether the simulation agrees with the exact figures."""
    played = f"A simulation of {counted(report.rounds, 'round')}"
    wrong, unchecked = (
        [x.name for x in report.checks if x.verdict == kind] for kind in (DISAGREES, UNCHECKED)
    )
    if wrong:
        said = f"{played} DISAGREES with the exact figures of {listed(wrong, most=5)}."
        return Verdict(f"{said} Do not rely on this sheet until that is explained.", False)
    if report.verdict != AGREES:
        return Verdict(f"Cross-check: not checked. {played} had no exact figure to check.", None)
    rest = f" It could not check {listed(unchecked, most=5)}." if unchecked else ""
    return Verdict(f"{played} agrees with the exact figures.{rest}", True)


def blocks(report: ReportFigures) -> Iterator[SheetBlock]:
    observed = report.simulation.wagers
    known = {name: x for name in report.wagers if isinstance(x := report._one_round(name), WagerResult)}
    if report.analysis or report.wagers:
        yield verdict(report)
    if report.checks:
        yield table_of_checks(report)
        test = _P_OF_MEANS if tests_only_means(report) else _P_VALUE + _OF_A_SAMPLED * _has_sampled(report)
        yield Note(test if _has_tests(report) else _ESTIMATES, is_constant=True)
    for name, wager in observed.items() if len(observed) <= _FEW_WAGERS or not known else ():
        if name in report.wagers and name not in known:
            continue  # Its own section is made of these counts.
        yield Heading(f"What came up: {wager.label}")
        yield from _counts(wager, known.get(name), report)
        if wager.parts:
            yield _parts(wager, known[name].parts if name in known else {}, money(report.currency))
    if observed:
        yield drawn(report.simulation, "average")


def _has_tests(report: ReportFigures) -> bool:
    """Whether anything was counted for the simulation to be set beside."""
    return report.analysis is not None


def _has_sampled(report: ReportFigures) -> bool:
    return any(wager.one_round for wager in report.wagers.values())


def tests_only_means(report: ReportFigures) -> bool:
    """Whether no whole distribution was tested, as the game has state or every one was sampled."""
    are_sampled = [wager.one_round is not None for wager in report.wagers.values()]
    return bool(report.analysis and report.analysis.long_run) or (
        len(are_sampled) == len(report.checks) and all(are_sampled)
    )


def table_of_checks(report: ReportFigures) -> Grid:
    checks, labels = report.checks, {name: wager.label for name, wager in report.simulation.wagers.items()}
    styles: dict[str, NumberFormat] = {"rtp": SHARE, "expected_value": money(report.currency), "mean": NUMBER}
    judged = checks if _has_tests(report) else ()

    def figure(check: CrossCheck, name: str) -> FigureCell:
        return FigureCell.of(check, name, styles[check.figure])

    return Grid.of_figures(
        Column("Wager or measure", [x.name if x.figure == "mean" else labels[x.name] for x in checks]),
        Column("Figure", [_FIGURES[check.figure] for check in checks], is_constant=True),
        Column("Exact", [figure(check, "computed") for check in judged]),
        Column("Observed", [figure(check, "observed") for check in checks]),
        Column("Standard error", [figure(check, "standard_error") for check in checks]),
        Column("p-value", [FigureCell.of(check, "p_value", ROUGH) for check in judged]),
        Column("Verdict", [check.verdict for check in judged]),
    )


def _counts(wager: ObservedWager, known: WagerResult | None, report: ReportFigures) -> Iterator[SheetBlock]:
    """How often each result of a wager came up, beside how often it was expected to."""
    chances = {(pay._rule, pay.value): pay.probability for pay in (known.pays if known else ())}
    seen = {(pay._rule, pay.value): pay for pay in wager.pays}
    labels = {(pay._rule, pay.value): pay.label for pay in (known.pays if known else ()) if pay.probability}
    labels |= {line: pay.label for line, pay in seen.items() if pay.count}
    lines = list(labels)[:MOST_ROWS]
    expected = (times(chances.get(line) or 0, report.rounds) for line in lines if known)
    gain = money(report.currency, signed=True)
    yield Grid.of_figures(
        Column("Result", [labels[line] for line in lines]),
        Column("Mean net", [FigureCell.of(seen[line], "net", gain) for line in lines if not known]),
        Column("Expected", [FigureCell(None if isinstance(x, Missing) else x, ONE_IN) for x in expected]),
        Column("Observed", [FigureCell(seen[line].count if line in seen else 0, COUNT) for line in lines]),
    )
    if len(labels) > len(lines):
        yield Note(f"These are {len(lines):,} of {len(labels):,} rows. For all, use simulate --csv pays.")


def _parts(wager: ObservedWager, known: Mapping[str, PartResult], amount: NumberFormat) -> Grid:
    parts = wager.parts.values()
    return Grid.of_figures(
        Column("Part", list(wager.parts)),
        Column("Exact mean", [FigureCell.of(part, "mean", amount) for part in known.values()]),
        Column("Observed", [FigureCell.of(part, "mean", amount) for part in parts]),
        Column("Standard error", [FigureCell.of(part, "standard_error", amount) for part in parts]),
        Column("Observed RTP", [FigureCell.of(part, "rtp", SHARE) for part in parts if wager.stake]),
    )
