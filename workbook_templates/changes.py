"""How estimates moved since an earlier workbook."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import Floats


@dataclass(frozen=True)
class Changes:
    """How each project's estimate moved since an earlier workbook, by cause."""

    summary: list[str]
    start: str  # what `before` is
    names: list[str]
    before: Floats  # 0 for a project that had no estimate
    steps: dict[str, Floats]  # what each cause adds to each project
    causes: dict[str, str]  # what changed, for each of `steps`
    notes: list[str]  # what changed, for each project
    # If the estimates are averaged, and not summed: the projects at the start and after each step.
    counts: list[int] | None = None

    @property
    def now(self) -> Floats:
        return self.before + sum(self.steps.values())

    @property
    def measure(self) -> str:
        """What `levels` are."""
        return f"{'Average' if self.counts else 'Sum'} of the estimates"

    @property
    def levels(self) -> Floats:
        """The projects' sum or average: at the start, then after each step."""
        sums = np.cumsum([each.sum() for each in (self.before, *self.steps.values())])
        return sums / np.maximum(self.counts or 1, 1)

    @property
    def moves(self) -> dict[str, float]:
        """What each cause adds to the projects' sum or average."""
        return dict(zip(self.steps, np.diff(self.levels).tolist(), strict=True))
