from datetime import date, timedelta

import openpyxl
import pytest
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from openpyxl.utils import absolute_coordinate
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.table import Table, TableFormula

import pyengine
from pyengine import InputError
from pyengine.evidence.backtest_by_date import rolling_origin
from pyengine.table import read_sheets
from tests.workbooks.books import (
    HEADER,
    PROJECTS,
    as_rows,
    choices_of,
    column_row,
    costgrove,
    edited,
    figures,
    fill,
    input_cell,
    named,
    past_rows,
    rebuild,
    set_method,
    validation_of,
    values,
)


def test_settings_columns_and_inputs_survive_a_changed_history(book):
    crews = [n % 5 + 2 for n in range(37)]
    longer = [[*row, crew] for row, crew in zip(past_rows(37), crews, strict=True)]
    longer[-1][2] = "Oslo"
    with edited(book) as cells:
        cells["Past projects"].append(longer[-1][:-1])
        for row, value in enumerate(["Crew", *crews], 1):
            cells["Past projects"].cell(row, 7, value)
        named(cells, "Method")[0][0].value = "quantile forest"
        named(cells, "Confidence")[0][0].value = 0.8
        spare = named(cells, "MethodOptions")[-1]
        spare[0].value, spare[1].value = "seed", 3
        column_row(cells, "Maturity")[3].value = "High, Low, Medium"
        fill(cells, [PROJECTS[1]], first_row=230)
    output, said = rebuild(book)

    assert "1 new column to fill in: Crew" in said
    assert "entries below" in said
    inputs = values(output, "Projects")
    assert inputs[0] == [*HEADER[:-1], "Crew"]
    assert [inputs[row] for row in (0, 1, 2, 230)] == as_rows([*PROJECTS, PROJECTS[1]], inputs[0])
    columns = [["Column", "Order"], ["Maturity", "High, Low, Medium"]]
    model = pyengine.fit([[*HEADER, "Crew"], *longer], "Cost", "quantile forest", columns, seed=3)
    expected = figures(model.predict(as_rows([*PROJECTS, PROJECTS[1]], inputs[0]), 0.8))
    stored = values(output, "Results")
    assert [cell for row in (1, 2, 230) for cell in stored[row][:3]] == pytest.approx(expected)
    rebuilt = openpyxl.load_workbook(output)
    assert rebuilt["Past projects"].tables["HistoryTable"].ref == "A1:G38"
    assert any("Oslo" in row for row in rebuilt["Lists"].values)


def test_a_new_column_of_dates_is_called_a_date_and_shown_as_one(book):
    with edited(book) as cells:
        days = [date(2014, 1, 1) + timedelta(30 * n) for n in range(36)]
        for row, value in enumerate(["Handover", *days], 1):
            cells["Past projects"].cell(row, 7, value)
    output, _ = rebuild(book)
    columns = values(output, "ColumnsTable")
    assert ["Handover", "driver", "date"] in [row[:3] for row in columns]
    history = read_sheets(output).range("HistoryTable").rows
    model = pyengine.fit(history, "Cost", "cer", columns)
    assert "before 2014-" in rolling_origin(model, 6).stages[0].about


def test_inputs_prints_a_page_of_rows_or_all_that_are_used(book):
    assert openpyxl.load_workbook(book)["Inputs"].print_area == "'Inputs'!$A$1:$K$25"
    with edited(book) as cells:
        fill(cells, PROJECTS[:1], first_row=60)
    assert openpyxl.load_workbook(rebuild(book)[0])["Inputs"].print_area == "'Inputs'!$A$1:$K$70"


def test_a_new_driver_typed_beside_inputs_is_used_and_kept(book):
    crews = [n % 5 + 2 for n in range(36)]
    with edited(book) as cells:
        for row, value in enumerate(["Crew", *crews], 1):
            cells["Past projects"].cell(row, 7, value)
        cells["Inputs"]["L5"], cells["Inputs"]["L6"] = "crew", 4
        set_method(cells, "cer", drivers="all")
    output, said = rebuild(book)
    assert [row[-1] for row in values(output, "Projects")[:3]] == ["crew", 4, None]
    assert "Not carried" not in said
    assert "L7 (Crew) is blank" in costgrove("predict", book, book).stdout


@pytest.mark.parametrize("heading", ["Size", "Cost"])
def test_the_analysts_own_column_beside_inputs_is_not_taken_for_a_driver(book, heading):
    with edited(book) as cells:
        cells["Inputs"]["L5"], cells["Inputs"]["L6"] = heading, "=B6"
    output, _ = rebuild(book)
    assert values(output, "Projects")[:3] == as_rows(PROJECTS)
    assert openpyxl.load_workbook(output)["Inputs"]["L6"].value == "=B6"


def test_nothing_of_the_analysts_is_lost_unsaid_with_the_hidden_lists(book):
    with edited(book) as cells:
        cells["Lists"]["Z1"], cells["Start"]["F1"] = 1.07, "=Lists!Z1"
    assert "to cells that moved: Start!F1." in rebuild(book)[1]
    with edited(book) as cells:
        cells["Lists"].title = "Old"
        for name in cells.defined_names.values():
            name.attr_text = name.attr_text.replace("Lists!", "Old!")
        cells.create_sheet("lists")["A1"] = "mine"
    with pytest.raises(InputError, match="needs the sheet name Lists"):
        costgrove("new", book)


def test_a_table_that_the_history_has_grown_over_is_named(book):
    with edited(book) as cells:
        history = cells["Past projects"]
        history["F40"], history["F41"] = "Budget", 900
        history.add_table(Table(displayName="Budgets", ref="F40:F41"))
    assert "the table Budgets" in rebuild(book)[1]


def test_rebuilding_an_unchanged_estimator_changes_no_cell(book):
    first, _ = rebuild(book)
    second, said = rebuild(first)
    one, other = (openpyxl.load_workbook(path, data_only=True) for path in (first, second))
    assert {s.title: list(s.values) for s in one} == {s.title: list(s.values) for s in other}
    assert len(said.splitlines()) == 2


def test_quantities_and_the_choices_on_estimate_survive_and_give_the_stored_figures(book, model):
    typed = {"ChosenProject": "Tower", "ChosenBudget": 700, "TotalPercentile": 90}
    with edited(book) as cells:
        named(cells, "ProjectQuantities")[1][0].value = 3
        for name, value in typed.items():
            named(cells, name)[0][0].value = value
        cells["Estimate"]["A30"] = "=CostgroveEstimate*2"
    output, said = rebuild(book)
    assert len(said.splitlines()) == 2, said
    assert {name: values(output, name)[0][0] for name in typed} == typed
    assert openpyxl.load_workbook(output)["Estimate"]["A30"].value == "=CostgroveEstimate*2"
    total = model.total(as_rows(PROJECTS), [1, 3])
    expected = [total.mean, total.percentile(50), total.percentile(90)]
    assert values(output, "Totals") == [pytest.approx(expected)]
    chance = model.chance_under(PROJECTS[1] | {"Maturity": None}, 700)
    assert values(output, "CostgroveChance") == [pytest.approx(chance)]


def test_start_lists_the_chosen_methods_options_and_keeps_those_that_are_set(book):
    with edited(book) as cells:
        named(cells, "Method")[0][0].value = "cer"
        name, value = named(cells, "MethodOptions")[3]
        name.value, value.value = "Form", "linear"
    rows = values(rebuild(book)[0], "MethodOptions")[2:]
    assert rows[:3] == [["fit", None], ["Form", "linear"], ["drivers", None]]


def test_a_deleted_estimate_sheet_comes_back_even_with_no_drivers_to_chart(book):
    with edited(book) as cells:
        del cells["Estimate"]
        for name in HEADER[1:-1]:
            column_row(cells, name)[1].value = "ignore"
    output, _ = rebuild(book)
    assert values(output, "CostgroveEstimate") == [pytest.approx(values(output, "Results")[1][:1])]


def test_what_a_blank_means_is_kept_and_reaches_the_help_on_inputs(book):
    with edited(book) as cells:
        column_row(cells, "Size")[5].value = "none"
    kept = openpyxl.load_workbook(rebuild(book)[0])
    meaning = column_row(kept, "Size")[5]
    assert (meaning.value, column_row(kept, "Site")[5].value) == ("none", None)
    assert [cell.value for cell in choices_of(meaning)] == ["none", "unknown"]
    assert validation_of(input_cell(kept, 1, "Size")).prompt.endswith("Blank means none.")


def test_what_cannot_be_kept_is_named(book):
    with edited(book) as cells:
        cells["Past projects"]["E1"] = "Ripeness"
        cells["Inputs"]["L7"] = "in the way"
        cells["Start"].add_chart(BarChart(), "F2")
    output, said = rebuild(book)
    assert '"Maturity" is no longer in the history' in said
    assert "Low, Medium, High; opd" in said
    assert "needs these cells: Inputs!L7." in said
    assert "charts" in said
    assert values(output, "Projects")[1] == [*PROJECTS[0].values(), None]


def test_the_analysts_own_cells_sheets_names_and_notes_are_kept(book):
    with edited(book) as cells:
        rates = cells.create_sheet("My rates")
        rates.append(["Confidence", 0.035])
        rates["B1"].number_format = "0.0%"
        cells.defined_names["Rate"] = DefinedName("Rate", attr_text="'My rates'!$B$1")
        cells["Inputs"]["B207"] = "=SUM(B6:B205)*(1+Rate)"
        cells["Start"]["E12"] = "Agreed on Monday"
        cells["Past projects"]["D2"].comment = Comment("From the contract", "")
    output, said = rebuild(book)
    kept = openpyxl.load_workbook(output)
    assert list(kept["My rates"].values) == [("Confidence", 0.035)]
    assert kept["My rates"]["B1"].number_format == "0.0%"
    assert kept.defined_names["Rate"].attr_text == "'My rates'!$B$1"
    assert kept["Inputs"]["B207"].value == "=SUM(B6:B205)*(1+Rate)"
    assert kept["Start"]["E12"].value == "Agreed on Monday"
    assert kept["Past projects"]["D2"].comment.text == "From the contract"
    assert "Not carried" not in said


def test_a_formula_without_a_value_is_kept_and_is_never_taken_for_a_blank(book):
    with edited(book) as cells:
        input_cell(cells, 1, "Size").value = "=20*2"
    output, _ = rebuild(book)
    assert input_cell(openpyxl.load_workbook(output), 1, "Size").value == "=20*2"
    assert values(output, "Results")[1][0] == "#VALUE!"
    for path in (book, output):
        with pytest.raises(InputError, match=r"Inputs!J6 .*recalculate it and save"):
            costgrove("run", path)


def move_inputs(cells, down, across, results_across=0):
    """As inserting or deleting rows and columns does."""
    sheet = cells["Inputs"]
    for merged in list(sheet.merged_cells):
        sheet.unmerge_cells(str(merged))
    sheet.move_range("G5:K205", down, across)
    sheet.move_range("A5:F205", down, results_across)
    for name, area, shift in (
        ("Projects", "G5:K205", across),
        ("Results", "B5:E205", results_across),
        ("ProjectNames", "A6:A205", results_across),
        ("ProjectQuantities", "F6:F205", results_across),
    ):
        moved = CellRange(area)
        moved.shift(shift, down)
        cells.defined_names[name].attr_text = f"Inputs!{absolute_coordinate(moved.coord)}"


def test_inputs_stay_where_the_analyst_moved_them_so_formulas_still_hold(book):
    with edited(book) as cells:
        move_inputs(cells, 2, 1)
        cells["Inputs"]["G8"] = "=B8/K8"
    output, said = rebuild(book)
    kept = openpyxl.load_workbook(output)
    assert [kept["Inputs"][cell].value for cell in ("G8", "K8")] == ["=B8/K8", 40]
    assert named(kept, "Results")[1][0].coordinate == "B8"
    assert len(said.splitlines()) == 2


def test_a_formula_that_would_point_at_the_wrong_cell_is_not_kept_and_is_named(book):
    with edited(book) as cells:
        move_inputs(cells, -1, 0)
        cells.create_sheet("Mine").append(["=Inputs!B5", "=[2]Rates!A1", "=Target"])
    output, said = rebuild(book)
    assert "only as values" in said
    assert "Mine!A1, Mine!B1." in said
    assert [c.data_type == "f" for c in openpyxl.load_workbook(output)["Mine"][1]] == [
        False,
        False,
        True,
    ]
    assert values(output, "Projects")[:3] == as_rows(PROJECTS)


def test_a_calculated_column_still_fills_itself_down(book):
    formula = 'HistoryTable[[#This Row],[Method]]&"!"'
    with edited(book) as cells:
        table = cells["Past projects"].tables["HistoryTable"]
        table.tableColumns[0].calculatedColumnFormula = TableFormula(attr_text=formula)
        cells["Past projects"]["A2"] = f"={formula}"
    history = openpyxl.load_workbook(rebuild(book)[0])["Past projects"]
    column = history.tables["HistoryTable"].tableColumns[0]
    assert column.calculatedColumnFormula.attr_text == formula
    assert [history["A2"].value, history["A3"].value] == [f"={formula}", "P1"]


def test_a_new_target_takes_over_and_the_old_one_is_no_driver(book, tmp_path):
    costgrove("new", book, "--target", "size", "-o", tmp_path / "size.xlsx")
    assert values(tmp_path / "size.xlsx", "Target") == [["Size"]]
    roles = {row[0]: row[1] for row in values(tmp_path / "size.xlsx", "ColumnsTable")}
    assert (roles["Size"], roles["Cost"]) == ("target", "ignore")


@pytest.mark.parametrize("command", ["new", "run"])
def test_a_column_inserted_among_the_settings_does_not_reset_the_method(book, command):
    with edited(book) as cells:
        cells.defined_names["MethodOptions"].attr_text = "Start!$A$14:$C$21"
    with pytest.raises(InputError, match="Start!A14:C21 must be two columns"):
        costgrove(command, book)


@pytest.mark.parametrize("command", ["new", "run"])
def test_a_newer_format_is_refused(book, command):
    with edited(book) as cells:
        named(cells, "CostgroveFormat")[0][0].value = 2
    with pytest.raises(InputError, match=r"format 2 .*Upgrade Costgrove"):
        costgrove(command, book)
