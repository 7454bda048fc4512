"""The sections of a PAR sheet, in order."""

from oddsmith.reports.contents import Outline, Section
from oddsmith.reports.results import Report
from oddsmith.reports.sections import charts, measures, method, reels, rules, simulation, summary, wagers
from oddsmith.reports.sections.returns import returns_of

_SHORT_HASH = 16


def outline(report: Report) -> Outline:
    returns = returns_of(report)
    sections = [
        Section("Summary", [*summary.blocks(report, returns)]),
        Section("Rules", [*rules.blocks(report)]),
        *wagers.sections(report, returns),
        *reels.sections(report),
        Section("Measures", [*measures.blocks(report)]),
        Section("Charts", [*charts.of_one_round(report)]),
        Section("Cross-check" if report.analysis else "Simulation", [*simulation.blocks(report)]),
        Section("Method", [*method.blocks(report)]),
    ]
    imprint = f"Oddsmith {report.version} · SHA-256 {report.sha256[:_SHORT_HASH]}… · seed {report.seed}"
    return Outline(report.name, imprint, [section for section in sections if section.blocks])
