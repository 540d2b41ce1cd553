"""Ordinary formulas and re-saving, in LibreOffice without our extension."""

import shutil
import subprocess

import openpyxl
import pytest
from openpyxl.formula.translate import Translator

import pyengine
from tests.workbooks.books import (
    HEADER,
    PROJECTS,
    as_rows,
    column_row,
    costgrove,
    edited,
    figures,
    fill,
    input_cell,
    named,
    past_rows,
    reported,
    values,
)

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")


@pytest.fixture(scope="module")
def resave(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile").as_uri()

    def through_calc(path):
        command = ["soffice", f"-env:UserInstallation={profile}", "--headless"]
        command += ["--convert-to", "xlsx", "--outdir", path.parent / "calc", path]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        return path.parent / "calc" / path.name

    return through_calc


def test_greying_follows_columns_and_paused_results_are_errors(book, resave):
    methods = ["opd", "RCM", "dfv", "unheard of", None]
    with edited(book) as cells:
        fill(cells, [{"Method": method} for method in methods])
        column_row(cells, "Size")[4].value = "rcm,  DFV"
        column_row(cells, "Method")[4].value = "all"
        column_row(cells, "Site")[1].value = "ignore"
        named(cells, "Live")[0][0].value = "No"
        # Each greying rule is copied into a cell, where its result can be read.
        sheet, first = cells["Inputs"], named(cells, "Projects")[1][0].coordinate
        [rules] = [each.rules for each in sheet.conditional_formatting if first in each.sqref]
        either = f"=OR({','.join(rule.formula[0] for rule in rules)})"
        for row in range(1, len(methods) + 1):
            for name in HEADER[1:-1]:
                cell = input_cell(cells, row, name)
                cell.offset(column=10).value = Translator(either, first).translate_formula(
                    cell.coordinate
                )
    saved = openpyxl.load_workbook(path := resave(book), data_only=True)
    greyed = [
        [
            name
            for name in HEADER[1:-1]
            if input_cell(saved, row, name).offset(column=10).value in (1, True)
        ]
        for row in range(1, len(methods) + 1)
    ]
    maturity = ["Site", "Maturity"]
    assert greyed == [["Site", "Size"], maturity, maturity, ["Site"], ["Site"]]
    results = values(path, "Results")
    assert results[:2] == [["Estimate", "Low", "High", "Note"], ["#N/A"] * 3 + ["Paused"]]
    assert not any(map(any, results[5:]))
    assert "paused" in saved["Start"]["A3"].value
    costgrove("new", path, "-o", rebuilt := path.with_name("rebuilt.xlsx"))
    assert values(rebuilt, "Results")[:6] == [[cell or None for cell in row] for row in results[:6]]


def test_formulas_survive_calc_and_a_rebuild_and_give_the_same_estimates(book, resave, tmp_path):
    with edited(book) as cells:
        history = cells["Past projects"]
        history["G1"] = "Escalated"
        for row in range(2, 38):
            history.cell(row, 7, f"=F{row}*Rates!$A$1")
        history["G38"] = "=SUM(G2:G37)"
        cells.create_sheet("Rates")["A1"] = 2
        named(cells, "Target")[0][0].value = "Escalated"
        input_cell(cells, 1, "Size").value = "=J7-30"
        input_cell(cells, 3, "Size").value = '=IF(J7>100,1,"")'
    saved = resave(book)
    assert (
        "add-in is not loaded" in openpyxl.load_workbook(saved, data_only=True)["Start"]["A3"].value
    )
    header, first, *_ = values(saved, "Results")
    assert (header, first[:3]) == (["Estimate", "Low", "High", "Note"], ["#N/A"] * 3)
    assert values(saved, "Totals") == [["#N/A"] * 3]
    rebuilt = tmp_path / "rebuilt.xlsx"
    said = costgrove("new", saved, "-o", rebuilt).stdout
    assert len(said.splitlines()) == 2, said

    kept = openpyxl.load_workbook(rebuilt)
    assert kept["Past projects"]["G9"].value == "=F9*Rates!$A$1"
    assert kept["Past projects"]["G38"].value == "=SUM(G2:G37)"
    assert kept["Past projects"].tables["HistoryTable"].ref == "A1:G37"
    assert input_cell(kept, 1, "Size").value == "=J7-30"
    doubled = [HEADER, *([*row[:-1], 2 * row[-1]] for row in past_rows())]
    expected = figures(pyengine.fit(doubled, "Cost").predict(as_rows(PROJECTS)))
    for path in (saved, rebuilt):
        costgrove("run", path, "-o", report := path.with_name("report.xlsx"))
        assert [cell for row in reported(report) for cell in row[1:4]] == pytest.approx(expected)
