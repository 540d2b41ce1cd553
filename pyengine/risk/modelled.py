"""Elements and tasks that a fitted model estimates, from drivers that may be uncertain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyengine.core import DEFAULT_CONFIDENCE, Floats
from pyengine.prediction import Predictor
from pyengine.production import ProductionCurve
from pyengine.risk.distributions import Fixed
from pyengine.risk.inputs.drivers import DriverInput
from pyengine.risk.inputs.plan_inputs import Models
from pyengine.table import Cell, InputRow, Table, join_names, match_key, name_key, quote

_NONE = "none"


@dataclass(frozen=True, eq=False)
class _TrialTable(Table):
    """One project per trial. A cell's address is the Drivers row that it was drawn from."""

    addresses: tuple[str, ...] = ()

    def address(self, row: int, column: int) -> str:
        return self.addresses[column]


@dataclass(frozen=True)
class ModelledLine:
    """An element or a task that a model estimates."""

    code: str
    entry: InputRow
    model: Predictor
    drivers: Mapping[str, DriverInput]  # by the driver's name in the model

    @property
    def columns(self) -> list[str]:
        """The model's drivers, and its history's group column if it has one."""
        schema = self.model.schema
        groups = [column.name for column in schema.columns if column.role == "group"]
        return list(dict.fromkeys([*(encoder.name for encoder in schema.encoders), *groups]))

    def outcomes(self, draws: Mapping[str, Floats], levels: Floats) -> tuple[Floats, list[str]]:
        """Return the model's quantile at each trial's drivers and level, and the model's notes.

        At the level AT_POINT it is the model's own estimate, which need not be its median.
        """
        varies = any(not isinstance(driver.amount, Fixed) for driver in self.drivers.values())
        trials = self.projects(draws, len(levels) if varies else 1)
        read = self.model.schema.read_projects(trials)
        distribution = self.model.distribution(read)
        estimates = distribution.interval(DEFAULT_CONFIDENCE)[0]
        if len(failed := np.flatnonzero(np.isnan(estimates))):
            [reason] = self.model.predict(trials.take(failed[:1])).notes
            when = " in some trials" if len(failed) < len(trials) else ""
            raise self.entry.error("Model", f"cannot estimate {self.code}{when}: {reason}")
        known = np.nan_to_num(levels, nan=0.5)
        quantiles = distribution.quantiles(known[:, None] if varies else known).ravel()
        return np.where(np.isnan(levels), estimates, quantiles), self._summary(read.notes, trials)

    def projects(self, draws: Mapping[str, Floats], count: int) -> _TrialTable:
        """Return a table of this line's drivers in the first `count` trials."""
        # The first column keeps a row without any driver from being taken for a blank one.
        names, addresses = ["\N{NUMERO SIGN}"], [""]
        columns: list[Sequence[Cell]] = [[1.0] * count]
        for name in self.columns:
            names.append(name)
            if driver := self.drivers.get(name):
                columns.append(driver.cells(draws[driver.stream][:count]))
                addresses.append(driver.entry.table.row_address(driver.entry.row))
            else:
                columns.append([None] * count)
                addresses.append("A driver with no row")
        headings, rows, across = tuple(names), range(count), range(len(names))
        return _TrialTable(headings, columns, headings, rows, across, addresses=tuple(addresses))

    def _summary(self, notes: list[list[str]], trials: _TrialTable) -> list[str]:
        """Merge the trials' notes into one per driver, with the share of trials that had it."""
        # A note starts with its cell or, for a driver worked out from two cells, with its name.
        subjects = [*trials.addresses[1:], *(each.column for each in self.model.schema.drivers)]
        subjects.sort(key=len, reverse=True)
        by_subject: dict[str, list[str]] = {}
        for note in (note for trial in notes for note in trial):
            by_subject.setdefault(next(filter(note.startswith, subjects), note), []).append(note)
        return [
            f"{self.code}: {same[0]}"
            if (share := len(same) / len(notes)) >= 1
            else f"{self.code}, in {share:.1%} of trials. In one: {same[0]}"
            for same in by_subject.values()
        ]


def error_correlation(lines: Sequence[ModelledLine], point: Mapping[str, float]) -> Floats:
    """Return the correlations of the errors of lines that share a model, at their point drivers."""
    draws = {name: np.array([value]) for name, value in point.items()}
    tables = [line.projects(draws, 1) for line in lines]
    rows = [[column[0] for column in table.columns] for table in tables]
    return lines[0].model.error_correlation([tables[0].names, *rows])


def find_model(entry: InputRow, models: Models) -> Predictor | ProductionCurve:
    """Return the model that the row's Model cell names."""
    for name, model in models.items():
        if match_key(name) == match_key(entry.cell("Model")):
            return model
    fix = "Models need Run or Python. In a formula, give their percentiles in columns such as P10."
    raise entry.error(
        "Model",
        f"names {quote(entry.cell('Model'))}, which is not a model here. "
        + (f"There are: {join_names(list(models))}." if models else fix),
    )


def with_drivers(
    modelled: Mapping[str, ModelledLine],
    drivers: Sequence[DriverInput],
    partners: Mapping[str, str],
) -> dict[str, ModelledLine]:
    """Return the modelled lines with their Drivers rows attached.

    A row that names the line has priority, then one that names a task's paired element, then one
    that applies to all.
    """
    rows = _rows_by_code(drivers, modelled)
    complete = {
        code: _attach_drivers(line, rows[""] | rows[partners.get(code, "")] | rows[code])
        for code, line in modelled.items()
    }
    _refuse_unused(drivers, complete)
    return complete


def _rows_by_code(
    drivers: Sequence[DriverInput], modelled: Mapping[str, ModelledLine]
) -> dict[str, dict[str, DriverInput]]:
    """Group Drivers rows by code and name. Rows that apply to all lines are under ""."""
    rows: dict[str, dict[str, DriverInput]] = {code: {} for code in ("", *modelled)}
    for driver in drivers:
        for code in driver.applies_to or ("",):
            if code not in rows:
                raise driver.entry.error("Applies to", f"names {code}, which has no Model.")
            if (other := rows[code].setdefault(name_key(driver.name), driver)) is not driver:
                raise driver.entry.error(
                    "Driver", f"repeats {other.entry.address('Driver')}. Keep one row."
                )
    return rows


def _attach_drivers(line: ModelledLine, offered: Mapping[str, DriverInput]) -> ModelledLine:
    chosen, lacking = {}, []
    for encoder in line.model.schema.encoders:
        if driver := offered.get(name_key(encoder.name)):
            if encoder.kind not in ("number", "date") and not driver.choices:
                raise driver.entry.error(
                    "Driver", f"is a {encoder.kind}, so give it a Value or Outcomes."
                )
            if encoder.blank == _NONE:  # a Drivers row cannot be left blank to say so
                choices = (None if match_key(each) == _NONE else each for each in driver.choices)
                driver = replace(driver, choices=tuple(choices))
            chosen[encoder.name] = driver
        elif encoder.slots and not encoder.applies_to:
            lacking.append(encoder.name)
    for group in line.columns[len(line.model.schema.encoders) :]:
        if driver := offered.get(name_key(group)):
            if len(driver.choices) != 1:
                raise driver.entry.error("Driver", "is the history's group, so give it one Value.")
            chosen[group] = driver
    # Requiring every driver also exposes a column that should be ignored, such as another cost.
    if lacking:
        raise line.entry.error(
            "Model",
            f"needs a row in Drivers for {join_names(lacking, 12)}. Give each a value or write "
            "unknown, or have the model ignore that column.",
        )
    return replace(line, drivers=chosen)


def _refuse_unused(drivers: Sequence[DriverInput], modelled: Mapping[str, ModelledLine]) -> None:
    used = {driver.stream for line in modelled.values() for driver in line.drivers.values()}
    for driver in drivers:
        if driver.stream not in used:
            lines = [modelled[code] for code in driver.applies_to or modelled]
            known = sorted({name for line in lines for name in line.columns})
            raise driver.entry.error(
                "Driver",
                f"names {quote(driver.name)}, but no model takes that from this row. Remove it, "
                f"or name one of their drivers: {join_names(known, 12) or 'there are none'}.",
            )
