"""The default forest as formulas: its trend, then a walk down each tree."""

from operator import mul, sub

import numpy as np

from pyengine.core import MOST_LEVERAGE, UNKNOWN_STATE
from pyengine.methods import Trees
from pyengine.methods.forest import Forest, PosteriorCovariance, Surface, Trend
from workbook_templates.sharing.published import expressions as xl
from workbook_templates.sharing.published.expressions import Expression, literal, total
from workbook_templates.sharing.published.steps import Labelled, StepRange
from workbook_templates.sharing.published.terms import Inputs, term_formulas
from workbook_templates.sharing.published.working_sheet import WorkingSheet

_PATHS = (
    "Each cell is the row of Splits that a project has reached in a tree. A negative number is "
    "the row of Leaves where it ends."
)
_FIRST_ENTRY = 2  # the row under the header of Splits or Leaves


def forest(work: WorkingSheet, fitted: Forest, inputs: Inputs) -> tuple[Expression, Expression]:
    """Return the forecast's centre and spread, on the working scale."""
    trend, leverage = _trend(work, fitted.trend, inputs)
    labelled = term_formulas(work, fitted.terms, inputs)
    work.section("Terms that the trees split on")
    terms = work.steps([(f"{n}. {name}", term) for n, (name, term) in enumerate(labelled, 1)])
    is_leaf = fitted.trees.children[:, 0] == np.arange(len(fitted.trees.term))
    leaves = _walk(work, fitted.trees, is_leaf, terms)
    columns = {"Leaf correction": fitted.correction[is_leaf], "Leaf spread": fitted.spread[is_leaf]}
    trees, means = [f"Tree {n + 1}" for n in range(len(leaves))], []
    for name, column in zip(columns, work.constants.sheet("Leaves", columns), strict=True):
        work.section(f"{name} in each tree")
        found = work.named(trees, (xl.INDEX(column, -leaf) for leaf in leaves))
        means.append(work.step(f"{name}: average", xl.AVERAGE(found.range)))
    effect = fitted.size_effect
    size = xl.clip(trend, effect.low, effect.high) - (effect.low + effect.high) / 2
    factor = work.step("Effect of size on the error", xl.EXP(effect.slope * size))
    return trend + means[0], means[1] * xl.SQRT(1 + leverage) * factor


def _trend(work: WorkingSheet, trend: Trend, inputs: Inputs) -> tuple[Expression, Expression]:
    surface = trend.surface
    labelled = [("Constant", 1.0), *term_formulas(work, trend.terms, inputs)]
    if trend.parts:
        labelled += _parts(work, trend, [literal(term) for _, term in labelled[1:]], inputs)
    work.section("Terms of the trend")
    terms = work.steps(labelled)
    level, levels = literal(0), ["Every project"] * len(surface.line.offsets)
    for widest in (inputs[index] for index in trend.widest):
        assert widest.state
        level, levels = widest.state, [widest.named(state) for state in range(len(levels))]
    offsets, own_variance = work.constants.columns(
        "The category with most values",
        levels,
        {"Offset": surface.line.offsets, "Its variance": surface.posterior.offset_variance},
    )
    place = work.step("Its row among the category's offsets", level + 1)
    [slopes] = work.sums("Linear part", {"Coefficient": surface.line.coefficients}, terms)
    line = work.step("Linear part of the trend", slopes + xl.INDEX(offsets, place))

    curve = _curve(work, surface, terms, level)
    whole = work.step("Trend", line + curve)
    leverage = _leverage(work, surface.posterior, terms, levels, place)
    leverage += xl.INDEX(own_variance, place)
    return whole, work.step("Leverage: uncertainty in the trend", xl.MIN(leverage, MOST_LEVERAGE))


def _parts(work: WorkingSheet, trend: Trend, terms: list[Expression], inputs: Inputs) -> Labelled:
    """Add the steps of Parts.columns."""
    parts, scaler = trend.parts, trend.terms.standardiser
    assert parts
    given = [inputs[index] for index in scaler.drivers[parts.numbers]]
    rates = work.numbers(
        "Rates, over the fixed part", [each.name for each in given], parts.rates.tolist()
    )
    work.section("Parts of the cost, over the fixed part")
    amounts = []
    for at, own, rate in zip(parts.numbers, given, rates, strict=True):
        as_term = xl.EXP(terms[at] * scaler.deviation[at] + scaler.mean[at]) - scaler.shift[at]
        quantity = xl.IF(
            own.is_known, xl.MIN(own.number, as_term), xl.IF(own.is_in(UNKNOWN_STATE), as_term, 0)
        )
        amounts.append(work.step(f"{own.name}: its part", xl.MAX(quantity, 0) * rate))
    whole = work.step("Sum of the parts", 1 + total(amounts))
    shares = [
        (f"{own.name}: its share", each / whole) for own, each in zip(given, amounts, strict=True)
    ]
    return [("Logarithm of the sum", xl.LN(whole)), *shares]


def _curve(work: WorkingSheet, surface: Surface, terms: StepRange, level: Expression) -> Expression:
    kernel = surface.kernel
    work.section("Terms, scaled by their relevance")
    scaled = work.named(terms.labels, map(mul, terms, kernel.scaling))
    names = [f"Inducing point {number + 1}" for number in range(len(surface.dual_coef))]
    inducing_points = work.constants.columns(
        "Inducing points: means of five or more past projects' scaled terms",
        terms.labels,
        dict(zip(names, kernel.inducing_points.matrix, strict=True)),
    )
    work.section("Distance to each inducing point")
    squares = [
        xl.SUMXMY2(scaled.range, point) + xl.IF(level.equals(own), 0, kernel.level_distance)
        for point, own in zip(inducing_points, kernel.inducing_points.level, strict=True)
    ]
    distance = work.named(names, map(xl.SQRT, squares)).range
    [dual] = work.constants.columns("Kernel part", names, {"Dual coefficient": surface.dual_coef})
    matern = (1 + distance) * xl.EXP(-distance)
    return work.step("Kernel part of the trend", xl.SUMPRODUCT(dual, matern))


def _leverage(
    work: WorkingSheet,
    posterior: PosteriorCovariance,
    terms: StepRange,
    levels: list[str],
    place: Expression,
) -> Expression:
    names = [f"{number}. {label}" for number, label in enumerate(terms.labels, 1)]
    by_term = dict(zip(names, posterior.level_means.T, strict=True))
    means = work.constants.columns("Mean terms in each category", levels, by_term)
    work.section("Terms, less their means in the project's category")
    centred = work.named(terms.labels, map(sub, terms, (xl.INDEX(mean, place) for mean in means)))
    work.section("The same, times the coefficients' covariance")
    products = work.sums(
        "Covariance", dict(zip(names, posterior.covariance.T, strict=True)), centred
    )
    return xl.SUMPRODUCT(centred.range, work.named(terms.labels, products).range)


def _walk(
    work: WorkingSheet, trees: Trees, is_leaf: np.ndarray, terms: StepRange
) -> list[Expression]:
    """Add the steps down each tree, and return the negated row of each leaf reached."""
    splits = ~is_leaf
    row = np.where(is_leaf, 1 - _FIRST_ENTRY - is_leaf.cumsum(), _FIRST_ENTRY - 1 + splits.cumsum())
    term, threshold, below, above = work.constants.sheet(
        "Splits",
        {
            "Split term": trees.term[splits] + 1,
            "Split threshold": trees.threshold[splits],
            "Next if below": row[trees.children[splits, 0]],
            "Next if above": row[trees.children[splits, 1]],
        },
    )
    paths = WorkingSheet(work.projects, "Paths", _PATHS)
    work.extra_sheets.append(paths)
    leaves = []
    for number, root in enumerate(trees.roots, 1):
        at, reached, depth = literal(row[root]), np.array([root]), 0
        while len(reached := reached[splits[reached]]):
            reached, depth = trees.children[reached].ravel(), depth + 1
            is_above = xl.INDEX(terms.range, xl.INDEX(term, at)) > xl.INDEX(threshold, at)
            onward = xl.IF(is_above, xl.INDEX(above, at), xl.INDEX(below, at))
            at = paths.step(f"Tree {number}, step {depth}", xl.IF(at < 0, at, onward))
        leaves.append(at)
    return leaves
