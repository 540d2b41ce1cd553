import csv
import io
import re

import numpy as np
import pytest

import pyengine
from pyengine import InputError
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
    opened,
    past_rows,
    reported,
    set_method,
    write_csv,
)
from workbook_templates.estimator.content import HISTORY
from workbook_templates.report import write_report
from workbook_templates.runs import run_model


def run(book):
    said = costgrove("run", book)
    return book.with_stem("book report"), said


def test_run_ignores_the_pause_and_the_results_and_takes_entries_below_the_range(book, model):
    with edited(book) as cells:
        named(cells, "Live")[0][0].value = "No"
        named(cells, "Results")[1][0].value = 123
        fill(cells, [PROJECTS[1] | {"Size": 20}], first_row=260)
    report, said = run(book)
    expected = figures(model.predict(as_rows([*PROJECTS, PROJECTS[1] | {"Size": 20}])))
    assert [cell for row in reported(report) for cell in row[1:4]] == pytest.approx(expected)
    assert "1 row below the range" in said.stderr


def test_a_failed_row_is_an_error_and_only_the_analogies_sums_are_formulas_with_contest(book):
    with edited(book) as cells:
        fill(cells, [PROJECTS[1] | {"Size": "big"}], first_row=3)
        at = input_cell(cells, 3, "Size").coordinate
    report, said = run(book)
    rows = reported(report)
    assert [row[0] for row in rows] == ["@SUM(A1)", "Tower", "Tower"]
    assert rows[2][1:4] == ("#VALUE!",) * 3
    assert f"Inputs!{at}" in rows[2][4]
    assert "1 project could not be estimated" in said.stderr
    sheets = opened(report)
    formulas = [c.value for sheet in sheets for row in sheet for c in row if c.data_type == "f"]
    assert all(formula.startswith("=EXP(SUMPRODUCT(") for formula in formulas)
    compared = {row[0]: row[7:10] for row in reported(report, "Contest", "Method")}
    assert compared["forest"] == (*(pytest.approx(row[1]) for row in rows[:2]), "#VALUE!")


def test_the_fit_can_be_recomputed_from_the_listed_past_projects(book):
    with edited(book) as cells:
        cells[HISTORY.sheet]["F4"] = "cancelled"
        cells[HISTORY.sheet]["D9"] = "see file"
        set_method(cells, "forest", trees=6)
    report, _ = run(book)
    past = reported(report, "Past projects", "History row")
    kept = [(n, row[0], row[-1]) for n, row in enumerate(past_rows(), 2) if n != 4]
    assert [row[:3] for row in past] == kept
    actual, estimate, low, high = np.array([row[2:6] for row in past]).T
    fit = {row[0]: row[1] for row in reported(report, "Fit", "Measure")}
    assert fit["R²"] == pytest.approx(1 - np.mean((actual - estimate) ** 2) / actual.var())
    assert fit["Pred(20)"] == pytest.approx(np.mean(abs(estimate / actual - 1) <= 0.2))
    record = next(row for row in reported(report, "Fit", "Measure") if row[0] == "All")
    assert record[2] == np.sum((low <= actual) & (actual <= high))
    findings = {row[:2] for row in reported(report, "Data check", "Topic")}
    assert {("Left out", "Cell F4 of the history"), ("Column", "Size")} <= findings
    assert ("Set aside", "Cell D9 of the history") in findings
    cells = [str(cell) for sheet in opened(report) for row in sheet.values for cell in row]
    assert not [cell for cell in cells if re.search(r"(History|projects')!", cell)]


def test_an_estimator_with_no_projects_still_gets_its_fit(book, tmp_path):
    with edited(book) as cells:
        fill(cells, [dict.fromkeys(HEADER[:-1])] * 2)
        set_method(cells, "forest", trees=6)
    said = costgrove("run", book, "-o", tmp_path / "r.xlsx")
    assert "nothing to estimate yet" in said.stderr
    assert len(reported(tmp_path / "r.xlsx", "Past projects", "History row")) == 36


def predict(history, projects, *options):
    said = costgrove("predict", history, projects, "--target", "Cost", *options)
    return list(csv.reader(io.StringIO(said.stdout_bytes.decode("utf-8")))), said.stderr


def test_predict_pipes_a_row_for_each_project_at_full_precision(past_csv, model, tmp_path):
    projects = [PROJECTS[0], {}, PROJECTS[1] | {"Name": "Brücke 橋", "Size": "big", "Note": "-x"}]
    path = write_csv(tmp_path / "new.csv", as_rows(projects, [*HEADER, "Note"]))
    rows, said = predict(past_csv, path)
    assert rows[0] == ["Name", "Note (input)", "Estimate", "Low", "High", "Note"]
    assert rows[1][0] == "'@SUM(A1)"
    assert list(map(float, rows[1][2:5])) == figures(model.predict(as_rows(PROJECTS[:1])))
    assert rows[2] == [""] * 6
    assert rows[3][:5] == ["Brücke 橋", "'-x", "#VALUE!", "#VALUE!", "#VALUE!"]
    assert "1 project could not" in said


def test_predict_takes_its_options_and_counts_rows_left_out(tmp_path):
    history = [HEADER, *past_rows(), ["X", "rcm", "1.1", 5, None, None]]
    columns = [["Column", "Role"], ["Site", "ignore"]]
    files = [
        write_csv(tmp_path / f"{n}.csv", r)
        for n, r in enumerate([history, as_rows(PROJECTS), columns])
    ]
    options = (
        "--confidence=90",
        "--method=quantile forest",
        "--option=seed=2",
        "--columns",
        files[2],
    )
    rows, said = predict(*files[:2], *options)
    model = pyengine.fit(history, "Cost", "quantile forest", columns, seed=2)
    expected = figures(model.predict(as_rows(PROJECTS), 0.9))
    assert [float(cell) for row in rows[1:] for cell in row[1:4]] == expected
    assert re.search(r"1 row of the history left out", said)
    with pytest.raises(InputError, match="NAME=VALUE"):
        predict(*files[:2], "--option=seed")


@pytest.mark.parametrize(
    ("given", "confidence", "method", "options"),
    [
        ([], 0.9, "cer", {"form": "linear"}),
        (["--dates=day-first", "--decimal=,"], 0.9, "cer", {"form": "linear"}),
        (["--method=CER", "--confidence=50"], 0.5, "cer", {"form": "linear"}),
        (["--option=form=power"], 0.9, "cer", {"form": "power"}),
        (["--method=regression tree"], 0.9, "regression tree", {}),
    ],
)
def test_predict_follows_an_estimator_in_all_that_is_not_given(
    book, given, confidence, method, options
):
    with edited(book) as cells:
        set_method(cells, "cer", form="linear")
        named(cells, "Confidence")[0][0].value = 0.9
        column_row(cells, "Site")[1].value = "ignore"
    rows = csv.DictReader(io.StringIO(costgrove("predict", book, book, *given).stdout))
    printed = [float(r[end]) for r in rows if r["Low"] for end in ("Estimate", "Low", "High")]
    columns = [["Column", "Role"], ["Site", "ignore"]]
    model = pyengine.fit([HEADER, *past_rows()], "Cost", method, columns, **options)
    assert printed == pytest.approx(figures(model.predict(as_rows(PROJECTS), confidence)), rel=1e-9)


def test_a_past_project_without_a_held_out_estimate_is_shown_as_such(tmp_path):
    # Without the smallest project, the line through the others is below zero at its size.
    past = [["Size", "Cost"], [1, 5], *([n, 10 * n - 150 + n % 3] for n in range(20, 32))]
    done = run_model(pyengine.fit(past, "Cost", "cer", form="linear"), [["Size"], [25]], 0.7, "")
    write_report(done, report := tmp_path / "report.xlsx")
    first, *others = reported(report, "Past projects", "History row")
    assert first[2:] == (5, *["#N/A"] * 4, "No estimate")
    assert {row[-1] for row in others} <= {"Yes", "No"}
