"""The S-curve and the chart of drivers, which follow formulas on the hidden sheet."""

from typing import Any

from pyengine.table import Cell, cell_text
from workbook_templates.estimator.estimate.page import (
    BUDGET_ROW,
    CHART_COLUMN,
    NOTE_ROW,
    ONE_PROJECT,
    TOP,
    Page,
    if_estimated,
    position,
)
from workbook_templates.estimator.live import Cells, sized
from workbook_templates.estimator.status import stored_confidence
from workbook_templates.writing import Formula, SheetArea, SheetWriter, charts, styles

CHART_PIXELS = 350, 458
DRIVERS_SHOWN = 6
MARGIN = 1.3
CURVE = (0.02, *(step / 20 for step in range(1, 20)), 0.98)


def add_s_curve(page: Page, chance: Cell) -> None:
    """Chart the S-curve, with Low and High on it and a line to the budget's `chance`."""
    draft = page.draft
    levels = draft.add_list("Chance", CURVE)
    curve = sized(page.for_project("COST_PERCENTILE", [[each] for each in CURVE]), len(CURVE), 1)
    call = page.model.formula("COST_PERCENTILE", *ONE_PROJECT, levels.reference)
    amounts = draft.add_array("CostgroveCurve", if_estimated(call, "0"), _or_zero(curve))

    share = stored_confidence(draft)
    shown = SheetArea(page.sheet.name, TOP + 2, 1, 2).reference
    stored = _or_zero([[cell] for cell in page.results[1:3]])
    bounds = draft.add_array("CostgroveBounds", f"=IFERROR(1*{shown},0)", stored)
    ends = [[(1 - share) / 2], [(1 + share) / 2]]
    tails = draft.add_array("CostgroveTails", "=(1+{-1;1}*CostgroveConfidence)/2", ends)
    # From the budget up to the curve, then across to its chance. With no budget, it has no length.
    start, budget = _or_zero(curve)[0][0], draft.estimator.choices.budget
    corner = [[budget, 0], [budget, chance], [start, chance]]
    guide = draft.add_array(
        "CostgroveGuide",
        "=IF(ISNUMBER(CostgroveChance),{1,0;1,0;0,0}*ChosenBudget+{0,0;0,1;0,1}*CostgroveChance,"
        "{1,0;1,0;0,0}*MIN(CostgroveCurve))+{0,0;0,0;1,0}*MIN(CostgroveCurve)",
        corner if isinstance(chance, float) else [[start, 0]] * 3,
    )
    chart = charts.new_chart(draft.book, "How sure is it?", "scatter")
    line = {"marker": {"type": "none"}, "line": {"color": styles.GREEN, "width": 2}}
    for name, x, y, style in (
        ("S-curve", amounts, levels, line),
        ("Low and High", bounds, tails, {"marker": charts.DOT | {"size": 8}}),
        ("Budget or goal", guide.column(0), guide.column(1), charts.GUIDE),
    ):
        chart.add_series({"name": name, **_series(x, y), **style})
    chart.set_x_axis(
        charts.axis(draft.estimator.settings.target, page.amount_format, crossing="min")
    )
    chart.set_y_axis(charts.axis("Chance of this or less", "0%", min=0, max=1, major_unit=0.25))
    width = CHART_PIXELS[0] if page.model.has_history else sum(CHART_PIXELS)
    _place(page.sheet, chart, 0, width)


def add_contributions(page: Page) -> None:
    """Chart the largest steps from the typical past project's estimate to this one's."""
    draft = page.draft
    shown = min(len({driver.column for driver in draft.history.schema.drivers}), DRIVERS_SHOWN)
    table = sized(page.for_project("COST_CONTRIBUTIONS"), shown + 2, 6)
    call = page.model.formula("COST_CONTRIBUTIONS", *ONE_PROJECT)
    area = draft.add_array("CostgroveSteps", if_estimated(call), table)
    at = table[0].index("Estimate so far") if "Estimate so far" in table[0] else None
    so_far = [None if at is None else row[at] for row in table[1:]]

    column = f"={position('Estimate so far', area.header.reference)}"
    draft.add_helper_cell("CostgroveSoFar", Formula(column, at and at + 1))

    def running(step: int) -> str:
        return f"INDEX(CostgroveSteps,{step + 2},CostgroveSoFar)"

    def change(after: Cell, before: Cell) -> float:
        return after - before if isinstance(after, float) and isinstance(before, float) else 0.0

    labels, steps = [], []
    for step in range(1, shown + 1):
        name, typical, own = (f"INDEX(CostgroveSteps,{step + 2},{n})" for n in (1, 2, 3))
        label = f'LEFT({name},26)&": "&{_short(own)}&" vs "&{_short(typical)}'
        driver, *values = table[step + 1][:3]
        stored = (
            driver and f"{cell_text(driver)[:26]}: {' vs '.join(map(_short_text, values[::-1]))}"
        )
        labels.append(Formula(if_estimated(f'IFERROR({label},"")'), stored))
        formula = f"=IFERROR({running(step)}-{running(step - 1)},0)"
        steps.append(Formula(formula, change(so_far[step], so_far[step - 1])))
    labels.append(Formula(if_estimated('"All others"'), "All others" * page.has_estimate))
    formula = f"=IFERROR(CostgroveEstimate-{running(shown)},0)"
    steps.append(Formula(formula, change(page.results[0], so_far[shown])))
    typical_estimate = Formula(if_estimated(running(0)), table[0][0] if at is None else so_far[0])
    page.line(BUDGET_ROW + 2, "A typical past project", typical_estimate, page.amount)

    chart = charts.new_chart(draft.book, "Why? This project against a typical one", "bar")
    names, lengths = draft.add_list("Driver", labels), draft.add_list("Step", steps)
    # Longer, invisible bars stretch the axis, which leaves room for the numbers.
    margins = draft.add_array(
        "CostgroveMargins",
        f"={MARGIN}*{lengths.reference}",
        [[MARGIN * _number(step.value)] for step in steps],
    )
    unseen = {"fill": {"none": True}, "border": {"none": True}, "overlap": 100, "gap": 50}
    chart.add_series({"name": "Margin", **_series(names, margins), **unseen})
    numbers = {"value": True, "num_format": page.amount_format, "font": charts.SMALL_FONT}
    style = {"fill": {"color": styles.GREEN}, "data_labels": numbers}
    chart.add_series({"name": "Change in the estimate", **_series(names, lengths), **style})
    no_lines: dict[str, Any] = {"major_gridlines": {"visible": False}}
    change_in = f"Change in {draft.estimator.settings.target}"
    chart.set_x_axis(charts.axis(change_in, page.amount_format, label_position="none", **no_lines))
    chart.set_y_axis(charts.axis("", reverse=True, interval_unit=1, crossing="max", **no_lines))
    _place(page.sheet, chart, CHART_PIXELS[0] + 6, CHART_PIXELS[1])


def _number(cell: Cell) -> float:
    return cell if isinstance(cell, float) else 0.0


def _or_zero(cells: Cells) -> Cells:
    return [[*map(_number, row)] for row in cells]


def _series(categories: SheetArea, values: SheetArea) -> dict[str, str]:
    return {"categories": f"={categories.reference}", "values": f"={values.reference}"}


def _place(sheet: SheetWriter, chart: Any, offset: int, width: int) -> None:
    chart.set_size({"width": width, "height": sheet.pixels_down(range(TOP, NOTE_ROW + 1)) - 4})
    options = {"object_position": 2, "x_offset": offset, "y_offset": 4}
    sheet.worksheet.insert_chart(TOP, CHART_COLUMN, chart, options)


def _short(cell: str) -> str:
    """Return a formula for a driver's value as a short label: numbers to 3 digits, or whole."""
    number = f"IF({cell}=0,0,ROUND({cell},MAX(0,2-INT(LOG10(ABS({cell}))))))"
    return f'IF(ISNUMBER({cell}),{number},IF(TRIM({cell})="","unknown",LEFT({cell},16)))'


def _short_text(cell: Cell) -> str:
    if isinstance(cell, float):
        return cell_text(float(round(cell) if abs(cell) >= 100 else f"{cell:.3g}"))
    return cell_text(cell)[:16] or "unknown"
