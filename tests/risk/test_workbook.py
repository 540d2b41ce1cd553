"""The risk workbook and its report, through the command."""

import re
import shutil
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import addin
import pyengine
from pyengine import InputError
from pyengine.risk import simulate
from pyengine.table import FileSource
from tests.risk.tables import by_heading, past_projects, ranged, row, table
from tests.workbooks.books import costgrove, edited
from workbook_templates.risk import run_risk, sample, write_risk_report

WBS = table(row("1", Name="=1+1"), ranged("1.1", Name="@SUM(A1)"), ranged("1.10", high=400))


def fill(sheet, rows):
    columns = {cell.value: cell.column for cell in sheet[4]}
    for line, values in enumerate(rows[1:], 5):
        for heading, value in zip(rows[0], values, strict=True):
            if value is not None:
                cell = sheet.cell(line, columns[heading], value)
                cell.data_type = "s" if isinstance(value, str) else "n"


def report_on(path):
    costgrove("run", path)
    return openpyxl.load_workbook(path.with_stem(f"{path.stem} report"))


def rows_of(sheet, top=4):
    return [list(line) for line in sheet.iter_rows(min_row=top, values_only=True)]


@pytest.fixture(scope="module")
def filled_in(tmp_path_factory):
    costgrove("new-risk", "-o", path := tmp_path_factory.mktemp("risk") / "plan.xlsx")
    with edited(path) as cells:
        fill(cells["WBS"], WBS)
        cells["Start"]["B10"] = 500
        for sheet in cells.worksheets[1:]:
            sheet.delete_rows(12, 200)  # shaded and empty, and slow to load
    return path


@pytest.fixture
def book(filled_in, tmp_path):
    return Path(shutil.copy(filled_in, tmp_path))


def test_ones_own_workbook_gives_pythons_numbers_and_keeps_text(book):
    with edited(book) as cells:
        cells["Start"]["B12"] = "every line"
    before, report, run = book.read_bytes(), report_on(book), simulate(WBS, trials=500)
    shown = by_heading(rows_of(report["Elements"]))
    for code, known in by_heading(run.table("elements")).items():
        assert shown[code] == pytest.approx({k: v if v != "" else None for k, v in known.items()})
    assert np.array(rows_of(report["Trials"], 2))[:, 4] == pytest.approx(run.trials("1.10"))
    assert not [c for sheet in report for line in sheet for c in line if c.data_type == "f"]
    assert book.read_bytes() == before
    assert report["Trials"].print_area == "'Trials'!$A$1:$E$31"
    (last,) = report["Elements"][report["Elements"].print_area.split("!")[1]][3][-1:]
    assert (last.value, last.offset(0, 1).value) == ("P90", "Basis")
    assert report.active.title == "Summary"


def test_printing_the_workbook_leaves_out_no_row(book):
    assert not any(sheet.print_area for sheet in openpyxl.load_workbook(book))


@pytest.mark.parametrize("roles", [{"Ignore": "Months"}, {"Columns": "Roles"}])
def test_a_model_is_fitted_from_its_sheet_and_its_notes_reach_the_report(book, roles):
    sheets = {"Past bridges": past_projects(), "Roles": [["Column", "Role"], ["Months", "ignore"]]}
    with edited(book) as cells:
        for name, lines in sheets.items():
            sheet = cells.create_sheet(name)
            for line in lines:
                sheet.append(line)
        model = {"Model": "M", "History": "Past bridges", "Target": "Cost"} | roles
        fill(cells["Models"], table(model | {"Method": "quantile forest", "Options": "trees=5; "}))
        fill(cells["Drivers"], [["Driver", "Value"], ["Tonnes", 200], ["Material", "Steel"]])
        cells["WBS"]["A300"], cells["WBS"]["H300"] = "2", "M"
    report = report_on(book)
    assert "(Tonnes) is 200, outside the history" in str(rows_of(report["Budget"], 1))
    assert "quantile forest on 60" in str(rows_of(report["Models"]))
    assert rows_of(report["Models"])[0][1:3] == ["Method", "quantile forest"]


def pasted_date(cells):
    cells["WBS"]["A7"], cells["WBS"]["A7"].number_format = date(2026, 1, 10), "d-mmm"


def dated_deadline(cells):
    fill(cells["Schedule"], table(row("T", Duration=5)))
    cells["Start"]["B7"], cells["Start"]["B7"].number_format = date(2028, 6, 30), "mm-dd-yy"


def percentage(cells):
    cells["WBS"]["A8"], cells["WBS"]["C8"], cells["WBS"]["C8"].number_format = "2", 0.1, "0%"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda cells: cells["WBS"].cell(6, 5, 999), "WBS!E6 (Low) is 999"),
        (lambda cells: cells["Start"].cell(5, 2, 30), "Start!B5 (Correlation): The correlation"),
        (lambda cells: cells["Start"].cell(7, 2, 30), "Start!B7 gives a deadline"),
        (lambda cells: cells["Start"].cell(20, 2, 3), "has risk workbook format 3"),
        (lambda cells: setattr(cells["Risks"], "title", "Mine"), "needs its sheet Risks"),
        (lambda cells: cells["Schedule"].merge_cells("C5:C6"), "Schedule!C5:C6 is merged"),
        (percentage, "WBS!C8 (Amount) is a percentage"),
        (pasted_date, "WBS!A7 (Code) is a date"),
        (
            dated_deadline,
            "Start!B7: The deadline is 2028-06-30, which looks like a date. Give a start",
        ),
    ],
)
def test_a_bad_workbook_is_refused_and_no_report_is_left(book, edit, message):
    with edited(book) as cells:
        edit(cells)
    with pytest.raises(InputError, match=re.escape(message)):
        costgrove("run", book)
    assert list(book.parent.iterdir()) == [book]


@pytest.mark.parametrize(("edit", "what"), [(percentage, "a percentage"), (pasted_date, "a date")])
def test_python_sees_the_formats_that_run_sees(book, edit, what):
    with edited(book) as cells:
        edit(cells)
    with pytest.raises(InputError, match=f"is {what}"):
        simulate(FileSource(book, sheet="WBS"))


def test_the_basis_says_how_to_repeat_the_run_and_follows_the_inputs(book):
    def basis():
        book.with_stem(f"{book.stem} report").unlink(missing_ok=True)
        return {line[0]: line[1] for line in rows_of(report_on(book)["Basis"])}

    first = basis()
    assert (first["Trials"][:4], first["Seed"], first["Rank correlation"][:3]) == (
        "500,",
        "0",
        "0.3",
    )
    assert (first["Point estimate"], first["Reviewed by, and date"]) == ("200", None)
    assert basis() == first
    with edited(book) as cells:
        fill(cells["Risks"], table({"Risk": "Rare", "Probability": 0.001, "Cost": 5}))
    second = basis()
    assert second["Fingerprint (SHA-256)"] != first["Fingerprint (SHA-256)"]
    assert any(str(line).startswith("Rare: too rare") for line in second)


def test_a_workbook_with_nothing_uncertain_is_reported(book):
    with edited(book) as cells:
        fill(cells["WBS"], table(row("1"), ranged("1.1", 2, 2, 2), ranged("1.10", 3, 3, 3)))
        fill(cells["Schedule"], table(row("T", Duration=0)))
    assert by_heading(rows_of(report_on(book)["Reserve"]))[None]["Budget"] == 5


def test_the_sample_converts_dollar_years_and_its_report_can_be_recomputed(tmp_path, monkeypatch):
    monkeypatch.setitem(sample.SETTINGS, "Trials", 500)
    sample.write_sample(path := tmp_path / "sample.xlsx")
    stored = openpyxl.load_workbook(path, data_only=True)
    formula = openpyxl.load_workbook(path)[sample.PAST]["H2"].value
    assert formula == "=COST_INFLATE(G2,F2,2025,PriceIndex)"
    *_, year, spent, converted = rows_of(stored[sample.PAST], 2)[0]
    assert converted == pytest.approx(spent * 1.027 ** (2025 - year), rel=1e-4)
    index = [line[:2] for line in rows_of(stored["Indices"])]
    assert addin.call("COST_INFLATE", spent, year, 2025, index) == [[pytest.approx(converted)]]

    report = report_on(path)
    results = {line[0]: line[1] for line in rows_of(report["Budget"])}
    _, cost, finish, then_year = np.transpose(rows_of(report["Trials"], 2))
    assert results["P70 cost"] == np.quantile(cost, 0.7, method="inverted_cdf")
    assert results["P70 cost, then-year"] == np.quantile(then_year, 0.7, method="inverted_cdf")
    both = np.mean((cost <= 310) & (finish <= 63))
    assert results["Chance of meeting both budget and deadline"] == pytest.approx(both)
    assert sum(line[4] for line in rows_of(report["Reserve"], 5)[:-1]) == pytest.approx(
        results["P70 cost"]
    )
    assert [line[:2] for line in rows_of(report["Correlation"]) if line[2] == "from history"] == [
        ["1.1 Imager", "T2 Build imager"],
        ["1.2 Sounder", "T3 Build sounder"],
    ]
    parts = zipfile.ZipFile(tmp_path / "sample report.xlsx").namelist()
    assert sum(name.startswith("xl/charts/chart") for name in parts) == 10


def test_an_elements_code_does_not_decide_its_number_format(book):
    with edited(book) as cells:
        fill(cells["WBS"], table(*map(ranged, ["Trial", "Finish", "Z"])))
        cells["Start"]["B12"] = "every line"
    _, *costs = report_on(book)["Trials"][2]
    assert len(costs) == 4
    assert len({cell.number_format for cell in costs}) == 1


def test_a_new_workbook_folds_away_what_few_plans_need(tmp_path):
    costgrove("new-risk", "-o", tmp_path / "new.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "new.xlsx")["WBS"]
    folded = [each for each in sheet.column_dimensions.values() if each.hidden]
    hidden = {column for each in folded for column in range(each.min, each.max + 1)}
    shown = [cell.value for cell in sheet[4] if cell.column not in hidden]
    assert (len(shown), shown[-3:]) == (12, ["Start", "Finish", "Notes"])


def test_a_buy_on_a_fitted_curve_falls_in_its_years(book):
    past = [["Quantity", "Lot cost"], [4, 340], [10, 560], [24, 1150], [18, 730]]
    with edited(book) as cells:
        sheet = cells.create_sheet("Past lots")
        for line in past:
            sheet.append(line)
        model = {"Model": "Line", "History": "Past lots", "Method": "production curve"}
        fill(cells["Models"], table(model | {"Options": "rate=no"}))
        fill(
            cells["WBS"],
            table(row("1", Start=2027, Finish=2027), *[{}] * 2, row("2", Model="Line")),
        )
        fill(
            cells["Lots"], [["Element", "Fiscal year", "Quantity"], ["2", 2028, 20], ["2", 2030, 9]]
        )
    report = report_on(book)
    first, second = pyengine.fit_lots(past, rate="no").predict([["Quantity"], [20], [9]]).estimate
    _, at_point = (line[2:6] for line in rows_of(report["Phasing"]) if line[0] == "2")
    assert at_point == pytest.approx([0, first, 0, second])
    assert "learning slope" in str(rows_of(report["Models"]))


@pytest.mark.parametrize("kept", ["workbook", "report"])
def test_a_run_is_reconciled_with_an_earlier_workbook_or_its_report(book, kept):
    earlier = book.with_stem("earlier")
    if kept == "report":
        costgrove("run", book, "-o", earlier)
    else:
        shutil.copy(book, earlier)
    with edited(book) as cells:
        fill(cells["WBS"], table(*[{}] * 3, row("2", Name="=2+2", Amount=30)))
    costgrove("run", book, "--previous", earlier, "-o", path := book.with_stem("changes"))
    steps = {line[0]: line[1:4] for line in rows_of(openpyxl.load_workbook(path)["Changes"])[:7]}
    budget = simulate(WBS, trials=500).percentile(70)
    assert steps["Scope added"] == [pytest.approx(30), pytest.approx(budget + 30), "2 =2+2"]
    assert "Inputs" not in steps


def test_against_a_report_a_new_history_is_a_step_from_the_figures_issued(tmp_path, monkeypatch):
    monkeypatch.setitem(sample.SETTINGS, "Trials", 100)
    sample.write_sample(path := tmp_path / "plan.xlsx", 2)
    run = run_risk(path)
    write_risk_report(run, report := tmp_path / "report.xlsx")
    monkeypatch.setattr("workbook_templates.risk.running.fit_models", lambda *_: run.models)
    assert [line[0] for line in run_risk(path, report).changes[1:]] == ["Earlier", "Now"]
    cost, months = run.models
    history = run.models[cost].history
    refitted = {cost: pyengine.fit(history, method="cer"), months: run.models[months]}
    monkeypatch.setattr("workbook_templates.risk.running.fit_models", lambda *_: refitted)
    later = run_risk(path, report)
    _, earlier, step, now = later.changes
    assert earlier[1:3] == pytest.approx(
        [run.simulation.point_estimate, run.simulation.percentile(70)]
    )
    assert (step[0], step[2]) == ("History", pytest.approx(now[2] - earlier[2]))


def test_a_missing_base_year_names_its_cell(book):
    with edited(book) as cells:
        cells["Indices"]["A5"], cells["Indices"]["B5"] = 2026, 1
        fill(cells["WBS"], table({"Start": 2026, "Finish": 2026}))
    with pytest.raises(InputError, match=r"no base year.* Start!B14 \(Base year\)"):
        run_risk(book)
