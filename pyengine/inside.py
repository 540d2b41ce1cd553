"""A model's own method, out from under driver selection and `auto`."""

from dataclasses import dataclass

import numpy as np

from pyengine.methods.auto import Choice
from pyengine.methods.protocol import Frozen
from pyengine.model import Model
from pyengine.rows import Driver, Floats, Integers
from pyengine.selection import Selected


@dataclass(frozen=True)
class Inside:
    """`frozen` takes the `kept` columns of a matrix of driver values, which are `drivers`."""

    method: str
    frozen: Frozen
    kept: Integers
    drivers: tuple[Driver, ...]

    def refusal(self, project: Floats) -> str:
        """Why the method gave a project no estimate, if it can say."""
        explain = getattr(self.frozen, "refusal", None)
        return explain(project[self.kept], self.drivers) if explain else ""


def inside(model: Model, refitted: Frozen | None = None) -> Inside:
    """Of the model itself, or of its method as `refitted` to other rows."""
    method, drivers = model.method, model.schema.drivers
    frozen, kept = refitted or model.estimator.frozen, np.arange(len(drivers))
    if isinstance(frozen, Selected):
        frozen, kept = frozen.inner, frozen.kept
    if isinstance(frozen, Choice):
        method, frozen = frozen.method, frozen.chosen
    return Inside(method, frozen, kept, tuple(drivers[index] for index in kept))
