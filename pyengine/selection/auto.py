"""`auto`: the forest, unless another method is significantly better on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass, make_dataclass, replace

import numpy as np

from pyengine.core import (
    Driver,
    Fit,
    Fitted,
    Floats,
    Forecast,
    Method,
    Rows,
    WorkingScale,
    error_loadings,
    folds,
    refusal_reason,
)
from pyengine.methods import CONTENDERS
from pyengine.selection.contenders import Contender, enter_all, winner


def _field(method: str) -> str:
    return method.replace(" ", "_")


@dataclass(frozen=True)
class ChosenMethod:
    """The method that won, by name."""

    method: str

    @property
    def chosen(self) -> Fitted:
        return getattr(self, _field(self.method))

    def forecast(self, values: Floats) -> Forecast:
        return self.chosen.forecast(values)

    def refusal(self, project: Floats, drivers: Sequence[Driver]) -> str:
        return refusal_reason(self.chosen, project, drivers)

    def error_loadings(self, values: Floats) -> Floats | None:
        return error_loadings(self.chosen, values)


# The winner is in the field of its name. A field for each method lets storage tell its type.
Winner = make_dataclass(
    "Winner",
    [(_field(method.name), method.fitted_type | None, None) for method in CONTENDERS],
    bases=(ChosenMethod,),
    namespace={"__module__": __name__},
    frozen=True,
)


def choose(entries: list[Contender], rows: Rows, target: Floats) -> tuple[Contender, Floats]:
    """Return the winner, and each row's forecast by the method that won without its fold."""
    centres = np.array([entry.held_out.centre for entry in entries])
    errors, nested = np.abs(centres - target), np.empty(len(rows))
    for held in folds(rows.group):
        nested[held] = centres[winner(errors[:, ~held], rows.take(~held)), held]
    return entries[winner(errors, rows)], nested


def fit(rows: Rows, scale: WorkingScale) -> Fit:
    """Cross-validate every method, and keep the winner."""
    won, centre = choose(enter_all(rows, scale), rows, scale.forward(rows.target))
    name, slope_error = won.method.name, won.fit.slope_error or won.method.slope_error
    choice = Winner(name, **{_field(name): won.fit.fitted})
    return Fit(choice, replace(won.held_out, centre=centre), slope_error, won.fit.gives_mean)


METHOD = Method(
    "auto",
    "Runs a contest of the methods, and leaves the forest only for a lead that is more than noise.",
    fit,
    Winner,
    resists_outliers=True,
    holds_past_projects=True,
    reveals="That depends on the method that wins.",
)
