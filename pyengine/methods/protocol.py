"""What an estimating method supplies. Intervals, evidence and saving come from shared code."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pyengine.errors import InputError
from pyengine.methods.straight_or_bent import scale_for
from pyengine.options import Option
from pyengine.rows import Floats, Rows
from pyengine.scale import WorkingScale


@dataclass(frozen=True)
class Forecast:
    """A method's uncalibrated answer for some projects, on the working scale.

    `spread` says only how uncertain projects are beside one another; calibration gives it its size.
    It has one column, or one for each of distribution.LEVELS if the method knows the shape too.
    """

    centre: Floats
    spread: Floats


def plain_forecast(centre: Floats) -> Forecast:
    """For a method that is no surer of one project than of another. NaN refuses a project."""
    return Forecast(centre, np.ones((len(centre), 1)))


class Frozen(Protocol):
    """A fitted method, as a frozen dataclass of plain data that numpy alone evaluates."""

    def forecast(self, values: Floats) -> Forecast: ...


@dataclass(frozen=True)
class Fit:
    frozen: Frozen
    # A method with a cheap route to honest forecasts of its own rows spares itself the refits.
    held_out: Forecast | None = None
    extrapolates: bool | None = None  # where that depends on the fit, and not on the method alone
    gives_mean: bool = False  # if not, the centre is the median


@dataclass(frozen=True)
class Method:
    """`fit(rows, scale, **options)` gets every option, checked, and raises InputError to refuse."""

    name: str
    summary: str
    fit: Callable[..., Fit]
    frozen_type: type
    options: tuple[Option, ...] = ()
    # Whether estimates keep rising beyond the history. If not, intervals widen faster there.
    extrapolates: bool = False
    resists_outliers: bool = False

    def scale(self, rows: Rows) -> WorkingScale:
        return scale_for(rows, self.resists_outliers)


def refuse_over(most: int, rows: Rows, what: str) -> None:
    if len(rows) > most:
        raise InputError(
            f"{what} takes at most {most:,} past projects, and the history has {len(rows):,}. "
            "Use the forest or a CER."
        )
