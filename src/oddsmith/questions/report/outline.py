"""The sections of a PAR sheet, in order."""

from oddsmith.presentation.answers import with_ranges
from oddsmith.questions.report.contents import Outline, Section
from oddsmith.questions.report.results import ReportFigures
from oddsmith.questions.report.sections import (
    charts,
    measures,
    method,
    reels,
    rules,
    simulation,
    summary,
    wagers,
)
from oddsmith.questions.report.sections.returns import returns_of

_SHORT_HASH = 16


def outline(report: ReportFigures) -> Outline:
    report = with_ranges(report)
    of_reels, reel_pays = reels.sections(report)
    returns = returns_of(report, reel_pays)
    sections = [
        Section("Summary", [*summary.blocks(report, returns, reel_pays)]),
        Section("Rules", [*rules.blocks(report)]),
        *wagers.sections(report, returns),
        *of_reels,
        Section("Measures", [*measures.blocks(report)], reel_pays),
        Section("Charts", [*charts.of_one_round(report)]),
        Section("Cross-check" if report.analysis else "Simulation", [*simulation.blocks(report)]),
        Section("Method", [*method.blocks(report)], ()),
    ]
    imprint = f"Oddsmith {report.version} · SHA-256 {report.sha256[:_SHORT_HASH]}… · seed {report.seed}"
    return Outline(report.name, imprint, [section for section in sections if section.blocks])
