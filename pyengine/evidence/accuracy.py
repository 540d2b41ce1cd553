"""Held-out accuracy and coverage on the past projects."""

from dataclasses import dataclass

import numpy as np

from pyengine.core import Flags, Floats
from pyengine.evidence.metrics import Statistics, statistics, statistics_cells
from pyengine.prediction import Predictor
from pyengine.table import Cell

CONFIDENCES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
MOST_TRAINING_ROWS = 20_000


@dataclass(frozen=True)
class FitStatistics:
    """Error measures on held-out rows, and on the rows that were fitted."""

    held_out: Statistics
    training: Statistics

    def cells(self) -> list[list[Cell]]:
        return statistics_cells({"Held out": self.held_out, "Training": self.training})


def fit_statistics(model: Predictor) -> FitStatistics:
    rows = model.history.rows
    seen = rows.take(slice(MOST_TRAINING_ROWS))
    fitted = model.estimator.distribution(seen.values)[0].interval(0.5)[0]
    # A refusal counts as an estimate of 0, so that refusing cannot improve the figures.
    training = statistics(seen.target, np.nan_to_num(fitted))
    return FitStatistics(
        statistics(rows.target, np.nan_to_num(model.held_out().estimate)), training
    )


@dataclass(frozen=True)
class Tally:
    """How many past projects fell inside, below and above their intervals."""

    name: str
    covered: int
    below: int
    above: int

    @property
    def count(self) -> int:
        return self.covered + self.below + self.above


@dataclass(frozen=True)
class IntervalRecord:
    """The coverage of held-out projects at one confidence."""

    confidence: float
    tallies: list[Tally]  # all past projects, then those of each value of the selector column

    def cells(self) -> list[list[Cell]]:
        header: list[Cell] = [
            "Projects",
            "Count",
            "Covered",
            "Share covered",
            "Below low",
            "Above high",
        ]
        header.append("Record")
        return [header] + [
            [t.name, t.count, t.covered, t.covered / t.count, t.below, t.above, self.sentence(t)]
            for t in self.tallies
        ]

    def sentence(self, tally: Tally) -> str:
        return (
            f"The {100 * self.confidence:g}% interval covered {tally.covered:,} of {tally.count:,} "
            "past projects."
        )


def interval_record(model: Predictor, confidence: float) -> IntervalRecord:
    side = model.held_out(confidence).sides
    tallies = [
        Tally(name, *(int((side[rows] == wanted).sum()) for wanted in (0, -1, 1)))
        for name, rows in _subsets(model)
    ]
    return IntervalRecord(confidence, [tally for tally in tallies if tally.count])


def _subsets(model: Predictor) -> list[tuple[str, Flags]]:
    rows = model.history.rows
    methods = [column.name for column in model.schema.columns if column.role == "method"]
    return [("All", np.ones(len(rows), dtype=bool))] + [
        (f"{driver.column}: {name}", rows.values[:, index] == level)
        for index, driver in enumerate(rows.drivers)
        if driver.column in methods
        for level, name in enumerate(driver.levels)
    ]


@dataclass(frozen=True)
class CalibrationCurve:
    """The coverage of held-out projects at each of CONFIDENCES."""

    names: list[str]  # as in IntervalRecord
    share_covered: Floats  # CONFIDENCES x names

    def cells(self) -> list[list[Cell]]:
        rows = np.column_stack([CONFIDENCES, self.share_covered]).tolist()
        return [["Confidence", *self.names], *rows]


def calibration(model: Predictor) -> CalibrationCurve:
    records = [interval_record(model, confidence).tallies for confidence in CONFIDENCES]
    shares = [[tally.covered / tally.count for tally in tallies] for tallies in records]
    return CalibrationCurve([tally.name for tally in records[0]], np.array(shares))
