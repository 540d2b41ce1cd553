"""Elements and tasks that a fitted model estimates, from drivers that may be uncertain."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pyengine.core import Floats
from pyengine.prediction import Predictor
from pyengine.risk.distributions import Fixed
from pyengine.risk.inputs.drivers import DriverInput
from pyengine.table import Cell, InputRow, Table, join_names, match_key, name_key, quote


@dataclass(frozen=True, eq=False)
class _Trials(Table):
    """A project for each trial, whose cells are known by the rows that they were drawn from."""

    places: tuple[str, ...] = ()

    def address(self, row: int, column: int) -> str:
        return self.places[column]


@dataclass(frozen=True)
class ModelledLine:
    """An element or a task that a model estimates."""

    code: str
    entry: InputRow
    model: Predictor
    drivers: Mapping[str, DriverInput]  # by the model's own name for each

    def outcomes(self, draws: Mapping[str, Floats], levels: Floats) -> tuple[Floats, list[str]]:
        """The model's quantile at each trial's drivers and level, and what it has to say."""
        varies = any(not isinstance(driver.amount, Fixed) for driver in self.drivers.values())
        trials = self._trials(draws, len(levels) if varies else 1)
        read = self.model.schema.read_projects(trials)
        distribution = self.model.distribution(read)
        if len(failed := np.flatnonzero(np.isnan(distribution.working_quantiles).any(axis=1))):
            [reason] = self.model.predict(trials.take(failed[:1])).notes
            when = " in some trials" if len(failed) < len(trials) else ""
            raise self.entry.refusal("Model", f"cannot estimate {self.code}{when}: {reason}")
        outcomes = distribution.quantiles(levels[:, None] if varies else levels).ravel()
        return outcomes, self._summary(read.notes)

    def _trials(self, draws: Mapping[str, Floats], count: int) -> Table:
        # The first column keeps a row without any driver from being taken for a blank one.
        names, places = ["\N{NUMERO SIGN}"], [""]
        columns: list[Sequence[Cell]] = [[1.0] * count]
        for reading in self.model.schema.encoders:
            names.append(reading.name)
            if driver := self.drivers.get(reading.name):
                columns.append(driver.cells(draws[driver.stream][:count]))
                places.append(driver.entry.table.row_address(driver.entry.row))
            else:
                columns.append([None] * count)
                places.append("A driver with no row")
        headings = tuple(names)
        return _Trials(
            headings, columns, headings, range(count), range(len(names)), places=(*places,)
        )

    def _summary(self, notes: list[list[str]]) -> list[str]:
        """One line for each driver, with the share of trials in which it drew a note."""
        counts: Counter[str] = Counter()
        first: dict[str, str] = {}
        for note in (note for trial in notes for note in trial):
            about = note.partition(") ")[0]
            counts[about] += 1
            first.setdefault(about, note)
        return [
            f"{self.code}: {note}"
            if counts[about] >= len(notes)
            else f"{self.code}, in {counts[about] / len(notes):.1%} of trials. In one: {note}"
            for about, note in first.items()
        ]


def find_model(entry: InputRow, models: Mapping[str, Predictor]) -> Predictor:
    for name, model in models.items():
        if match_key(name) == match_key(entry.cell("Model")):
            return model
    mend = "Models need Run or Python. In a formula, give their percentiles in columns such as P10."
    raise entry.refusal(
        "Model",
        f"names {quote(entry.cell('Model'))}, which is not a model here. "
        + (f"There are: {join_names(list(models))}." if models else mend),
    )


def with_drivers(
    projects: Mapping[str, ModelledLine],
    drivers: Sequence[DriverInput],
    partners: Mapping[str, str],
) -> dict[str, ModelledLine]:
    """A row for the project itself comes first, then one for its partner, then one for all."""
    rows = _rows_by_code(drivers, projects)
    complete = {
        code: _driven(project, rows[""] | rows[partners.get(code, "")] | rows[code])
        for code, project in projects.items()
    }
    _refuse_unused(drivers, complete)
    return complete


def _rows_by_code(
    drivers: Sequence[DriverInput], projects: Mapping[str, ModelledLine]
) -> dict[str, dict[str, DriverInput]]:
    """Each project's own rows by name, and under "" those for all."""
    rows: dict[str, dict[str, DriverInput]] = {code: {} for code in ("", *projects)}
    for driver in drivers:
        for code in driver.applies_to or ("",):
            if code not in rows:
                raise driver.entry.refusal("Applies to", f"names {code}, which has no Model.")
            if (other := rows[code].setdefault(name_key(driver.name), driver)) is not driver:
                raise driver.entry.refusal(
                    "Driver", f"repeats {other.entry.place('Driver')}. Keep one row."
                )
    return rows


def _driven(project: ModelledLine, offered: Mapping[str, DriverInput]) -> ModelledLine:
    chosen, lacking = {}, []
    for reading in project.model.schema.encoders:
        if driver := offered.get(name_key(reading.name)):
            if reading.kind not in ("number", "date") and not driver.choices:
                raise driver.entry.refusal(
                    "Driver", f"is a {reading.kind}, so give it a Value or Outcomes."
                )
            chosen[reading.name] = driver
        elif reading.slots and not reading.applies_to:
            lacking.append(reading.name)
    # A column that should have been ignored, such as a cost before conversion, shows up here.
    if lacking:
        raise project.entry.refusal(
            "Model",
            f"needs a row in Drivers for {join_names(lacking, 12)}. Give each a value or write "
            "unknown, or have the model ignore that column.",
        )
    return replace(project, drivers=chosen)


def _refuse_unused(drivers: Sequence[DriverInput], projects: Mapping[str, ModelledLine]) -> None:
    used = {driver.stream for project in projects.values() for driver in project.drivers.values()}
    for driver in drivers:
        if driver.stream not in used:
            schemas = [projects[code].model.schema for code in driver.applies_to or projects]
            known = sorted({reading.name for schema in schemas for reading in schema.encoders})
            raise driver.entry.refusal(
                "Driver",
                f"names {quote(driver.name)}, but no model takes that from this row. Remove it, "
                f"or name one of their drivers: {join_names(known, 12) or 'there are none'}.",
            )
