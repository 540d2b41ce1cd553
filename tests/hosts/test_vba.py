"""Formulas and the opening of workbooks, through the shipped VBA."""

from datetime import date

import openpyxl
import pytest

from addin.calling.examples import PAST
from addin.calling.registry import all_functions
from addin.excel import server
from addin.hosts import serving
from tests.hosts.shared import ESTIMATE, PROJECT, buttons, engine_rows
from workbook_templates.writing.book import new_book


def test_whole_columns_and_omitted_arguments(excel):
    arguments = [{"range": "A:C"}, "Cost", {"range": "E1:F2"}, None, "quantile forest"]
    assert excel.calculate("COST_PREDICT", arguments) == engine_rows(
        "COST_PREDICT", PAST.rows, "Cost", PROJECT, None, "quantile forest"
    )


def test_a_range_in_several_pieces_is_refused_rather_than_read_in_part(excel):
    arguments = [{"range": "A1:C9,A10:C17"}, *ESTIMATE[1:]]
    assert excel.calculate("COST_ESTIMATE", arguments) == [[{"error": "#VALUE!"}]]


def test_formulas_calculate_while_excels_toolbars_are_disabled(excel):
    assert not excel.excel.evaluate('Application.CommandBars("Standard").Controls(1).Enabled')
    assert excel.calculate("COST_ESTIMATE", ESTIMATE) == [[pytest.approx(450, rel=0.1)]]


@pytest.fixture
def received(monkeypatch):
    """The arguments that reach the engine."""
    seen = []
    monkeypatch.setattr(serving, "call", lambda _, *values, **__: seen.extend(values) or [[0.0]])
    return seen


@pytest.mark.parametrize(("is_1904", "epoch"), [(False, "1899-12-30"), (True, "1904-01-01")])
def test_dates_reach_the_engine_counted_from_1900(excel, received, is_1904, epoch):
    excel.is_1904, day = is_1904, date(2024, 3, 1)
    serial = float((day - date.fromisoformat(epoch)).days)
    excel.put("H1", [["Start", "Cost"], [serial, serial]])
    excel.range("H2").vba_set("NumberFormat", "yyyy-mm-dd")
    excel.calculate("COST_ESTIMATE", [{"range": "H1:I2"}, "Cost", {"range": "H2"}, {"range": "I2"}])
    assert received[:4] == [[["Start", "Cost"], [45352, serial]], "Cost", 45352, serial]


def test_1904_dates_are_not_mixed_with_an_array_that_may_hold_dates(excel):
    excel.is_1904 = True
    excel.put("H1", [[43890.0]])
    excel.range("H1").vba_set("NumberFormat", "yyyy-mm-dd")
    arguments = [*ESTIMATE[:2], {"range": "H1"}, [43890.0]]
    assert excel.calculate("COST_WHY", ["COST_ESTIMATE", *arguments]) == [[serving.MIXED_DATES]]


def test_the_wizard_gets_each_functions_help(excel):
    excel.raise_event("Workbook_Open")
    assert excel.described == {
        name: [function.summary, *(argument.help for argument in function.arguments)]
        for name, function in all_functions().items()
    }


def test_a_broken_install_is_tried_and_reported_once_until_repair(excel):
    excel.system.starts_python = False
    for _ in range(5):
        assert excel.calculate("COST_ESTIMATE", ESTIMATE) == [[{"error": "#N/A"}]]
    [message] = excel.messages()
    assert "Check installation" in message
    assert excel.system.starts == 1
    assert excel.calculate("COST_WHY", ["COST_ESTIMATE"]) == [[message]]
    excel.system.starts_python = True
    assert excel.press(buttons()["Repair formulas"]) == []
    assert excel.calculate("COST_ESTIMATE", ESTIMATE) == [[pytest.approx(450, rel=0.1)]]


def test_an_add_in_from_another_version_gives_no_numbers(excel, monkeypatch):
    monkeypatch.setattr(server.registry, "build_id", lambda: "newer")
    assert excel.calculate("COST_ESTIMATE", ESTIMATE) == [[{"error": "#N/A"}]]
    assert "costgrove install" in excel.messages()[0]


def test_a_colleagues_workbook_is_relinked_on_opening(excel):
    others = [r"C:\Rates.xlsx", r"C:\NotCostgrove.xlam"]
    excel.links = [r"C:\Users\Colleague\XLSTART\COSTGROVE.xlam", *others]
    excel.raise_event("host_WorkbookOpen", excel.book)
    assert "Colleague" in excel.links[0]  # Excel's objects may fail until it is activated
    excel.raise_event("host_WorkbookActivate", excel.book)
    assert excel.links == [excel.own_book.vba_get("FullName"), *others]


@pytest.mark.parametrize("is_ours", [True, False])
def test_only_generated_workbooks_have_their_formulas_entered_again(excel, tmp_path, is_ours):
    path = tmp_path / "book.xlsx"
    with new_book(path) as book:
        sheet = book.add_sheet("Inputs").worksheet
        sheet.write_formula("A1", "=SUM(1,2)")
        sheet.write_dynamic_array_formula("A2", "=_xludf.COST_MEAN(1)")
        sheet.write_string("A5", "COST_MEAN(1)")
        sheet.write_array_formula("A3:B4", "{=COST_PREDICT(1)}")
    excel.open(path)
    excel.comments = openpyxl.load_workbook(path).properties.description if is_ours else ""
    entered = []
    with pytest.MonkeyPatch.context() as patch:
        cells = type(excel.range("A1"))
        patch.setattr(
            cells, "vba_set", lambda cell, *how, **_: entered.append((cell.Address(), *how[:2]))
        )
        excel.raise_opening_events()
        excel.raise_event("host_WorkbookActivate", excel.book)
    again = [
        ("$A$2", "Formula2", "=COST_MEAN(1)"),
        ("$A$3:$B$4", "FormulaArray", "=COST_PREDICT(1)"),
    ]
    assert entered == (again if is_ours else [])


def test_opening_does_not_visit_other_formulas(excel, tmp_path, monkeypatch):
    with new_book(tmp_path / "published.xlsx") as book:
        book.add_sheet("Trees").worksheet.write_column("A1", ["=1+1"] * 50)
    excel.open(tmp_path / "published.xlsx")
    excel.comments, read = "Written by Costgrove", []
    cells = type(excel.range("A1"))
    get = cells.vba_get
    monkeypatch.setattr(
        cells, "vba_get", lambda *how, **named: read.append(how) or get(*how, **named)
    )
    excel.raise_opening_events()
    assert 0 < len(read) < 5


@pytest.mark.parametrize(("formula", "is_ours"), [("=SUM(1)", False), ("=COST_MEAN(1)", True)])
def test_a_protected_sheet_is_reported_only_if_it_has_our_formulas(excel, formula, is_ours):
    excel.comments = "Written by Costgrove"
    excel.range("H1").vba_set("Formula", formula)
    excel.range("H1").vba_get("Worksheet").vba_get("Protect")
    excel.raise_opening_events()
    assert ("Repair formulas" in str(excel.status())) == is_ours
    assert len(excel.press(buttons()["Repair formulas"])) == is_ours
