"""Lists what differs between two plans' inputs, and applies any of those changes to the first."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np

from pyengine.prediction import Predictor
from pyengine.production import ProductionCurve
from pyengine.risk.fiscal_calendar import MONTHS, date_text, read_date
from pyengine.risk.inputs import schedule, wbs
from pyengine.risk.inputs.actuals import ACTUAL
from pyengine.risk.inputs.codes import Codes, code_key, listed
from pyengine.risk.inputs.correlation import CorrelationMatrix
from pyengine.risk.inputs.plan_inputs import PlanInputs, PlanSettings
from pyengine.risk.inputs.register import risk_names
from pyengine.risk.plan import RiskPlan
from pyengine.storage import to_bytes
from pyengine.table import Cell, InputRow, cell_text, join_names, match_key, name_key

ADDED, REMOVED, INPUTS, HISTORY = "Scope added", "Scope removed", "Inputs", "History"
RISKS, SCHEDULE, ACTUALS, INDICES, SETTINGS = "Risks", "Schedule", "Actuals", "Indices", "Settings"
CAUSES = (ADDED, REMOVED, INPUTS, HISTORY, RISKS, SCHEDULE, ACTUALS, INDICES, SETTINGS)
_BY_TABLE = {"WBS": INPUTS, "Drivers": INPUTS, "Risks": RISKS, "Schedule": SCHEDULE}
_BY_COLUMN = {
    **dict.fromkeys(map(name_key, wbs.TIMING), SCHEDULE),
    **dict.fromkeys(map(name_key, (ACTUAL, *schedule.PROGRESS)), ACTUALS),
    "index": INDICES,
}
_BY_SETTING = {"start_date": SCHEDULE, "status_date": ACTUALS, "base_year": INDICES}
_NAMING_ELEMENTS = ("parent", "factoron", "element", "appliesto")
_DATES = ("start", "finish", "actualstart", "actualfinish", "startdate", "statusdate")

Key = tuple[str, ...]
# A plan's inputs in small parts: ("WBS", code) is a row, and ("WBS", code, column) is a cell.
Parts = dict[Key, Any]


@dataclass(frozen=True)
class Change:
    """One difference: its cause, a description, and the parts that take their later values."""

    cause: str
    what: str
    keys: Sequence[Key]


def parts_of(plan: RiskPlan) -> Parts:
    """Split a plan's inputs into the parts that can change separately."""
    inputs = plan.inputs
    parts: Parts = {("Matrix",): inputs.matrix, ("Indices",): inputs.indices}
    parts |= {("Setting", name): value for name, value in asdict(inputs.settings).items()}
    parts |= {("Model", name): model for name, model in inputs.models.items()}
    for lot in inputs.rows["Lots"]:
        parts.setdefault(("Lots", code_key(lot.cell("Element"))), []).append(lot)
    names = {
        "Drivers": [driver.stream for driver in plan.drivers],
        "Risks": list(map(match_key, risk_names(inputs.rows["Risks"]))),
    }
    for table in _BY_TABLE:
        rows = inputs.rows[table]
        keys = names.get(table) or [code_key(row.cell("Code")) for row in rows]
        for key, row in zip(keys, rows, strict=True):
            parts[table, key] = row
            parts |= {(table, key, column): cell for column, cell in row.cells.items()}
    return parts


def inputs_from(parts: Parts) -> PlanInputs:
    """Join parts, which may come from two plans, into one plan's inputs. None is a missing part."""
    rows: dict[str, list[InputRow]] = {table: [] for table in (*_BY_TABLE, "Lots")}
    cells: dict[Key, dict[str, Cell]] = {}
    present = {key: part for key, part in parts.items() if part is not None}
    for key, part in present.items():
        if len(key) == 3:
            cells.setdefault(key[:2], {})[key[2]] = part
    for key, part in present.items():
        if key[0] == "Lots":
            rows["Lots"] += part
        elif isinstance(part, InputRow):
            rows[key[0]].append(replace(part, cells=cells[key]))
    settings = PlanSettings(**{key[1]: part for key, part in parts.items() if key[0] == "Setting"})
    models = {key[1]: part for key, part in present.items() if key[0] == "Model"}
    if matrix := parts["Matrix",]:
        codes = {key[1] for key in present if key[0] in ("WBS", "Schedule")}
        kept = Codes([e for c, e in matrix.codes.entries.items() if code_key(c) in codes], "row")
        matrix = CorrelationMatrix(kept, matrix.among(list(kept.entries)), settings.correlation)
    return PlanInputs(rows, models, matrix, parts["Indices",], {}, settings)


def changes(earlier: RiskPlan, later: RiskPlan) -> list[Change]:
    """Return every difference between two plans' inputs that could change a cost."""
    old, new = parts_of(earlier), parts_of(later)
    before, after = ({*map(code_key, plan.wbs.elements)} for plan in (earlier, later))
    scope = {REMOVED: before - after, ADDED: after - before}
    were, are = (
        {code_key(code) for code, element in plan.wbs.elements.items() if element.children}
        for plan in (earlier, later)
    )
    # An element that is split into children, or merged from them, changes along with them.
    whole = dict.fromkeys(scope[REMOVED] | (were - are), REMOVED)
    whole |= dict.fromkeys(scope[ADDED] | ((are - were) & before), ADDED)
    found = [*_setting_changes(old, new), *_row_changes(old, new, scope, whole)]
    for key in _keys(old, new, lambda key: key[0] == "Lots"):
        lots = [[lot.cells for lot in parts.get(key, [])] for parts in (old, new)]
        if lots[0] != lots[1]:
            code = (new.get(key) or old[key])[0].text("Element")
            found.append(Change(whole.get(key[1], INPUTS), f"{code}: lots", [key]))
    indices = earlier.inputs.indices, later.inputs.indices
    for name, index in {**indices[0], **indices[1]}.items():
        if indices[0].get(name) != indices[1].get(name):
            found.append(Change(INDICES, f"Values of {index.name}", [("Indices",)]))
    if pairs := _changed_pairs(earlier.inputs.matrix, later.inputs.matrix, later.codes):
        found.append(Change(SETTINGS, f"Correlation of {join_names(pairs)}", [("Matrix",)]))
    for name in sorted(earlier.inputs.models.keys() & later.inputs.models.keys()):
        if not _same_model(old["Model", name], new["Model", name]):
            found.append(Change(HISTORY, f"Model {name}: its history or method", [("Model", name)]))
    return found


def _same_model(first: Any, second: Any) -> bool:
    if isinstance(first, Predictor) and isinstance(second, Predictor):
        return first is second or to_bytes(first) == to_bytes(second)
    return type(first) is type(second) and _fit(first) == _fit(second)


def _fit(curve: ProductionCurve) -> str:
    lots = [(lot.first, lot.last, lot.cost) for lot in curve.fitted_lots]
    return repr((curve, curve.built, lots, curve.standard_errors, curve.calibration))


def _keys(old: Parts, new: Parts, wanted: Callable[[Key], bool]) -> list[Key]:
    return list(filter(wanted, new | old))


def _row_changes(
    old: Parts, new: Parts, scope: dict[str, set[str]], whole: dict[str, str]
) -> Iterator[Change]:
    for key in _keys(old, new, lambda key: key[0] in _BY_TABLE and len(key) == 2):
        table, row = key[0], new.get(key) or old[key]
        before, after = (dict(parts[key].cells if key in parts else ()) for parts in (old, new))
        columns = [
            name
            for name in after | before
            if _meaning(name, before.get(name)) != _meaning(name, after.get(name))
        ]
        causes = {name: _scope_cause(name, before, after, scope) for name in columns}
        if not (before and after) or (table == "WBS" and key[1] in whole):
            cause = whole[key[1]] if table == "WBS" else next(filter(None, causes.values()), "")
            done = "" if table == "WBS" else " added" if after else " removed"
            keys = [key, *((*key, name) for name in after | before)]
            yield Change(cause or _BY_TABLE[table], _label(row) + done, keys)
            continue
        by_cause: dict[str, list[str]] = defaultdict(list)
        for name in (name for name in columns if name != "name"):
            by_cause[causes[name] or _BY_COLUMN.get(name, _BY_TABLE[table])].append(name)
        headings = {n: e.table.names[i] for e in (old[key], row) for n, i in e.columns.items()}
        for cause, names in by_cause.items():
            moves = (f"{headings[n]} {_from_to(n, before.get(n), after.get(n))}" for n in names)
            yield Change(cause, f"{_label(row)}: {', '.join(moves)}", [(*key, n) for n in names])


def _meaning(column: str, cell: Cell) -> Cell:
    """Return a date in one form, so that FY27 in place of 2027 is no change."""
    if cell is None or column not in _DATES:
        return cell
    return read_date(cell, is_end=column.endswith("finish"))


def _scope_cause(
    column: str, before: dict[str, Cell], after: dict[str, Cell], scope: dict[str, set[str]]
) -> str:
    """Return the change of scope that explains why a cell names other elements, or ""."""
    if column not in _NAMING_ELEMENTS:
        return ""
    first, second = ({*map(code_key, listed(cells.get(column)))} for cells in (before, after))
    return next((cause for cause, codes in scope.items() if (first ^ second) & codes), "")


def _label(row: InputRow) -> str:
    name = " ".join(filter(None, map(row.text, ("Code", "Name", "ID", "Risk", "Driver"))))
    return f"{name} of {row.text('Applies to')}" if row.text("Applies to") else name


def _from_to(name: str, *values: Any) -> str:
    def shown(value: Any) -> str:
        if value is None or isinstance(value, str):
            return value or "blank"
        if name == "firstmonth":
            return MONTHS[value - 1]
        if name in ("probability", "percentcomplete"):
            return f"{100 * value:g}%"
        return date_text(value) if name in _DATES else cell_text(value)

    return " to ".join(map(shown, values))


def _setting_changes(old: Parts, new: Parts) -> Iterator[Change]:
    for field in fields(PlanSettings):
        if old[key := ("Setting", field.name)] != new[key]:
            label = field.name.replace("_", " ").capitalize()
            what = f"{label} {_from_to(name_key(label), old[key], new[key])}"
            yield Change(_BY_SETTING.get(field.name, SETTINGS), what, [key])


def _changed_pairs(
    old: CorrelationMatrix | None, new: CorrelationMatrix | None, codes: Codes
) -> list[str]:
    named = (codes.find(code) for matrix in (old, new) if matrix for code in matrix.codes.entries)
    names = list(dict.fromkeys(filter(None, named)))
    blank = np.full((len(names), len(names)), np.nan)
    before, after = (matrix.among(names) if matrix else blank for matrix in (old, new))
    differs = ~np.isclose(before, after, equal_nan=True)
    return [f"{names[i]} with {names[j]}" for i, j in np.argwhere(np.triu(differs, 1))]
