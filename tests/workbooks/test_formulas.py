"""The workbooks' own formulas, in a formula engine."""

import openpyxl
import pytest

import pyengine
from pyengine.core.options import read_share
from tests.workbooks.books import (
    HEADER,
    PROJECTS,
    Calculated,
    as_rows,
    column_row,
    edited,
    figures,
    fill,
    input_cell,
    named,
    opened,
    past_rows,
    reported,
    values,
)
from workbook_templates.samples import SAMPLES


def close_to(numbers):
    return pytest.approx(numbers, rel=1e-9)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_sample_calculates_stores_and_reports_the_engines_numbers(demo, sample):
    number = " (2)" if sample.name in ("savings", "nuclear") else ""
    path, count = demo[0] / f"{sample.name}{number}.xlsx", len(sample.projects)
    past = sample.history()
    columns = as_rows(sample.columns, ["Column", "Role", "Type", "Order", "Applies to"])
    method, options = pyengine.read_method(sample.options)
    model = pyengine.fit(as_rows(past, list(past[0])), sample.target, method, columns, **options)
    expected = figures(model.predict(as_rows(sample.projects, list(sample.projects[0]))))

    live, stored = Calculated(path), values(path, "Results")
    assert live.figures(count) == close_to(expected)
    assert [cell for row in stored[1 : count + 1] for cell in row[:3]] == close_to(expected)
    report = reported(path.with_stem(f"{path.stem} report"))
    assert [cell for row in report for cell in row[1:4]] == close_to(expected)
    assert len(stored) == 201
    assert not any(map(any, stored[count + 1 :] + live.read("Results")[count + 1 :]))
    assert live.banner() == opened(path, data_only=True)["Inputs"]["A3"].value
    for name in ("HistoryEnd", "HistoryWidth", "MethodInInputs", "MethodInHistory"):
        assert live.read(name) == values(path, name)


def test_results_follow_an_input_the_confidence_the_method_and_its_options(book, model):
    live, history = Calculated(book), [HEADER, *past_rows()]
    assert live.figures(2) == close_to(figures(model.predict(as_rows(PROJECTS))))

    live.set(input_cell(live.layout, 1, "Size"), 55)
    projects = as_rows([PROJECTS[0] | {"Size": 55}, PROJECTS[1]])
    assert live.figures(2) == close_to(figures(model.predict(projects)))

    live.set("Confidence", 90)
    assert live.figures(2) == close_to(figures(model.predict(projects, 0.9)))

    live.set("Method", "quantile forest")
    other = pyengine.fit(history, "Cost", "quantile forest")
    assert live.figures(2) == close_to(figures(other.predict(projects, 0.9)))
    assert live.banner() == "Estimating Cost. Method: quantile forest. Confidence: 90%."

    for cell, value in zip(named(live.layout, "MethodOptions")[-1], ("seed", 7), strict=True):
        live.set(cell, value)
    other = pyengine.fit(history, "Cost", "quantile forest", seed=7)
    assert live.figures(2) == close_to(figures(other.predict(projects, 0.9)))


def test_a_greyed_input_never_moves_the_answer(book):
    live = Calculated(book)
    before = live.figures(2)
    for row in (1, 2):
        live.set(input_cell(live.layout, row, "Maturity"), "Low")
    after = live.figures(2)
    assert after[0] > before[0]
    assert after[3:] == before[3:]


def test_results_follow_rows_added_to_history_and_edits_to_columns(book):
    with edited(book) as cells:
        for row in past_rows(42)[36:]:
            cells["Past projects"].append(row)
            cells["Past projects"].cell(cells["Past projects"].max_row, 3).data_type = "s"
        column_row(cells, "Maturity")[1].value = "ignore"
    longer = [[*row[:4], row[5]] for row in (HEADER, *past_rows(42))]
    columns = [["Column", "Role"], ["Method", "method"]]
    expected = pyengine.fit(longer, "Cost", columns=columns).predict(as_rows(PROJECTS))
    assert Calculated(book).figures(2) == close_to(figures(expected))


def test_the_banner_names_what_keeps_estimates_from_calculating(book):
    assert "add-in is not loaded" in Calculated(book, add_in=False).banner()
    with edited(book) as cells:
        fill(cells, [{"Size": 3}], first_row=500)
        column_row(cells, "Cost")[1].value = "driver"
    live = Calculated(book)
    assert "Entries below" in live.banner()
    assert "A driver has no column" in live.banner()
    live.set("Live", "No")
    assert "paused" in live.banner()
    assert not any(isinstance(cell, float) for cell in live.figures(2))


def test_the_live_formula_is_short_enough_for_vba_to_enter_as_an_array(book):
    assert len(named(openpyxl.load_workbook(book), "Results")[0][0].value.text) <= 255


@pytest.mark.parametrize(("given", "shown"), [(0.8, "80%"), (80, "80%"), (2, "2%")])
def test_the_banner_tells_a_percentage_from_a_share_as_the_engine_does(book, given, shown):
    calculated = Calculated(book)
    calculated.set("Confidence", given)
    assert f"{read_share(given):.0%}" == shown
    assert calculated.banner().endswith(f"Confidence: {shown}.")
