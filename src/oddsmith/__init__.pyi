"""The public names. `lazy_loader` reads this file, and imports each when it is first used."""

from .api import (
    analyze,
    audit,
    bet,
    calibrate,
    compare,
    design,
    dice,
    forecast,
    games,
    load,
    report,
    simulate,
    solve,
    sweep,
)
from .errors import GameError, LimitError, OddsmithError, UsageError
from .limits import Limits
from .model.game import Game
from .presentation.charts.chart import Chart
from .presentation.rows import ObservedRow, Row
from .probability.figures import Approximate
from .questions.analyze.method import Analysis
from .questions.analyze.results import MeasureResult, PartResult, PayResult, WagerResult
from .questions.analyze.slots.bands import Band
from .questions.analyze.slots.results import ReelsResult, SlotResult, SymbolResult, WinResult
from .questions.audit.results import Audit, AuditedPrize, FinerVerdict, ImpossiblePayout
from .questions.calibrate.results import CalibratedWager, Calibration, SigmaRow
from .questions.compare.results import ComparedWager, Comparison
from .questions.design.results import Change, Design
from .questions.forecast.results import (
    Forecast,
    GrowthResult,
    HouseResult,
    NormalResult,
    PlayerResult,
    ThresholdsResult,
)
from .questions.report.results import ConfidenceRow, CrossCheck, Report, ReportedWager, Requirement, RuinRow
from .questions.simulate.results import ObservedMeasure, ObservedPart, ObservedPay, ObservedWager, Simulation
from .questions.solve.results import NearbyValue, Solution
from .questions.sweep.results import Sweep, SweepRow

__version__: str

__all__ = [
    "Analysis",
    "Approximate",
    "Audit",
    "AuditedPrize",
    "Band",
    "CalibratedWager",
    "Calibration",
    "Change",
    "Chart",
    "ComparedWager",
    "Comparison",
    "ConfidenceRow",
    "CrossCheck",
    "Design",
    "FinerVerdict",
    "Forecast",
    "Game",
    "GameError",
    "GrowthResult",
    "HouseResult",
    "ImpossiblePayout",
    "LimitError",
    "Limits",
    "MeasureResult",
    "NearbyValue",
    "NormalResult",
    "ObservedMeasure",
    "ObservedPart",
    "ObservedPay",
    "ObservedRow",
    "ObservedWager",
    "OddsmithError",
    "PartResult",
    "PayResult",
    "PlayerResult",
    "ReelsResult",
    "Report",
    "ReportedWager",
    "Requirement",
    "Row",
    "RuinRow",
    "SigmaRow",
    "Simulation",
    "SlotResult",
    "Solution",
    "Sweep",
    "SweepRow",
    "SymbolResult",
    "ThresholdsResult",
    "UsageError",
    "WagerResult",
    "WinResult",
    "analyze",
    "audit",
    "bet",
    "calibrate",
    "compare",
    "design",
    "dice",
    "forecast",
    "games",
    "load",
    "report",
    "simulate",
    "solve",
    "sweep",
]
