import pytest

import addin
import pyengine
from addin import CellError, call
from addin.calling.examples import PAST

HISTORY = PAST.rows
HEADERS = [["Tonnes", "Material"]]
PROJECTS = [*HEADERS, [45, "Steel"], [None, None], [CellError("#REF!"), "Steel"], [35, "Alloy"]]
ERROR = CellError("#VALUE!")
ONE_CELL = [
    ("COST_ESTIMATE",),
    ("COST_MEAN",),
    ("COST_PERCENTILE", 80),
    ("COST_CHANCE_UNDER", 460),
]


def one(name, project, *more, **where):
    [[cell]] = call(name, HISTORY, "Cost", HEADERS, [project], *more, **where)
    return cell


@pytest.mark.parametrize("method", pyengine.METHODS)
def test_cells_hold_the_engines_numbers(method):
    cells = call("COST_PREDICT", HISTORY, "Cost", PROJECTS, 90, method)
    try:
        model = pyengine.fit(HISTORY, "Cost", method)
    except pyengine.InputError:
        assert cells[1][:3] == [ERROR] * 3
    else:
        assert cells == model.predict(PROJECTS, 0.9).cells()


def test_rows_keep_their_places_and_a_failed_one_spoils_no_other():
    where = ["", "", "Inputs!B5:C9"]
    header, steel, blank, failed, alloy = call(
        "COST_PREDICT", HISTORY, "Cost", PROJECTS, addresses=where
    )
    assert header == ["Estimate", "Low", "High", "Note"]
    assert steel[1] < steel[0] < steel[2] < alloy[0]
    assert blank == [None] * 4
    assert failed[:3] == [ERROR] * 3
    assert "Inputs!B8" in failed[3]


def test_a_refused_table_keeps_its_height_and_gives_the_cause():
    rows = call("COST_PREDICT", HISTORY, "Price", PROJECTS)
    assert [row[:3] for row in rows[1:]] == [[ERROR] * 3, [None] * 3, [ERROR] * 3, [ERROR] * 3]
    assert "Price" in rows[1][3]


def test_a_refusal_shows_even_with_no_project_filled_in():
    rows = call("COST_PREDICT", HISTORY, "Price", [*HEADERS, [None, None], [None, None]])
    assert len(rows) == 3
    assert "Price" in rows[1][3]


def test_one_cell_forms_agree_with_the_table_and_each_other():
    project = [45, "Steel"]
    _, (estimate, low, high, _) = call("COST_PREDICT", HISTORY, "Cost", [*HEADERS, project])
    assert one("COST_ESTIMATE", project) == estimate
    for level, amount in (15, low), ("50%", estimate), (0.85, high):
        assert one("COST_PERCENTILE", project, level) == pytest.approx(amount, rel=1e-9)
    assert one("COST_CHANCE_UNDER", project, high) == pytest.approx(0.85, rel=1e-6)
    assert one("COST_MEAN", project) == pyengine.fit(HISTORY, "Cost").mean([*HEADERS, project])[0]


def test_a_project_may_run_down_a_column():
    down = call("COST_ESTIMATE", HISTORY, "Cost", [["Material"], ["Tonnes"]], [["Steel"], [45]])
    assert down == [[one("COST_ESTIMATE", [45, "Steel"])]]


@pytest.mark.parametrize("form", ONE_CELL, ids=lambda form: form[0])
def test_a_blank_project_is_blank_and_a_bad_one_is_an_error_that_why_explains(form):
    name, *more = form
    assert one(name, [None, None], *more) is None
    assert one(name, ["heavy", "Steel"], *more) == ERROR
    where = ["", "", "", "Inputs!$B$1:$C$1", "Inputs!B40:C40"]
    arguments = name, HISTORY, "Cost", HEADERS, [["heavy", "Steel"]], *more
    [[why]] = call("COST_WHY", *arguments, addresses=where)
    assert "Inputs!B40" in why
    assert call("COST_WHY", name, HISTORY, "Cost", HEADERS, [[45, "Steel"]], *more) == [[""]]


@pytest.mark.parametrize(
    "address", ["Inputs!B1:C1", "Inputs!D4:D5", "Inputs!$B$7:$C$7", "'Plan 2030'!B70:C70"]
)
def test_a_note_names_the_projects_own_cell(address):
    note = one("COST_NOTE", [45, "Timber"], addresses=["", "", "Other!A9:B9", address])
    sheet, _, cells = address.replace("$", "").partition("!")
    assert f"{sheet}!{cells.partition(':')[2]} " in note


@pytest.mark.parametrize(
    "budget",
    [None, "", "lots", "1,500", "5 kg", "$2m", "TRUE", True, [[1, 2]], CellError("#N/A")],
    ids=repr,
)
def test_a_budget_that_is_not_a_number_is_refused(budget):
    result = one("COST_CHANCE_UNDER", [45, "Steel"], budget)
    assert result == ERROR
    assert "budget" in result.reason


def test_headers_and_project_of_different_widths_are_refused():
    assert "2 headers but 3 cells" in one("COST_ESTIMATE", [1, 45, "Steel"]).reason


def test_an_error_in_the_history_is_named_where_each_caller_has_it():
    spoiled = [list(row) for row in HISTORY]
    spoiled[2][2] = addin.CellError("#DIV/0!")
    for address, cell in ("Old!A1:C17", "Old!C3"), ("New!B11:D27", "New!D13"):
        assert cell in call("COST_PREDICT", spoiled, "Cost", PROJECTS, addresses=[address])[1][3]


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("ESTIMATE", ()),
        ("MEAN", ()),
        ("PERCENTILE", (0.8,)),
        ("CHANCE_UNDER", (500,)),
        ("NOTE", ()),
    ],
)
def test_a_block_of_projects_gives_the_column_that_filling_down_would(name, more):
    arguments = f"COST_{name}", PAST.rows, "Cost", [["Tonnes", "Material"]]
    rows = [[45, "Steel"], [None, None], ["heavy", "Alloy"], [35, "Timber"], [None, None]]
    block = addin.call(*arguments, rows, *more, addresses=["", "", "", "Plan!C1:D5"])
    for number, (row, [found]) in enumerate(zip(rows, block, strict=True), 1):
        where = ["", "", "", f"Plan!C{number}:D{number}"]
        [[alone]] = addin.call(*arguments, [row], *more, addresses=where)
        assert found == (pytest.approx(alone, rel=1e-9) if isinstance(alone, float) else alone)


def test_a_range_of_percentiles_keeps_its_shape():
    arguments = "COST_PERCENTILE", PAST.rows, "Cost", [["Tonnes", "Material"]]
    one, other = [45, "Steel"], [35, "Alloy"]
    _, first, second = addin.call("COST_PREDICT", PAST.rows, "Cost", [*arguments[3], one, other])
    bounds = [pytest.approx(row[1:3]) for row in (first, second)]
    assert addin.call(*arguments, [one, other], [[15, "85%"]]) == bounds
    assert [cell for [cell] in addin.call(*arguments, [one], [[0.15], [0.85]])] == bounds[0]
    assert "180" in addin.call(*arguments, [one], [[15, 180]])[0][0].reason
