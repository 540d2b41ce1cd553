import pyengine
from addin import call


def table(**columns):
    rows = zip(*columns.values(), strict=True)
    return [list(columns), *([c if isinstance(c, str) else float(c) for c in row] for row in rows)]


def labelled(cells):
    """The rows of a stacked result, by their first cell."""
    return {row[0]: row[1:] for row in cells}


def cer(history, *arguments):
    return labelled(call("COST_CER", history, history[0][-1], *arguments))


def reason(cells):
    return cells[0][0].reason


def fitted(history, method, **options):
    return pyengine.fit(history, "Cost", method, **options).unwrapped.fitted
