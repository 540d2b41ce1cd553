"""Signs of a misleading history: duplicates, outliers, target leakage and clustered rows."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from pyengine.core import Floats
from pyengine.table.cells.table import Finding
from pyengine.table.cells.values import cell_text, join_names
from pyengine.table.schema.canonical_order import order_by_content, ranks
from pyengine.table.schema.parsed_history import ParsedHistory

_SAMPLE_ROWS = 1_000
_MIN_ROWS = 8
_MAX_PAIRED = 40
_CLOSE = 0.005  # allows for rounding
_TARGET_RATIO, _DRIVER_RATIO = 15, 100  # an outlier is this many times the nearest value
_FIX = "Give the role ignore to whatever is not known before a project starts."


def duplicates(history: ParsedHistory) -> Iterator[Finding]:
    """Yield each row with the same drivers and target as an earlier one."""
    rows, table = history.rows, history.table
    same = ranks(order_by_content(rows.drivers, list(rows.values.T), ranks(rows.target))[1])
    repeated = np.flatnonzero(np.bincount(same)[same] > 1)
    first_with: dict[int, int] = {}
    for index in repeated[np.argsort(history.positions[repeated])].tolist():
        position = int(history.positions[index])
        first = first_with.setdefault(int(same[index]), position)
        if first != position:
            what = (
                f"The same drivers and target as row {table.row_positions[first] + 1}; both used."
            )
            yield Finding(table.row_address(position), what, "Duplicate")


def outliers(history: ParsedHistory) -> Iterator[Finding]:
    """Yield each value that is many times larger or smaller than the rest of its column."""
    rows = history.rows
    yield from _outliers(history, history.schema.target, rows.target, _TARGET_RATIO)
    for driver, column in zip(rows.drivers, rows.values.T, strict=True):
        if driver.kind == "number":
            yield from _outliers(history, driver.column, column, _DRIVER_RATIO)


def _outliers(history: ParsedHistory, name: str, numbers: Floats, gap: float) -> Iterator[Finding]:
    sized = np.flatnonzero(np.isfinite(numbers) & (numbers != 0))
    if len(sized) < _MIN_ROWS:
        return
    rising, table = sized[np.argsort(np.abs(numbers[sized]), kind="stable")], history.table
    ends = [(rising[-1], rising[-2], "larger")]
    if numbers[np.isfinite(numbers)].min() > 0:
        ends.append((rising[0], rising[1], "smaller"))
    for last, beside, word in ends:
        small, large = sorted(np.abs(numbers[[last, beside]]).tolist())
        if large / small >= gap:
            what = (
                f"{name} is {cell_text(float(numbers[last]))}, {large / small:,.0f} times "
                f"{word} than in any other row. Check its units, or exclude the row."
            )
            yield Finding(table.address(history.positions[last], table.index(name)), what, "Check")


def target_leaks(history: ParsedHistory) -> Iterator[Finding]:
    """Yield the drivers that give the target almost exactly, alone or in pairs."""
    rows, name = history.rows, history.schema.target
    target = rows.target[:_SAMPLE_ROWS]
    if len(np.unique(target)) < _MIN_ROWS:
        return
    numbers = {
        driver.column: np.where(np.isfinite(column), column, np.nan)
        for driver, column in zip(rows.drivers, rows.values[:_SAMPLE_ROWS].T, strict=True)
        if driver.kind == "number"
    }
    correlation = {column: _rank_correlation(values, target) for column, values in numbers.items()}
    remaining = []
    for column in sorted(numbers, key=correlation.__getitem__, reverse=True):
        if _in_proportion(numbers[column], target):
            yield Finding(column, f"Looks like {name} in other units. {_FIX}", "Check")
        elif correlation[column] > 0.995:
            yield Finding(column, f"Ranks the rows almost exactly as {name} does. {_FIX}", "Check")
        else:
            remaining.append(column)
    for first, second in combinations(remaining[:_MAX_PAIRED], 2):
        a, b = numbers[first], numbers[second]
        with np.errstate(all="ignore"):
            formulas = {
                f"{first} × {second}": a * b,
                f"{first} ÷ {second}": a / b,
                f"{second} ÷ {first}": b / a,
                f"{first} + {second}": a + b,
                f"{first} − {second}": a - b,
            }
        for formula, result in formulas.items():
            if _in_proportion(result, target):
                what = f"{name} follows from {formula}. {_FIX}"
                yield Finding(f"{first}, {second}", what, "Check")
                break


@np.errstate(all="ignore")
def _in_proportion(values: Floats, target: Floats) -> bool:
    known = np.isfinite(values) & (values != 0) & (target != 0)
    if known.sum() < max(_MIN_ROWS, len(target) / 4):
        return False
    ratio = values[known] / target[known]
    middle = np.sort(ratio)[len(ratio) // 2]
    close = abs(ratio - middle) <= _CLOSE * abs(middle)
    return bool(
        close.mean() >= 0.8 and target[known].std() > 10 * _CLOSE * abs(target[known].mean())
    )


def _rank_correlation(values: Floats, target: Floats) -> float:
    known = ~np.isnan(values)
    first, second = ranks(values[known]), ranks(target[known])
    if known.sum() < _MIN_ROWS or not (first.any() and second.any()):
        return 0.0
    return abs(float(np.corrcoef(first, second)[0, 1]))


def suggested_groups(history: ParsedHistory) -> Iterator[Finding]:
    """Suggest a group column: a category with many levels that explains most of the target."""
    rows = history.rows
    if any(column.role == "group" for column in history.schema.columns):
        return
    cost = np.argsort(np.argsort(rows.target)).astype(float)
    shares = {}
    for driver, column in zip(rows.drivers, rows.values.T, strict=True):
        known, levels = np.isfinite(column), len(driver.levels)
        if driver.kind == "category" and 8 <= levels <= known.sum() / 2 and np.ptp(rows.target):
            level = column[known].astype(int)
            means = np.bincount(level, cost[known]) / np.bincount(level)
            within = ((cost[known] - means[level]) ** 2).sum() / (known.sum() - levels)
            if (share := 1 - within / cost[known].var(ddof=1)) > 0.6:
                shares[driver.column] = share
    if shares:
        best, *others = sorted(shares, key=shares.__getitem__, reverse=True)
        what = (
            "Rows that share a value have much the same target, as if they repeat one programme "
            "or part. If new projects will have new values, set its role to group, or intervals "
            "will be too narrow."
        )
        yield Finding(best, what + f" Likewise {join_names(others, 2)}." * bool(others), "Check")
