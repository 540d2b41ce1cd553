"""A CER's equation, statistics, classical intervals and influential rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyengine.errors import InputError
from pyengine.estimates import one_note
from pyengine.evidence.record import held_out_statistics
from pyengine.inside import inside
from pyengine.methods import cer as cer_method
from pyengine.methods.cer import Cer, solve_cer
from pyengine.methods.cer_statistics import CerStatistics
from pyengine.methods.equation import PRODUCTS, notation
from pyengine.methods.refitting import were_refused
from pyengine.methods.regression import LEAST_SQUARES, LOG_LEAST_SQUARES
from pyengine.model import Model
from pyengine.rows import Flags, Floats, Integers, Rows, are_categories, are_gaps
from pyengine.scale import WorkingScale
from pyengine.selection import SELECT_DRIVERS
from pyengine.table import CellError, History
from pyengine.table.cells import counted, listing
from pyengine.workings.blocks import Block, NewProjects

_SPACES = {LEAST_SQUARES: "amounts", LOG_LEAST_SQUARES: "logs"}


@dataclass(frozen=True)
class Solved:
    cer: Cer
    history: History
    kept: Integers  # the history's drivers that the CER may read
    held_out: Floats | None  # estimates


def solved(
    fitted: Callable[[], Model], history: Callable[[], History], options: Mapping[str, Any]
) -> Solved:
    """The fitted model's CER, or else the bare regression, which needs fewer rows."""
    try:
        model = fitted()
    except InputError:
        if options[SELECT_DRIVERS.name]:
            raise
        past = history()
        cer = _solve(past.rows, cer_method.METHOD.scale(past.rows), options)
        return Solved(cer, past, np.arange(len(past.rows.drivers)), None)
    return Solved(cer_of(model), model.history, inside(model).kept, model.held_out().estimate)


def cer_of(model: Model) -> Cer:
    """A model keeps only the equation, so its statistics need the rows solved again."""
    rows = model.history.rows.with_drivers(inside(model).kept)
    return _solve(rows, model.estimator.scale, model.options)


def _solve(rows: Rows, scale: WorkingScale, options: Mapping[str, Any]) -> Cer:
    own = {each.name: options.get(each.name, each.default) for each in cer_method.METHOD.options}
    return solve_cer(rows, scale, **own)


def workings(
    cer: Cer, target: str, held_out: Floats | None, projects: NewProjects, confidence: float
) -> list[Block]:
    return summary(cer, target, held_out) + _stand_ins(cer) + _intervals(cer, projects, confidence)


def summary(cer: Cer, target: str, held_out: Floats | None) -> list[Block]:
    equation, figures = cer.equation, CerStatistics(cer)
    fit = cer.fit if "squares" in cer.fit else cer.fit.upper()
    about = f"A {equation.form} CER by {fit}{', times PING' * cer.with_ping}."
    about += notation(cer.variables.names(cer.rows.drivers), cer.rows.drivers)
    return [
        Block("Equation", equation.text(target, cer.rows.drivers)),
        Block("Estimates", f"The {equation.gives}. {about}"),
        _coefficients(figures),
        _statistics(figures, held_out),
    ]


def _stand_ins(cer: Cer) -> list[Block]:
    """Without these, a reader could not recompute the fit of a history that has gaps."""
    variables = cer.variables
    if np.isfinite(cer.rows.values[:, variables.driver]).all():
        return []
    values = [
        np.exp(mean) if logged else mean
        for mean, logged in zip(variables.unknown, variables.logged, strict=True)
    ]
    rows = zip(variables.names(cer.rows.drivers), values, strict=True)
    about = (
        "Each term's average in the history. It stands in where the driver is unknown, and for a "
        "number or rating that does not apply."
    )
    return [Block("Unknown values", about, [["Term", "Counts as"], *rows])]


def _coefficients(figures: CerStatistics) -> Block:
    cer = figures.cer
    form, names = cer.curve.form, cer.variables.names(cer.rows.drivers)
    terms = [
        f"{name} exponent" if logged else name
        for name, logged in zip(names, cer.variables.logged, strict=True)
    ]
    first = ["Constant"] * (form in ("linear", "triad")) + ["ln Multiplier"] * (form in PRODUCTS)
    vif = [np.nan] * len(first) + figures.vif.tolist()
    columns = cer.coefficients, figures.coefficient_errors, figures.t, figures.p, vif
    rows = [list(row) for row in zip(first + terms, *columns, strict=True)]
    if form in PRODUCTS:
        _, log, error, *_ = rows[len(first) - 1]
        rows.insert(len(first) - 1, ["Multiplier", np.exp(log), np.exp(log) * error, *[np.nan] * 3])
    about = "A VIF above 10 means that other terms nearly repeat this one."
    about += " These come before PING." * cer.with_ping
    if cer.stepwise:
        about += " Stepwise chose the terms, so t and p flatter them."
    elif absent := [name for name in cer.offered.names(cer.rows.drivers) if name not in names]:
        about += f" Left out, as other terms determine them: {listing(absent, 8)}."
    return Block(
        "Coefficients", about, [["Term", "Coefficient", "Standard error", "t", "p", "VIF"], *rows]
    )


def _statistics(figures: CerStatistics, held_out: Floats | None) -> Block:
    cer, none = figures.cer, np.nan
    actual, (f, p) = cer.rows.target, figures.f
    spe = bias = r2 = error = none
    if held_out is not None:
        held, errors = held_out_statistics(cer.rows, held_out), figures.errors_of(held_out)
        spe, bias, r2 = held.spe, held.bias, figures.r2_of(errors)
        error = np.sqrt(np.mean(errors**2)) if cer.fit in _SPACES else spe
    space = _SPACES.get(cer.fit, "shares of the estimate")
    rows: list[list[object]] = [
        ["Statistic", "Fitted", "Held out"],
        ["SPE", figures.spe, spe],
        ["Bias", figures.bias, bias],
        ["Standard error", figures.standard_error, error],
        ["R²", figures.r2_of(figures.errors), r2],
        ["F", f, none],
        ["p of F", p, none],
        ["Projects", len(actual), none],
        ["Degrees of freedom", cer.freedom, none],
        *[["PING", cer.ping, none] for _ in range(cer.fit == LOG_LEAST_SQUARES)],
    ]
    about = (
        f"SPE and bias are shares of the estimate; a bias above 0 runs high. Standard error, R² "
        f"and F are of {space}. The fitted SPE and standard error divide by the degrees of "
        "freedom, so they exceed those that divide by the number of projects."
    )
    if held_out is None:
        about += " The fit fails when projects are held out, so it has no held-out figures."
    elif refused := int(were_refused(held_out, cer.rows).sum()):
        about += (
            f" The equation gave no possible cost for {counted(refused, 'held-out project')}, "
            "which the held-out SPE and bias leave out."
        )
    return Block("Statistics", about, rows)


def _intervals(cer: Cer, projects: NewProjects, confidence: float) -> list[Block]:
    if not projects.names:
        return []
    equation, values = cer.equation, projects.values
    possible = np.isfinite(equation.forecast(values).centre)
    with np.errstate(all="ignore"):
        figures = np.column_stack(
            [equation.value(values), *CerStatistics(cer).interval(values, confidence)]
        )
    # Worked out at the average, it would be as narrow as if the driver were known.
    lacking = _lacks_a_driver(cer, values)
    figures[lacking, 1:] = np.nan
    rows: list[list[object]] = [["Project", equation.gives.title(), "Low", "High", "Note"]]
    for row, name in enumerate(projects.names):
        problem, note = projects.problems[row], projects.notes[row]
        if not (problem or possible[row]):
            problem = equation.refusal(values[row], cer.rows.drivers)
        if lacking[row]:
            note = one_note(["The textbook interval needs every driver known.", note])
        numbers = [CellError("#VALUE!", problem)] * 3 if problem else figures[row].tolist()
        rows.append([name, *numbers, problem or note])
    about = (
        f"The textbook {100 * confidence:g}% prediction interval. It takes the equation's form and "
        "drivers on trust, so budget from the calibrated interval, which does not."
    )
    return [
        Block("Classical interval", about, rows, ("text", "amount", "amount", "amount", "prose"))
    ]


def _lacks_a_driver(cer: Cer, values: Floats) -> Flags:
    unknown = are_gaps(values, are_categories(cer.rows.drivers))
    return np.asarray(unknown[:, cer.variables.driver].any(axis=1))


def influence(cer: Cer, history: History) -> Block:
    figures, fitted = CerStatistics(cer), cer.equation.value(cer.rows.values)
    columns = cer.rows.target, fitted, figures.studentised, figures.leverage, figures.cooks_distance
    rows = list(zip(history.labels, *columns, strict=True))
    header = ["Project", "Actual", "Fitted", "Studentised error", "Leverage", "Cook's distance"]
    return Block(
        "Influence",
        "Leverage is how unusual a project's drivers are. Cook's distance is how far the equation "
        f"would move without it: look into any above {4 / len(rows):.2g}, which is 4 / projects.",
        [header, *(rows[row] for row in np.argsort(history.positions))],
        ("text", "amount", "amount", "figure"),
    )
