"""The method inside a model, which driver selection and `auto` each wrap."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import Driver, Fitted, Integers, Method
from pyengine.selection.auto import ChosenMethod
from pyengine.selection.drivers import Selected
from pyengine.selection.registry import METHODS


@dataclass(frozen=True)
class Unwrapped:
    """`fitted` takes the `kept` columns of a matrix of driver values, which are `drivers`."""

    method: Method
    fitted: Fitted
    kept: Integers
    drivers: tuple[Driver, ...]


def unwrap(method: str, fitted: Fitted, drivers: tuple[Driver, ...]) -> Unwrapped:
    """Return the method that makes the estimates, with the drivers that it reads."""
    kept = np.arange(len(drivers))
    if isinstance(fitted, Selected):
        fitted, kept = fitted.inner, fitted.kept
    if isinstance(fitted, ChosenMethod):
        method, fitted = fitted.method, fitted.chosen
    return Unwrapped(METHODS[method], fitted, kept, tuple(drivers[index] for index in kept))
