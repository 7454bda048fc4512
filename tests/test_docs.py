"""The examples in the README and the docs give what they show."""

import dataclasses
import doctest
import re
import shlex
from pathlib import Path

import pytest

import oddsmith

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


EXAMPLES = [
    pytest.param(page, *example.split("\n", 1), id=example.split("\n")[0])
    for page in PAGES
    for block in blocks(page, "console")
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
]


@pytest.mark.parametrize(("page", "command", "shown"), EXAMPLES)
def test_command(run, page, command, shown):
    arguments = shlex.split(command.removeprefix("python3 start.py").removeprefix("oddsmith"))
    Path("log.csv").write_text("".join(blocks(page, "csv")), encoding="utf-8")
    result = run(*arguments, game="".join(blocks(page, "toml")))
    assert (result.status, result.err) == (0, "")
    assert doctest.OutputChecker().check_output(shown, result.out, doctest.ELLIPSIS), result.out


def test_python():
    results = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False, encoding="utf-8")
    assert (results.failed, results.attempted > 0) == (0, True)


def test_the_limits_are_as_stated():
    stated = re.findall(
        r"^\| `(\w+)` \| ([\d,]+) \|", (ROOT / "docs/limits.md").read_text("utf-8"), re.MULTILINE
    )
    assert {name: int(size.replace(",", "")) for name, size in stated} == dataclasses.asdict(
        oddsmith.Limits()
    )


RECORDS = {
    "commands": "WagerResult PayResult PartResult MeasureResult Row",
    "slots": "SlotResult Band ReelsResult SymbolResult WinResult",
    "many-rounds": "Forecast PlayerResult GrowthResult ThresholdsResult NormalResult HouseResult "
    "Comparison ComparedWager",
    "simulation": "Simulation",
    "solve": "Solution NearbyValue",
    "calibrate": "Calibration CalibratedWager SigmaRow",
    "design": "Design Change",
    "report": "Report ReportedWager ConfidenceRow RuinRow CrossCheck Requirement",
    "audit": "Audit AuditedPrize ImpossiblePayout FinerVerdict",
}


@pytest.mark.parametrize(
    ("page", "record"), [(page, x) for page, names in RECORDS.items() for x in names.split()]
)
def test_every_figure_is_documented(page, record):
    text = (ROOT / f"docs/{page}.md").read_text("utf-8")
    names = [field.name for field in dataclasses.fields(getattr(oddsmith, record))]
    assert [name for name in names if f"`{name}" not in text and not name.startswith("_")] == []
