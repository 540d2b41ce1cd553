"""A production workbook's live tables in LibreOffice, with the add-in and without it."""

import openpyxl
import pytest

from workbook_templates.production import sample

MISSING = {"error": "#N/A"}


def assert_only_the_figures_fail(calc, path, cause):
    stored = openpyxl.load_workbook(path, data_only=True)
    for sheet, labels in {"Results": "A4:A24", "S-curve": "A3:A42"}.items():
        expected = [(cell.value or "") for [cell] in stored[sheet][labels]]
        expected = [x.partition(" (")[0].strip() if isinstance(x, str) else x for x in expected]
        assert [cell for [cell] in calc.read(f"{sheet}!{labels}")] == expected
    assert calc.read("Results!B4:B12") == [["Value"], *[[MISSING]] * 8]
    assert calc.read("Buy!F4:F10") == [["Lot cost"], *[[MISSING]] * 5, [""]]
    assert cause in calc.read("Results!A2")[0][0]


def test_a_bad_input_leaves_the_labels(user):
    sample.write_sample(path := user.home / "sample.xlsx")
    path.chmod(0o644)
    stored = openpyxl.load_workbook(path, data_only=True)["Buy"]["F5"].value
    with user.calc() as calc:
        calc.open(str(path))
        calc.recalculate()
        assert calc.read("Buy!F5")[0][0] == pytest.approx(stored)
        assert calc.read("Buy!F10") == [[""]]
        calc.type("Buy!C5", ["many"])
        assert_only_the_figures_fail(calc, path, "(Quantity)")


def test_without_the_add_in_the_labels_stay(user):
    sample.write_sample(path := user.home / "plain.xlsx")
    path.chmod(0o644)
    user.succeed("uninstall")
    with user.calc() as calc:
        calc.open(str(path))
        calc.recalculate()
        assert_only_the_figures_fail(calc, path, "add-in is not loaded")
        assert calc.read("Lots!K4:K10") == [["First unit"], *[[MISSING]] * 5, [""]]
