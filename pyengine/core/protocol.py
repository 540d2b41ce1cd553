"""What an estimating method supplies. Intervals, evidence and saving come from shared code."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol, TypeVar

import numpy as np

from pyengine.core.explanations import Block, Decomposer, FitContext, NewProjects
from pyengine.core.options import Option
from pyengine.core.rows import Driver, Floats, Integers, Rows
from pyengine.core.target_transform import scale_for
from pyengine.core.working_scale import WorkingScale
from pyengine.errors import InputError

# The share of a slope that is in doubt beyond the history: if a method follows it, and if not.
FOLLOWED_SLOPE_ERROR, FLAT_SLOPE_ERROR = 0.4, 0.8
# A near-perfect fit makes leverage huge for anything new. Novelty widens such a project instead.
MOST_LEVERAGE = 4.0


@dataclass(frozen=True)
class Forecast:
    """A method's uncalibrated answer for some projects, on the working scale.

    `spread` says only how uncertain projects are beside one another; calibration gives it its size.
    It has one column, or one for each of distribution.LEVELS if the method knows the shape too.
    """

    centre: Floats
    spread: Floats


def plain_forecast(centre: Floats) -> Forecast:
    """Return a forecast with the same spread for every project. A NaN centre is a refusal."""
    return Forecast(centre, np.ones((len(centre), 1)))


class Fitted(Protocol):
    """A fitted method: a frozen dataclass of plain data, which numpy alone evaluates.

    It may also define:
    - `is_consistent()`, which validates a loaded copy.
    - `refusal(project, drivers)`, which says why a project has no estimate.
    - `drivers_used()`, the indices of the drivers that can move a forecast. The default is all.
    - `error_loadings(values)`, projects x factors: the errors in its slopes, which projects
      share, in residual standard deviations.
    """

    def forecast(self, values: Floats) -> Forecast: ...


@dataclass(frozen=True)
class Fit:
    """What a method's `fit` returns."""

    fitted: Fitted
    # Out-of-sample forecasts of the rows, such as out-of-bag ones. If None, calibration refits.
    held_out: Forecast | None = None
    slope_error: float | None = None  # where that depends on the fit, and not on the method alone
    gives_mean: bool = False  # if not, the centre is the median


FittedType = TypeVar("FittedType", bound=Fitted)
Fitter = Callable[[Rows, WorkingScale], Fit]


@dataclass(frozen=True)
class Method:
    """Everything that the rest of Costgrove knows about one estimating method."""

    name: str
    summary: str  # one sentence, for dropdowns and reports
    # Called as fit(rows, scale, **options), with every option. It raises InputError to refuse.
    fit: Callable[..., Fit]
    fitted_type: type  # the class of Fit.fitted
    options: tuple[Option, ...] = ()
    _: KW_ONLY
    holds_past_projects: bool  # whether a past project can be recovered from the fitted form
    reveals: str  # what a reader of the fitted form learns about the history
    # Whether estimates keep rising beyond the history. If not, intervals widen faster there.
    extrapolates: bool = False
    resists_outliers: bool = False
    estimates_effort: bool = False  # its target is usually person-months, and not money
    is_quick: bool = False  # enough to enter a contest on any number of rows
    # Zeros and outlying rows are usually kept from a method, and added to its intervals. An
    # equation that a reviewer must reproduce gets every row, and its value is the estimate.
    fits_every_row: bool = False
    # How it explains itself. Each is optional.
    equation: Callable[[FitContext], str] | None = None
    findings: Callable[[Any, Sequence[Driver]], list[str]] | None = None  # on what its fit chose
    workings: Callable[[FitContext, NewProjects, float], list[Block]] | None = None
    diagnostics: Callable[[FitContext], list[Block]] | None = None  # shown in the report only
    analogies: Callable[[FitContext], Decomposer] | None = None

    @property
    def slope_error(self) -> float:
        """The share of a driver's slope that is in doubt beyond the history."""
        return FOLLOWED_SLOPE_ERROR if self.extrapolates else FLAT_SLOPE_ERROR

    def scale(self, rows: Rows) -> WorkingScale:
        """Return the working scale on which this method fits these rows."""
        return scale_for(rows, self.resists_outliers)


def refusal_reason(fitted: Fitted, project: Floats, drivers: Sequence[Driver]) -> str:
    """Return why a fitted method gave a project no estimate, or "" if it does not say."""
    explain = getattr(fitted, "refusal", None)
    return explain(project, drivers) if explain else ""


def limit_rows(most: int, rows: Rows, what: str) -> None:
    """Raise InputError if there are more than `most` rows. `what` starts the message."""
    if len(rows) > most:
        raise InputError(
            f"{what} takes at most {most:,} past projects, and the history has {len(rows):,}. "
            "Use the forest or a CER."
        )


def drivers_used(fitted: Fitted, count: int) -> Integers:
    """Return which of `count` drivers can move a fitted method's forecast."""
    declared = getattr(fitted, "drivers_used", None)
    return np.asarray(declared(), dtype=int) if declared else np.arange(count)


def error_loadings(fitted: Fitted, values: Floats) -> Floats | None:
    """Return the errors that a fitted method's forecasts share, or None if it does not say."""
    declared = getattr(fitted, "error_loadings", None)
    return declared(values) if declared else None
