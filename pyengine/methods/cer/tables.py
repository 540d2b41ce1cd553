"""A CER's equation, statistics, classical intervals and influential rows."""

import numpy as np

from pyengine.calibration import penalise_refusals
from pyengine.core import Block, FitContext, Flags, Floats, NewProjects, are_categories, are_gaps
from pyengine.methods.cer.equation import PRODUCTS, WITH_CONSTANT
from pyengine.methods.cer.regression import LEAST_SQUARES, LOG_LEAST_SQUARES
from pyengine.methods.cer.solving import Cer, solve_again
from pyengine.methods.cer.statistics import CerStatistics
from pyengine.methods.term_names import notation
from pyengine.table import CellError, join_names, pluralise, truncate

_MOST_LISTED = 500
_SPACES = {LEAST_SQUARES: "amounts", LOG_LEAST_SQUARES: "logs"}


def workings(context: FitContext, projects: NewProjects, confidence: float) -> list[Block]:
    """The equation, its statistics, and the classical interval of each new project."""
    past = context.past()
    cer = solve_again(past.rows, context.scale, context.options)
    equation, figures = cer.equation, CerStatistics(cer)
    article = "An" if equation.form == "exponential" else "A"
    about = f"{article} {equation.form} CER by {fit_name(cer.fit)}{', times PING' * cer.with_ping}."
    about += notation(cer.variables.names(cer.rows.drivers), cer.rows.drivers)
    return [
        Block("Equation", equation.text(context.target, cer.rows.drivers), role="equation"),
        Block("Estimates", f"The {equation.gives}. {about}"),
        _coefficients(figures),
        _statistics(figures, past.held_out),
        *_imputed_values(cer),
        *_intervals(cer, projects, confidence),
    ]


def fit_name(fit: str) -> str:
    """Return a fit's name as it is written in a sentence."""
    return fit if "squares" in fit else fit.upper()


def diagnostics(context: FitContext) -> list[Block]:
    """The influence table, unless the history is too long to list."""
    return [influence(context)] if context.rows_used <= _MOST_LISTED else []


def _imputed_values(cer: Cer) -> list[Block]:
    """What stands for each unknown value, which a reader needs to recompute the fit."""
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
    first = ["Constant"] * (form in WITH_CONSTANT) + ["ln Multiplier"] * (form in PRODUCTS)
    vif = [np.nan] * len(first) + figures.vif.tolist()
    columns = cer.coefficients, figures.coefficient_errors, figures.t, figures.p, vif
    rows = [list(row) for row in zip(first + terms, *columns, strict=True)]
    if form in PRODUCTS:
        _, log, error, *_ = rows[len(first) - 1]
        rows.insert(len(first) - 1, ["Multiplier", np.exp(log), np.exp(log) * error, *[np.nan] * 3])
    about = "A VIF above 10 means that other terms nearly repeat this one."
    about += " These come before PING." * cer.with_ping
    if held := np.compress(~cer.are_free, first + terms).tolist():
        about += (
            f" Fixed or on a bound, and so counted as known: {join_names(held, 8)}. The calibrated "
            "interval does not rely on that."
        )
    if cer.stepwise:
        about += " Stepwise chose the terms, so t and p flatter them."
    elif absent := [name for name in cer.offered.names(cer.rows.drivers) if name not in names]:
        about += f" Left out, as other terms determine them: {join_names(absent, 8)}."
    return Block(
        "Coefficients",
        about,
        [["Term", "Coefficient", "Standard error", "t", "p", "VIF"], *rows],
        role="statistics",
    )


def _statistics(figures: CerStatistics, held_out: Floats | None) -> Block:
    cer, none = figures.cer, np.nan
    actual, (f, p) = cer.rows.target, figures.f
    spe = bias = r2 = error = none
    if held_out is not None:
        errors = figures.errors_of(
            cer.scale.inverse(penalise_refusals(cer.scale.forward(held_out), cer.rows, cer.scale))
        )
        given = held_out != 0
        shares = (held_out - actual)[given] / np.abs(held_out[given])
        spe, bias, r2 = np.sqrt(np.nanmean(shares**2)), np.nanmean(shares), figures.r2_of(errors)
        error = np.sqrt(np.mean(errors**2)) if cer.fit in _SPACES else spe
    space = _SPACES.get(cer.fit, "shares of the estimate")
    rows: list[list[object]] = [
        ["Statistic", "Fitted", "Held out"],
        ["SPE", figures.spe, spe],
        ["Bias", figures.bias, bias],
        ["Standard error", figures.standard_error, error],
        ["R²", figures.r2_of(figures.errors), r2],
        ["Adjusted R² of amounts", figures.adjusted_r2, none],
        ["F", f, none],
        ["p of F", p, none],
        ["Projects", len(actual), none],
        ["Degrees of freedom", cer.df, none],
        *[["PING", cer.ping, none] for _ in range(cer.fit == LOG_LEAST_SQUARES)],
    ]
    about = (
        f"SPE and bias are shares of the estimate; a bias above 0 runs high. Standard error, R² "
        f"and F are of {space}. The fitted SPE and standard error divide by the degrees of "
        "freedom, so they exceed those that divide by the number of projects. R² is centred on "
        "the mean for every form. Compare different fits by the adjusted R² of amounts."
    )
    about += " A factor's F is uncentred: it tests against zero." * figures.tests_against_zero
    if held_out is None:
        about += " The fit fails when projects are held out, so it has no held-out figures."
    elif refused := int(np.isnan(held_out).sum()):
        about += (
            f" The equation gave no possible cost for {pluralise(refused, 'held-out project')}, "
            "which the held-out SPE and bias leave out."
        )
    return Block("Statistics", about, rows, role="statistics")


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
    lacking = lacks_a_driver(cer, values)
    figures[lacking, 1:] = np.nan
    rows: list[list[object]] = [["Project", equation.gives.title(), "Low", "High", "Note"]]
    for row, name in enumerate(projects.names):
        problem, note = projects.problems[row], projects.notes[row]
        if not (problem or possible[row]):
            problem = equation.refusal(values[row], cer.rows.drivers)
        if lacking[row]:
            note = truncate(f"The textbook interval needs every driver known. {note}".strip())
        numbers = [CellError("#VALUE!", problem)] * 3 if problem else figures[row].tolist()
        rows.append([name, *numbers, problem or note])
    about = (
        f"The textbook {100 * confidence:g}% prediction interval. It takes the equation's form and "
        "drivers on trust, so budget from the calibrated interval, which does not."
    )
    return [
        Block("Classical interval", about, rows, ("text", "amount", "amount", "amount", "prose"))
    ]


def lacks_a_driver(cer: Cer, values: Floats) -> Flags:
    """Return which projects lack a driver that the equation uses."""
    unknown = are_gaps(values, are_categories(cer.rows.drivers))
    return np.asarray(unknown[:, cer.variables.driver].any(axis=1))


def influence(context: FitContext) -> Block:
    """How much each past project sways the equation."""
    history = context.past()
    cer = solve_again(history.rows, context.scale, context.options)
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
