"""Oddsmith: exact, explained answers about games of chance.

Only the names exported here are public.
"""

from oddsmith.analysis.audits.results import Audit, AuditedPrize, FinerVerdict, ImpossiblePayout
from oddsmith.analysis.comparisons.results import ComparedWager, Comparison
from oddsmith.analysis.forecasts.results import (
    Forecast,
    GrowthResult,
    HouseResult,
    NormalResult,
    PlayerResult,
    ThresholdsResult,
)
from oddsmith.analysis.one_round import Analysis
from oddsmith.analysis.results import MeasureResult, PartResult, PayResult, WagerResult
from oddsmith.analysis.rows import ObservedRow, Row
from oddsmith.analysis.simulations.results import (
    ObservedMeasure,
    ObservedPart,
    ObservedPay,
    ObservedWager,
    Simulation,
)
from oddsmith.analysis.slots.bands import Band
from oddsmith.analysis.slots.results import ReelsResult, SlotResult, SymbolResult, WinResult
from oddsmith.analysis.sweeps.results import Sweep, SweepRow
from oddsmith.api import (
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
from oddsmith.charts.chart import Chart
from oddsmith.errors import GameError, LimitError, OddsmithError, UsageError
from oddsmith.limits import Limits
from oddsmith.model.game import Game
from oddsmith.pricing.calibrating.results import CalibratedWager, Calibration, SigmaRow
from oddsmith.pricing.designing.results import Change, Design
from oddsmith.pricing.solving.results import NearbyValue, Solution
from oddsmith.probability.figures import Approximate
from oddsmith.reports.results import ConfidenceRow, CrossCheck, Report, ReportedWager, Requirement, RuinRow

__version__ = "0.1.0"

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
