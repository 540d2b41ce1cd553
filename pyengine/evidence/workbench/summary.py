"""A look at the history before any fit: summary statistics and correlations."""

from collections.abc import Iterable

import numpy as np

from pyengine.core import PLAIN_STATE, Block, Driver, Floats, Rows
from pyengine.methods import notation, term_name

_FEWEST_PAIRS = 3
_MOST_CORRELATED = 30  # drivers in a table of correlations


def numeric_drivers(rows: Rows, among: Iterable[int] | None = None) -> dict[str, Floats]:
    """Return the values of numbers and the ranks of ratings, by name, with NaN for a gap.

    Those most correlated with the target come first.
    """
    values = np.where(np.isfinite(rows.values), rows.values, np.nan)
    indices = range(len(rows.drivers)) if among is None else among
    columns = {
        term_name(rows.drivers[index], PLAIN_STATE): values[:, index]
        for index in indices
        if rows.drivers[index].kind in ("number", "rating") and np.isfinite(values[:, index]).any()
    }
    target = _logged("", rows.target)
    strength = {
        name: abs(np.nan_to_num(_correlation(_logged(name, column), target)))
        for name, column in columns.items()
    }
    return {name: columns[name] for name in sorted(columns, key=lambda n: -round(strength[n], 9))}


def has_logs(name: str, values: Floats) -> bool:
    """Return whether a column is a size above zero. The logarithm of a rank means nothing."""
    return bool(np.nanmin(values) > 0) and not name.startswith(("rank(", "["))


def _logged(name: str, values: Floats) -> Floats:
    return np.log(values) if has_logs(name, values) else values


def _correlation(first: Floats, second: Floats) -> float:
    """Pearson's correlation, on the rows that have both."""
    both = np.isfinite(first) & np.isfinite(second)
    if both.sum() < _FEWEST_PAIRS or not (np.ptp(first[both]) and np.ptp(second[both])):
        return np.nan
    return float(np.corrcoef(first[both], second[both])[0, 1])


def summary(columns: dict[str, Floats], drivers: Iterable[Driver]) -> Block:
    """Return a row of statistics for each column. The first is the target."""
    target = next(iter(columns.values()))
    rows: list[list[object]] = [
        ["Column", "Projects", "Least", "Lower quartile", "Median", "Upper quartile", "Most"]
    ]
    rows[0] += ["Mean", "Standard deviation", "Correlation", "Correlation of logs"]
    for name, column in columns.items():
        known = column[np.isfinite(column)]
        deviation = float(known.std(ddof=1)) if len(known) > 1 else np.nan
        are_sizes = has_logs(name, column) and target.min() > 0
        in_logs = _correlation(np.log(column), np.log(target)) if are_sizes else np.nan
        quartiles = np.quantile(known, [0, 0.25, 0.5, 0.75, 1]).tolist()
        figures = float(known.mean()), deviation, _correlation(column, target), in_logs
        rows.append([name, len(known), *quartiles, *figures])
    about = (
        "Each correlation is with the target. A higher one for logs points to a power CER. Weights "
        "are not applied, and categories are not listed."
    ) + notation(list(columns), drivers)
    return Block("Summary statistics", about, rows, ("text", "count", "figure"))


def correlations(columns: dict[str, Floats], logs: bool) -> Block:
    """Return the matrix of correlations among the first columns."""
    shown = {}
    for name, column in list(columns.items())[: _MOST_CORRELATED + 1]:
        is_logged = logs and has_logs(name, column)
        shown[f"ln({name})" if is_logged else name] = np.log(column) if is_logged else column
    rows = [
        [name, *(_correlation(column, other) for other in shown.values())]
        for name, column in shown.items()
    ]
    about = (
        "Two drivers that are correlated beyond about 0.8 share their effect in a CER, and either "
        "coefficient may come out with the wrong sign. Keep one, or give bounds."
    )
    if len(shown) < len(columns):
        about += f" These are the {_MOST_CORRELATED} most correlated with the target."
    return Block(f"Correlations{' of logs' * logs}", about, [["Column", *shown], *rows])
