"""A CER's equation, statistics, classical intervals and influential rows."""

import numpy as np

from pyengine.evidence.metrics import statistics
from pyengine.inside import inside
from pyengine.methods import cer as cer_method
from pyengine.methods.cer import Cer, solve_cer
from pyengine.methods.cer_statistics import CerStatistics
from pyengine.methods.equation import PRODUCTS, notation
from pyengine.methods.regression import LEAST_SQUARES, LOG_LEAST_SQUARES
from pyengine.model import Model
from pyengine.rows import Floats
from pyengine.table import CellError, History
from pyengine.table.cells import listing
from pyengine.workings.blocks import Block, NewProjects


def cer_of(model: Model) -> Cer:
    """A model keeps only the equation, so its statistics need the rows solved again."""
    options = {o.name: model.options.get(o.name, o.default) for o in cer_method.METHOD.options}
    rows = model.history.rows.with_drivers(inside(model).kept)
    return solve_cer(rows, model.estimator.scale, **options)  # type: ignore[arg-type]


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
        held, errors = statistics(actual, held_out), figures.errors_of(held_out)
        spe, bias, error = held.spe, held.bias, np.sqrt(np.mean(errors**2))
        r2 = figures.r2_of(errors)
    space = {LEAST_SQUARES: "amounts", LOG_LEAST_SQUARES: "logs"}.get(
        cer.fit, "shares of the estimate"
    )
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
    about += " The history is too slight to hold projects out." * (held_out is None)
    return Block("Statistics", about, rows)


def intervals(cer: Cer, projects: NewProjects, confidence: float) -> list[Block]:
    if not projects.names:
        return []
    equation, values = cer.equation, projects.values
    possible = np.isfinite(equation.forecast(values).centre)
    with np.errstate(all="ignore"):
        figures = np.column_stack(
            [equation.value(values), *CerStatistics(cer).interval(values, confidence)]
        )
    rows: list[list[object]] = [["Project", equation.gives.title(), "Low", "High", "Note"]]
    for row, name in enumerate(projects.names):
        problem = projects.problems[row]
        if not (problem or possible[row]):
            problem = equation.refusal(values[row], cer.rows.drivers)
        numbers = [CellError("#VALUE!", problem)] * 3 if problem else figures[row].tolist()
        rows.append([name, *numbers, problem or projects.notes[row]])
    about = (
        f"The textbook {100 * confidence:g}% prediction interval. It takes the equation's form and "
        "drivers on trust, so budget from the calibrated interval, which does not."
    )
    return [
        Block("Classical interval", about, rows, ("text", "amount", "amount", "amount", "prose"))
    ]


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
