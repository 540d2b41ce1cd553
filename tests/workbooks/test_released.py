"""Workbooks written by release 0.1.0, from the synthetic history in books.py. Never regenerate."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest

import addin
import pyengine
from tests.workbooks.books import (
    HEADER,
    PROJECTS,
    as_rows,
    costgrove,
    edited,
    figures,
    fill,
    past_rows,
    reported,
    values,
)
from workbook_templates.estimator import start_sheet

RELEASED = Path(__file__).with_name("released")
DEPLOYED = json.loads((RELEASED / "deployed-1.json").read_text())


@pytest.fixture
def estimator(tmp_path):
    return shutil.copy(RELEASED / "estimator-1.xlsx", tmp_path / "estimator.xlsx")


@pytest.fixture(scope="module")
def fresh():
    """An estimator is refitted, so it follows today's method and not that release's numbers."""
    model = pyengine.fit([HEADER, *past_rows()], "Cost", "forest", trees=6)
    return pytest.approx(figures(model.predict(as_rows(PROJECTS), 0.8)), rel=1e-9)


def flat(rows, first=0):
    return [cell for row in rows for cell in row[first : first + 3]]


def test_an_estimator_runs_with_its_settings(estimator, fresh, tmp_path):
    costgrove("run", estimator, "-o", report := tmp_path / "report.xlsx")
    assert flat(reported(report), 1) == fresh


def test_an_estimator_is_rebuilt_whole(estimator, fresh, tmp_path):
    said = costgrove("new", estimator, "-o", rebuilt := tmp_path / "rebuilt.xlsx").stdout
    assert len(said.splitlines()) == 2
    for name in ("About", "Target", "Confidence", "Method", "Projects"):
        assert values(rebuilt, name) == values(estimator, name)
    assert flat(values(rebuilt, "Results")[1:3]) == fresh


@pytest.mark.parametrize("release", ["0.1.0", "this"])
def test_reworded_help_is_replaced_and_only_the_analysts_text_is_listed(
    release, estimator, book, tmp_path, monkeypatch
):
    source = estimator if release == "0.1.0" else book
    with edited(source) as cells:
        cells["Start"]["C11"] = "My own note, typed over the help"
    monkeypatch.setattr(start_sheet, "ABOUT_CONFIDENCE", "Reworded.")
    said = costgrove("new", source, "-o", rebuilt := tmp_path / "rebuilt.xlsx").stdout
    assert "needs these cells: Start!C11." in said
    assert openpyxl.load_workbook(rebuilt)["Start"]["C12"].value == "Reworded."


def test_a_deployed_workbook_keeps_its_answers(tmp_path):
    deployed = shutil.copy(RELEASED / "deployed-1.xlsx", tmp_path / "deployed.xlsx")
    header, *rows = projects = DEPLOYED["projects"]
    expected = pytest.approx(flat(DEPLOYED["answers"]), rel=1e-12)
    model = values(deployed, "CostgroveModel")
    in_cells = addin.call("COST_PREDICT", model, "Cost", projects, DEPLOYED["confidence"])
    assert flat(in_cells[1:]) == expected
    with edited(deployed) as cells:
        fill(cells, [dict(zip(header, row, strict=True)) for row in rows])
    costgrove("run", deployed, "-o", report := tmp_path / "report.xlsx")
    assert flat(reported(report), 1) == expected


def test_a_new_deployment_is_compared_with_an_old_one(estimator, tmp_path):
    previous, output = RELEASED / "deployed-1.xlsx", tmp_path / "new.xlsx"
    costgrove("deploy", estimator, "-o", output, "--previous", previous)
    before = [row[1] for row in reported(output, "Changes")]
    assert before == pytest.approx([row[0] for row in DEPLOYED["answers"][:2]], rel=1e-12)
