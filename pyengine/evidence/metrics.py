"""How close estimates came to actuals."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from pyengine.core import Floats
from pyengine.table import Cell

# Dean's words for the angle between actuals and estimates, by its upper limit in degrees.
ANGLE_BANDS = ((5, "excellent"), (10, "pretty good"), (15, "marginal"), (180, "poor"))


@dataclass(frozen=True)
class Statistics:
    """Error measures. NaN marks one that is undefined. Relative errors skip a divisor of zero."""

    count: int
    r2: float
    mse: float
    rmse: float
    mae: float
    mmre: float  # mean of |actual - estimate| / |actual|, also called MAPE
    mdmre: float
    mmer: float  # mean of |actual - estimate| / |estimate|
    pred20: float
    pred25: float
    spe: float  # root mean square of (actual - estimate) / estimate
    bias: float  # mean of (estimate - actual) / |estimate|: above zero, estimates run high
    angle: float  # in degrees

    @property
    def angle_band(self) -> str:
        return next((word for limit, word in ANGLE_BANDS if self.angle <= limit), "")


def mean(figures: np.ndarray) -> float:
    """Return the mean, or NaN if there are no figures."""
    return float(figures.mean()) if len(figures) else np.nan


def median(figures: Floats) -> float:
    """Return the median, or NaN if there are no figures."""
    return float(np.median(figures)) if len(figures) else np.nan


def relative(error: Floats, divisor: Floats) -> Floats:
    """Return each error over the size of its divisor, leaving out divisors of zero."""
    return error[divisor != 0] / np.abs(divisor[divisor != 0])


def statistics(actual: Floats, estimate: Floats) -> Statistics:
    """Return the error measures of any estimates against their actuals, both given as arrays."""
    error = estimate - actual
    of_actual, of_estimate = np.abs(relative(error, actual)), relative(error, estimate)
    mse = mean(error**2)
    lengths = np.linalg.norm(actual) * np.linalg.norm(estimate)
    cosine = np.clip(actual @ estimate / lengths, -1, 1) if lengths else np.nan
    # Rounded so that an error of exactly 20% is within 20%.
    rounded = np.round(of_actual, 12)
    return Statistics(
        count=len(actual),
        r2=1 - mse / float(actual.var()) if len(actual) and np.ptp(actual) else np.nan,
        mse=mse,
        rmse=mse**0.5,
        mae=mean(np.abs(error)),
        mmre=mean(of_actual),
        mdmre=median(of_actual),
        mmer=mean(np.abs(of_estimate)),
        pred20=mean(rounded <= 0.2),
        pred25=mean(rounded <= 0.25),
        spe=mean(of_estimate**2) ** 0.5,
        bias=mean(of_estimate),
        angle=float(np.degrees(np.arccos(cosine))),
    )


class Measure(NamedTuple):
    """How a report names and explains one field of Statistics."""

    name: str
    field: str
    unit: Literal["count", "ratio", "amount", "square", "share", "degrees", "word"]
    meaning: str


_RELATIVE = "Each error is a share of the actual; actuals of 0 are left out."
_OF_ESTIMATE = "as a share of the estimate. A project with none, or 0, is left out."
MEASURES = (
    Measure("Projects", "count", "count", "How many were scored."),
    Measure(
        "R²", "r2", "ratio", "1 is perfect, 0 no better than the mean. Held out: predicted R²."
    ),
    Measure("MdMRE", "mdmre", "share", f"The median error. {_RELATIVE}"),
    Measure("MMRE (MAPE)", "mmre", "share", "The mean of those errors."),
    Measure("Pred(20)", "pred20", "share", "Estimates within 20% of the actual."),
    Measure("Pred(25)", "pred25", "share", "Estimates within 25% of the actual."),
    Measure("MMER", "mmer", "share", f"The mean error, {_OF_ESTIMATE}"),
    Measure("SPE", "spe", "share", f"The root mean square error, {_OF_ESTIMATE}"),
    Measure("Bias", "bias", "share", "The mean signed share. Above 0, estimates run high."),
    Measure("MAE", "mae", "amount", "The mean error, in the target's own unit."),
    Measure("RMSE", "rmse", "amount", "The root mean square error, which large misses sway."),
    Measure("MSE", "mse", "square", "The mean squared error."),
    Measure(
        "Angle", "angle", "degrees", "Dean's, in degrees. It ignores scale: read it with Bias."
    ),
    Measure(
        "Angle band", "angle_band", "word", "Excellent to 5, pretty good to 10, marginal to 15."
    ),
)


def statistics_cells(columns: Mapping[str, Statistics]) -> list[list[Cell]]:
    """Return a table with a row for each measure and a column for each set of statistics."""

    def shown(figure: float | str) -> Cell:
        return "n/a" if figure == "" or (isinstance(figure, float) and np.isnan(figure)) else figure

    header: list[Cell] = ["Measure", *columns, "Meaning"]
    return [header] + [
        [m.name, *(shown(getattr(figures, m.field)) for figures in columns.values()), m.meaning]
        for m in MEASURES
    ]
