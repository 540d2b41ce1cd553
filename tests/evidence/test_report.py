import re
import zipfile
from dataclasses import replace

import formualizer
import numpy as np
import openpyxl
import pytest

import pyengine
from pyengine.evidence import equation_text
from pyengine.table import read_history
from tests.engine.synthetic import changed, figures, history, projects
from tests.evidence.test_backtest import dated
from tests.workbooks.books import (
    costgrove,
    edited,
    fill,
    named,
    opened,
    reported,
    set_method,
    without_contest,
    write_csv,
)
from workbook_templates import runs
from workbook_templates.report import SECTIONS
from workbook_templates.report.arithmetic import write_arithmetic
from workbook_templates.report.basis import write_basis
from workbook_templates.report.drivers import value_labels, write_drivers
from workbook_templates.report.estimates import write_inputs
from workbook_templates.report.method import write_method
from workbook_templates.report.summary import write_summary
from workbook_templates.report.total import write_total
from workbook_templates.report.why import write_why
from workbook_templates.writing import charts
from workbook_templates.writing.book import new_book

TOTALS = [write_summary, write_total]


@pytest.fixture
def path(tmp_path, monkeypatch):
    without_contest(monkeypatch)
    return tmp_path / "report.xlsx"


def report(path, past, new, method="forest", sections=SECTIONS, **options):
    options |= {"trees": 6} if "forest" in method else {}
    done = runs.run(read_history(past, "Cost"), new, 0.7, method, options)
    with new_book(path) as book:
        for write in sections:
            write(book, done)
    return done, opened(path)


def texts(sheet):
    return [cell for row in sheet.values for cell in row if isinstance(cell, str)]


def charts_in(path):
    with zipfile.ZipFile(path) as archive:
        return [archive.read(name).decode() for name in archive.namelist() if "charts/" in name]


def costing(rows, cost):
    return [rows[0], *([*row[:-1], cost(row[-1])] for row in rows[1:])]


def test_a_full_report_runs_from_the_estimate_to_the_records(path):
    past = dated(12)
    finished = [past[0], *([2003, *row] for row in history(2, seed=5)[1:])]
    _, book = report(path, past, finished, select_drivers=True)
    shown = [sheet.title for sheet in book if sheet.sheet_state == "visible"]
    assert shown[:7] == ["Summary", "Estimates", "Total", "Why", "Fit", "Backtest", "Drivers"]
    assert shown[-1] == "Arithmetic"
    assert {"On newly finished projects", "In order of Year"} <= set(texts(book["Backtest"]))
    titles = "driver changes|S-curve|Calibration|Step 1|Steps 2|Effect of|number of trees"
    assert set(re.findall(titles, "".join(charts_in(path)))) == set(titles.split("|"))


@pytest.mark.parametrize("shift", [0, -400])
def test_live_formulas_reproduce_the_first_ten_estimates(path, shift):
    past = costing(history(40), lambda cost: cost + shift)
    done, book = report(path, past, projects(12), "quantile forest", sections=[write_arithmetic])
    live = [cell for row in book["Arithmetic"] for cell in row if cell.data_type == "f"]
    engine = formualizer.load_workbook(str(path))
    worked = [engine.evaluate_cell("Arithmetic", cell.row, cell.column) for cell in live]
    assert all("SUMPRODUCT" in cell.value for cell in live)
    assert worked == pytest.approx(done.estimates.estimate[:10], rel=1e-9)


def test_a_history_of_one_cost_is_reported(path):
    _, book = report(path, costing(history(8), lambda _: 300), projects(1))
    assert "#N/A" not in texts(book["Summary"]) + texts(book["Why"]) + texts(
        book["Drivers"]
    ) + texts(book["Fit"])


# COCOMO needs software projects. Its report is among the samples'.
@pytest.mark.parametrize("method", [name for name in pyengine.METHODS if name != "cocomo"])
def test_every_method_explains_its_estimate(path, method):
    done, book = report(path, history(24), projects(1), method)
    steps = done.model.evidence.contributions(projects(1))
    assert steps.running[-1] == pytest.approx(done.estimates.estimate[0], rel=1e-9)
    assert done.model.evidence.importance().columns[0] == "Weight"
    assert done.model.evidence.similar(projects(1)).names[0] in texts(book["Why"])
    assert np.isfinite(done.model.evidence.statistics().training.r2)


def test_an_estimator_takes_the_switch_and_a_column_of_actuals(path):
    costgrove("new", write_csv(path.with_name("past.csv"), history(12)), "--target", "Cost")
    header, project = history(1, seed=5)
    with edited(estimator := path.with_name("past estimator.xlsx")) as book:
        set_method(book, "cer")
        options = {name.value: value for name, value in named(book, "MethodOptions")}
        options["Select drivers"].value = "Yes"
        named(book, "Projects")[0][0].value = "Cost"
        fill(book, [dict(zip(header[1:], project[1:], strict=True))])
    costgrove("run", estimator, "-o", path)
    book = opened(path)
    assert "Driver selection" in texts(book["Drivers"])
    assert project[-1] in [row[1] for row in book["Backtest"].values]


@pytest.mark.parametrize(("sign", "end"), [(1, '<c:min val="0"/>'), (-1, '<c:max val="0"/>')])
def test_effects_are_charted_from_zero_so_that_a_small_one_looks_small(path, sign, end):
    past = costing(history(20), lambda cost: sign * cost)
    report(path, past, projects(1), "nearest neighbours", [write_drivers])
    assert [end in chart for chart in charts_in(path) if "Effect of" in chart] == [True] * 4


def test_an_axis_passes_over_amounts_that_are_missing():
    assert charts.amount_axis("Cost", "", np.array([np.nan, 20, 3000]))["min"] == 10
    assert "log_base" not in charts.amount_axis("Cost", "", np.array([np.nan]))


def test_close_values_keep_labels_of_their_own():
    years = [["Year", "Cost"], *([1967 + month / 12, 100 + month] for month in range(12))]
    effect = pyengine.fit(years, "Cost", "cer").evidence.effect("Year")
    assert value_labels(effect.column, [1967.17, 1967.33, 1968.0]) == ["1967.2", "1967.3", "1968"]


def test_the_basis_gives_a_ratings_range_without_levels_that_were_never_used(path):
    past = [
        ["Rigour", "Cost"],
        *(["None", 10 + n] for n in range(5)),
        *(["Strong", 30 + n] for n in range(5)),
    ]
    _, book = report(path, past, [["Rigour"], ["None"]], "cer", [write_basis])
    assert "None to Strong" in texts(book["Basis"])


def test_the_method_sheet_holds_whole_coefficients_and_has_room_for_large_amounts(path):
    sizes, costs = [100, 150, 220, 300, 450, 600, 800, 1100], [12, 19, 20, 33, 36, 58, 55, 90]
    past = [["Size", "Cost"], *([x, 1e12 * y] for x, y in zip(sizes, costs, strict=True))]
    options = {"form": "power", "fit": "log least squares"}
    report(path, past, [["Size"], [500]], "cer", [write_method], **options)
    terms = {row[0]: row[1] for row in reported(path, "Method", "Term")}
    slope, _ = np.polyfit(np.log(sizes), np.log(costs), 1)
    assert terms["Size exponent"] == pytest.approx(slope, rel=1e-9)
    width = openpyxl.load_workbook(path)["Method"].column_dimensions["B"].width
    assert width > len("90,000,000,000,000")


def test_inputs_are_recorded_in_the_formats_of_the_history(path):
    past = [
        ["Start", "Share", "Cost"],
        *([f"2020-01-1{n}", f"{n + 1}.5%", n + 9] for n in range(8)),
    ]
    _, book = report(path, past, [["start", "share"], [43845, 0.075]], "cer", [write_inputs])
    *_, (_, start, share) = book["Inputs"].rows
    assert (start.number_format, share.number_format) == ("yyyy-mm-dd", "0.0%")


@pytest.mark.parametrize("shift", [0, -400])
def test_no_raw_arithmetic_comes_before_the_technical_sheets(path, shift):
    _, book = report(path, costing(history(30), lambda cost: cost + shift), projects(2))
    for name in book.sheetnames[: book.sheetnames.index("Data check")]:
        if book[name].sheet_state == "visible":
            assert not re.search(r"ASINH|LN\(|SUMPRODUCT|\de-\d\d", " ".join(texts(book[name])))
            for cell in (c for row in book[name] for c in row if isinstance(c.value, float)):
                assert "E" not in cell.number_format
                assert not 0 < abs(cell.value) < 1e-6 or cell.number_format != "General"


def test_the_summary_gives_the_estimates_their_total_and_their_record(path):
    done, book = report(path, history(30), new := projects(3), "cer", TOTALS)
    rows = reported(path, "Summary")
    np.testing.assert_allclose([row[1:4] for row in rows[:3]], figures(done.model.predict(new)))
    total = done.model.total(new)
    assert rows[3][1:4] == pytest.approx([total.percentile(p) for p in (50, 15, 85)])
    past = done.model.held_out()
    error = np.median(abs(past.estimate / past.actual - 1))
    held = sum((past.low <= past.actual) & (past.actual <= past.high))
    said = " ".join(texts(book["Summary"]))
    assert f"within {error:.0%} of the actual, and the 70% interval held {held} of" in said
    assert reported(path, "Summary", "Driver")[0][0] == "Weight"
    budgets = [row[2] for row in reported(path, "Total", "Further correlation")[:4]]
    assert budgets[0] == pytest.approx(total.percentile(80))
    assert budgets == sorted(set(budgets))


def test_a_failed_project_fails_the_total_and_percentages_have_none(path):
    _, book = report(path, history(12), changed(projects(2), 1, Weight="heavy"), "cer", TOTALS)
    assert "There is no total" in " ".join(texts(book["Summary"]))
    path.unlink()
    _, book = report(
        path, costing(history(12), lambda c: f"{c / 100}%"), projects(2), "cer", TOTALS
    )
    assert "Total" not in book.sheetnames


def test_every_bound_names_its_percentile(path):
    _, book = report(path, dated(12), [["Year", *projects(1)[0]], [2003, *projects(1)[1]]], "cer")
    for name in ("Summary", "Estimates", "Why", "Backtest", "Basis", "Past projects"):
        bounds = {text for text in texts(book[name]) if re.fullmatch(r"(Low|High) \(.*", text)}
        assert bounds == {"Low (P15)", "High (P85)"}, name


def test_a_what_if_on_a_number_has_a_numeric_axis(path):
    report(path, history(20), changed(projects(1), 1, Weight=5000), "cer", [write_why])
    [chart] = [chart for chart in charts_in(path) if "70% interval" in chart]
    assert "<c:scatterChart>" in chart and "<c:catAx>" not in chart


def test_weighted_percentages_total_to_a_percentage_and_a_cer_leads_with_its_equation(path):
    done, book = report(
        path, costing(history(12), lambda c: f"{c / 100}%"), projects(2), "cer", TOTALS
    )
    assert equation_text(done.model) in texts(book["Summary"])
    assert "%" in replace(done, quantity_cells=[0.25, 0.75]).total_amount(0.064)
    assert "%" not in replace(done, quantity_cells=[250, 750]).total_amount(64)
