"""Published workbooks as files, and in formualizer, which has Excel's rule that TRUE is not 1."""

import re
from dataclasses import replace

import formualizer
import numpy as np
import openpyxl
import pytest
from openpyxl.formula import Tokenizer
from scipy.stats import linregress

import addin
from tests.engine import synthetic
from tests.sharing.books import estimator_of, figures, freshly_fitted, with_method, written
from tests.workbooks.books import costgrove, values
from workbook_templates.sharing.published import building, working_sheet
from workbook_templates.sharing.published.expressions import Expression, literal
from workbook_templates.sharing.published.methods import network

# Excel 2007 had them all.
OLD_FUNCTIONS = set(
    re.findall(
        r"\w+",
        """ABS AND ASINH AVERAGE COLUMN COS COUNTA EXACT EXP FIND IF IFERROR INDEX ISBLANK ISERROR
        ISLOGICAL ISNUMBER LEFT LEN LN LOWER MATCH MAX MIN NA OR RIGHT ROUND ROW SINH SQRT
        SUBSTITUTE SUMPRODUCT SUMXMY2 TANH TRIM""",
    )
)


@pytest.fixture(autouse=True)
def few_spare_rows(monkeypatch):
    """Each is a column of formulas to write and read back."""
    monkeypatch.setattr(building, "FEWEST_ROWS", 0)


def publish(estimator, folder):
    path = folder / "shared.xlsx"
    return path, costgrove("publish", written(estimator, folder / "book.xlsx"), "-o", path).stdout


@pytest.mark.parametrize(
    ("method", "options"),
    [("forest", {"trees": 3}), ("cer", {"form": "linear", "drivers": "all"}), ("network", {})],
    ids=str,
)
def test_no_step_relies_on_true_being_one(small, tmp_path, method, options):
    path, _ = publish(with_method(small, method, **options), tmp_path)
    book = formualizer.load_workbook(str(path))
    stored = openpyxl.load_workbook(path, data_only=True)
    rows = stored["Working"].iter_rows(min_row=4)
    steps = [
        (label.value, cell)
        for label, *cells in rows
        for cell in cells
        if cell.data_type == "n" and cell.value is not None
    ]
    # formualizer applies no text function, nor EXP, to a whole range.
    for row in stored["Spellings"].iter_rows(min_col=2):
        if isinstance(row[0].value, int):
            book.set_value("Spellings", row[0].row, 2, row[0].value)
    for label, cell in steps:
        if label.endswith(("looked up", "read as", "Kernel part of the trend")):
            book.set_value("Working", cell.row, cell.column, cell.value)
    book.evaluate_all()
    assert len(steps) > 500
    for label, cell in steps:
        value = book.get_value("Working", cell.row, cell.column)
        assert not isinstance(value, bool), label
        assert value == pytest.approx(cell.value, rel=1e-9, abs=1e-9), label


def test_formulas_suit_excel_2007_and_previews_show_the_estimates(small, tmp_path):
    path, _ = publish(small, tmp_path)
    book = openpyxl.load_workbook(path)
    cells = (cell for sheet in book for row in sheet.iter_rows(max_col=4) for cell in row)
    formulas = {getattr(c.value, "text", c.value) for c in cells if c.data_type == "f"}
    assert len(formulas) > 500
    for formula in formulas:
        calls = [token for token in Tokenizer(formula).items if token.type == "FUNC"]
        assert {call.value[:-1] for call in calls if call.subtype == "OPEN"} <= OLD_FUNCTIONS
        assert max(np.cumsum([1 if c.subtype == "OPEN" else -1 for c in calls]), default=0) <= 64
        assert len(formula) <= 8192
        assert "=1+1" not in formula
    expected = synthetic.figures(freshly_fitted(small).predict(small.inputs.rows))
    np.testing.assert_allclose(figures(values(path, "Results")[1:3]), expected, rtol=1e-9)


def test_a_model_too_large_for_formulas_is_published_as_values(small, tmp_path, monkeypatch):
    monkeypatch.setattr(working_sheet, "MOST_FORMULAS", 500)
    path, said = publish(small, tmp_path)
    assert "not live" in said
    assert "Working" not in openpyxl.load_workbook(path).sheetnames


def test_formulas_that_differ_from_the_engine_are_never_published(small, tmp_path, monkeypatch):
    monkeypatch.setattr(network, "_activate", lambda _, net: net)
    assert "do not give the engine's answer" in publish(with_method(small, "network"), tmp_path)[1]


def test_odd_entries_are_carried_over_in_a_form_that_stays_live(small, tmp_path):
    rows = [
        small.inputs.header,
        ["A", "OPD.", "Site #9", "$1,200", "very-high"],
        ["B", "rcm", "Leeds, UK", "large", None],
        ["Total", None, None, 1200, None],
    ]
    estimator = replace(small, inputs=replace(small.inputs, rows=rows))
    path, said = publish(estimator, tmp_path)
    assert "It is live" in said
    expected = synthetic.figures(freshly_fitted(small).predict(rows))
    np.testing.assert_allclose(figures(values(path, "Results")[1:4]), expected, rtol=1e-9)


def test_operators_are_bracketed_as_a_spreadsheet_needs():
    x, y = Expression("A1", 3.0), Expression("B1", 2.0)
    for formula, expected in [
        (-(x**2), -9),
        (literal(-2) ** y, 4),
        (x - (y - x), 4),
        (x / (y * x), 0.5),
        (y + -1.5 * x**2, -11.5),
        ((x**y) ** y, 81),
        (y ** (y**x), 256),
        ((x > y).equals(1) * 5, 5),
    ]:
        book = formualizer.Workbook()
        book.add_sheet("S")
        book.set_value("S", 1, 1, 3.0)
        book.set_value("S", 1, 2, 2.0)
        book.set_formula("S", 1, 3, f"={formula.text}")
        assert book.evaluate_cell("S", 1, 3) == formula.value == expected, formula.text


POWER_LAW = [["Mass", "Cost"]] + [
    [*pair]
    for pair in zip(
        (100, 150, 220, 300, 450, 600, 800, 1100), (12, 19, 20, 33, 36, 58, 55, 90), strict=True
    )
]


def test_formula_text_holds_the_textbook_equation():
    [[text]] = addin.call("COST_FORMULA", POWER_LAW, "Cost", [["mass"], ["'My sheet'!$B$2"]])
    assert re.search(r",0\.320284\d*\*'My sheet'!\$B\$2\^0\.79265\d*,NA\(\)\)$", text), text


@pytest.mark.parametrize("command", ["deploy", "publish"])
def test_a_shared_cer_shows_its_equation_coefficients_and_statistics(tmp_path, command):
    estimator = with_method(estimator_of(POWER_LAW, "Cost"), "cer")
    costgrove(command, written(estimator, tmp_path / "a.xlsx"), "-o", path := tmp_path / "b.xlsx")
    book = openpyxl.load_workbook(path)
    start, basis = ({row[0]: row[1] for row in book[name].values} for name in ("Start", "Basis"))
    line = linregress(*np.log(POWER_LAW[1:]).T)
    assert start["Equation"].endswith(f"Mass^{line.slope:.6g}")
    assert basis["Mass exponent"] == pytest.approx(line.slope)
    assert basis["Multiplier"] == pytest.approx(np.exp(line.intercept))
    assert basis["F"] == pytest.approx((line.slope / line.stderr) ** 2)
    if command == "publish":
        constants = {row[0]: row[1] for row in book["Constants"].values}
        assert constants["Mass: exponent"] == pytest.approx(line.slope)


@pytest.mark.parametrize(
    ("cells", "method", "reason"),
    [
        ([["Weight"], ["B2"]], None, "Name a cell for Mass"),
        ([["Mass"], [500.0]], None, "not its value"),
        ([["Mass"], ["B2+1"]], None, "one cell's address"),
        ([["Mass", "B2"]], None, "two rows"),
        ([["Mass"], ["B2"]], "forest", "not one equation"),
    ],
)
def test_formula_text_refuses(cells, method, reason):
    [[error]] = addin.call("COST_FORMULA", POWER_LAW, "Cost", cells, method)
    assert reason in error.reason
