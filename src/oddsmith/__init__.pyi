"""The public names. `lazy_loader` reads this file, and imports each when it is first used."""

from .analysis.audits.results import Audit, AuditedPrize, FinerVerdict, ImpossiblePayout
from .analysis.comparisons.results import ComparedWager, Comparison
from .analysis.forecasts.results import (
    Forecast,
    GrowthResult,
    HouseResult,
    NormalResult,
    PlayerResult,
    ThresholdsResult,
)
from .analysis.one_round import Analysis
from .analysis.results import MeasureResult, PartResult, PayResult, WagerResult
from .analysis.rows import ObservedRow, Row
from .analysis.simulations.results import (
    ObservedMeasure,
    ObservedPart,
    ObservedPay,
    ObservedWager,
    Simulation,
)
from .analysis.slots.bands import Band
from .analysis.slots.results import ReelsResult, SlotResult, SymbolResult, WinResult
from .analysis.sweeps.results import Sweep, SweepRow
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
from .charts.chart import Chart
from .errors import GameError, LimitError, OddsmithError, UsageError
from .limits import Limits
from .model.game import Game
from .pricing.calibrating.results import CalibratedWager, Calibration, SigmaRow
from .pricing.designing.results import Change, Design
from .pricing.solving.results import NearbyValue, Solution
from .probability.figures import Approximate
from .reports.results import ConfidenceRow, CrossCheck, Report, ReportedWager, Requirement, RuinRow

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
