"""Workbooks written by release 0.1.0, from the synthetic history in books.py. Never regenerate."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName

import addin
import pyengine
from pyengine import InputError
from tests.workbooks.books import (
    HEADER,
    PROJECTS,
    as_rows,
    costgrove,
    edited,
    figures,
    fill,
    named,
    past_rows,
    rebuild,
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


def test_references_follow_the_cells_of_inputs_when_it_gains_its_column_of_names(estimator):
    mine = ["=SUM(Inputs!$A$6:$C$7)", '=Inputs!I6&"Inputs!I6"', "=SUM(Inputs!I:I)+LOG10(A1)"]
    with edited(estimator) as cells:
        inputs = cells["Inputs"]
        inputs["F7"], inputs["M6"], inputs["A210"] = '="Tower "&I7', "=A6/I6", "=SUM(A6:A205)"
        cells["Columns"]["G5"] = "Agreed"
        inputs.column_dimensions["H"].hidden = True
        cells.create_sheet("Estimate").append(mine)
        cells.defined_names["First"] = DefinedName("First", attr_text="Inputs!$A$6")
    output, said = rebuild(estimator)
    assert len(said.splitlines()) == 2, said
    kept = openpyxl.load_workbook(output)
    assert kept.sheetnames[:5] == ["Start", "History", "Columns", "Inputs", "Estimate 2"]
    moved = [kept["Inputs"][cell].value for cell in ("A7", "N6", "B210", "J6")]
    assert moved == ['="Tower "&J7', "=B6/J6", "=SUM(B6:B205)", 40]
    assert list(kept["Estimate"].values) == [
        ("=SUM(Inputs!$B$6:$D$7)", '=Inputs!J6&"Inputs!I6"', "=SUM(Inputs!J:J)+LOG10(A1)")
    ]
    assert kept.defined_names["First"].attr_text == "Inputs!$B$6"
    assert kept["Inputs"].column_dimensions["I"].hidden
    assert [kept["Columns"][cell].value for cell in ("G4", "H5")] == ["Blank means", "Agreed"]
    assert kept["Start"].max_row == named(kept, "MethodOptions")[-1][0].row
    assert len(rebuild(output)[1].splitlines()) == 2


def test_a_name_of_the_analysts_is_not_taken_over(estimator):
    with edited(estimator) as cells:
        cells.defined_names["totals"] = DefinedName("totals", attr_text="Inputs!$A$6")
    with pytest.raises(InputError, match="defines Totals"):
        rebuild(estimator)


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
