"""What the tests of every host have in common."""

import time
import zipfile
from xml.etree import ElementTree

import openpyxl
import pytest
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

import addin
from addin.calling.examples import PAST
from addin.excel.settings import SHIPPED_ADDIN

PROJECT = [["Tonnes", "Material"], [45, "Steel"]]
ESTIMATE = [{"range": "A1:C17"}, "Cost", {"range": "E1:F1"}, {"range": "E2:F2"}]


def ribbon():
    with zipfile.ZipFile(SHIPPED_ADDIN) as package:
        return ElementTree.fromstring(package.read("customUI/customUI14.xml"))


def buttons():
    return {each.get("label"): each.attrib for each in ribbon().iterfind(".//{*}button")}


def engine_rows(name, *arguments, addresses=None):
    """What a host should show: the rows of `addin.call`, with numbers to 1e-9."""

    def shown(cell):
        if isinstance(cell, addin.CellError):
            return {"error": cell.code}
        if isinstance(cell, float):
            return pytest.approx(cell, rel=1e-9)
        return "" if cell is None else cell

    return [list(map(shown, row)) for row in addin.call(name, *arguments, addresses=addresses)]


def example_on_sheet(excel, function):
    """Puts the example's ranges in a new workbook. Gives its arguments and the expected rows."""
    excel.new_book()
    arguments, addresses, top = [], [], 1
    for given in function.example.arguments:
        if hasattr(given, "rows"):
            bottom, right = top + len(given.rows) - 1, xl_col_to_name(len(given.rows[0]) - 1)
            addresses.append(f"Sheet1!A{top}:{right}{bottom}")
            arguments.append({"range": addresses[-1]})
            excel.put(f"A{top}", given.rows)
            top = bottom + 2
        else:
            addresses.append("")
            arguments.append(given)
    return arguments, engine_rows(function.name, *function.example_arguments(), addresses=addresses)


def press_new_estimator_then_run(windows, excel):
    folder = windows.path(r"C:\Offres été")
    folder.mkdir()
    with xlsxwriter.Workbook(folder / "bids.xlsx") as book:
        sheet = book.add_worksheet("Passé")
        for row, values in enumerate([["Tonnes", "Material", "Coût"], *PAST.rows[1:]]):
            sheet.write_row(row, 0, values)
    excel.open(r"C:\Offres été\bids.xlsx")
    excel.select("C2")

    assert excel.press(buttons()["New estimator"], "Coût") == []
    assert excel.finish_job() == []
    assert "Inputs" in openpyxl.load_workbook(folder / "bids estimator.xlsx").sheetnames
    deadline = time.monotonic() + 30
    while not windows.path(r"C:\opened.xlsx").exists():
        assert time.monotonic() < deadline, "the result was not opened"
        time.sleep(0.2)

    excel.open(r"C:\Offres été\bids estimator.xlsx")
    assert excel.press(buttons()["Run"]) == []
    [warning] = excel.finish_job()
    assert "nothing to estimate yet" in warning
    assert (folder / "bids estimator report.xlsx").exists()
    assert not list(windows.profile.rglob("bids*"))
