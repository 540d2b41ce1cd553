"""What has been spent and done so far, and how that changes an element's cost."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats
from pyengine.risk.sampling import ranks
from pyengine.table import InputRow

ACTUAL, COMPLETE = "Actual to date", "Percent complete"


@dataclass(frozen=True)
class Actuals:
    """The money that a leaf has spent and, if it is known, the share of its work that is done."""

    spent: float  # as it was paid
    complete: float | None
    deflated: float  # `spent` in base-year money, to compare with the estimate

    def at_completion(self, cost: Floats, is_sample: bool) -> Floats:
        """Return the estimate at completion, given the estimate of the whole element."""
        if self.complete is None:
            return self.spent + (given_at_least(cost, self.deflated, is_sample) - self.deflated)
        return self.spent + (1 - self.complete) * np.maximum(cost, 0)


def given_at_least(values: Floats, least: float, is_sample: bool) -> Floats:
    """Return a sample's distribution given that it reaches `least`, keeping the trials' order.

    Values that are not a sample, such as the point estimate, are only raised to it.
    """
    above = np.sort(values[values >= least])
    if not is_sample or len(above) in (0, len(values)):
        return np.maximum(values, least)
    return above[((ranks(values) + 0.5) * len(above) / len(values)).astype(np.intp)]


def percent_complete(entry: InputRow) -> float | None:
    """Return the row's Percent complete from 0 to 1, or None if it is blank."""
    return None if entry.cell(COMPLETE) is None else entry.share(COMPLETE)


def read_actuals(entry: InputRow) -> Actuals | None:
    """Return a leaf's actuals, or None if it has not begun."""
    complete = percent_complete(entry)
    if entry.cell(ACTUAL) is None:
        if complete:
            raise entry.error(
                ACTUAL, f"is blank, but the element is {complete:.0%} complete. Enter what it cost."
            )
        return None
    if (spent := entry.number(ACTUAL)) < 0:
        raise entry.error(ACTUAL, "is negative. Enter the money spent so far.")
    return Actuals(spent, complete, spent) if spent or complete else None
