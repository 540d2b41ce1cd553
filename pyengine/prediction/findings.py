"""What a fit chose from the history, in plain words."""

from collections.abc import Iterator

import numpy as np

from pyengine.calibration import PLACEHOLDER, CalibratedEstimator, Glm
from pyengine.core import Flags, Integers, Rows, column_names
from pyengine.table import History, Schema, join_names


def recoding_findings(schema: Schema) -> Iterator[str]:
    """Yield a sentence for each blank that means none, and each span between two columns."""
    for encoder in schema.encoders:
        if encoder.blank == "none" and encoder.is_needed:
            yield (
                f"A blank in {encoder.name} means none. If it means unknown, say so under Blank "
                "means in the Columns table."
            )
    for driver in schema.drivers:
        if driver.derived:
            yield f"The span {driver.column} is a driver too."


def error_findings(estimator: CalibratedEstimator, schema: Schema) -> Iterator[str]:
    """Yield a sentence for each way in which the errors are not one bell curve."""

    def following(glm: Glm) -> str:
        return join_names(column_names([schema.drivers[i] for i in glm.terms.driver[glm.chosen]]))

    target = schema.target
    if zero := estimator.zero_chance:
        chance = (
            f"follows {following(zero)}"
            if len(zero.chosen)
            else f"is {zero.at(np.zeros((1, 0)))[0]:.0%}"
        )
        yield f"{target} is often zero. The chance of that {chance}, and estimates allow for it."
    if estimator.size:
        yield (
            f"{target} can be of either sign, and its size follows {following(estimator.size)}. "
            "The method estimates it as a multiple of that size."
        )
    for component, side in ((estimator.tails.low, "below"), (estimator.tails.high, "above")):
        if component:
            yield (
                f"{component.share:.1%} of past projects lie far {side} the rest, and no driver "
                "says which. Every project is given that chance."
            )


def history_findings(history: History, as_read: Rows, kind: Integers) -> Iterator[str]:
    """Yield a sentence for each kind of past value that the fit did not take as it stood."""

    def cells(rows: Flags, column: str) -> str:
        at = history.table.index(column)
        return join_names(
            [history.table.address(row, at) for row in np.sort(history.positions[rows])], 5
        )

    for index, driver in enumerate(as_read.drivers):
        if (
            dropped := np.isfinite(as_read.values[:, index])
            & np.isnan(history.rows.values[:, index])
        ).any():
            yield (
                f"{driver.column} is a size, so it is taken as unknown where it is negative: "
                f"{cells(dropped, driver.column)}."
            )
    if (placeholders := kind == PLACEHOLDER).any():
        yield (
            "These repeat one tiny amount, so they are taken for placeholders, and do not widen "
            f"the intervals: {cells(placeholders, history.schema.target)}. Correct or exclude them."
        )
