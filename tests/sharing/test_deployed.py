import csv
import io
from dataclasses import replace

import numpy as np
import pytest

import addin
import pyengine
from addin.calling.registry import all_functions
from pyengine import InputError
from pyengine.storage.archive import to_bytes
from tests.engine import synthetic
from tests.sharing.books import changed_projects, figures, freshly_fitted, with_method, written
from tests.workbooks.books import (
    costgrove,
    edited,
    fill,
    named,
    opened,
    reported,
    values,
    write_csv,
)
from workbook_templates.samples.software import SOFTWARE
from workbook_templates.sharing.deployed import model_cells


@pytest.fixture
def book(small, tmp_path):
    return written(small, tmp_path / "book.xlsx")


@pytest.fixture
def deployed(book):
    costgrove("deploy", book)
    return book.with_name("book deployed.xlsx")


def refusal(*arguments):
    errors = [c for row in addin.call(*arguments) for c in row if isinstance(c, addin.CellError)]
    return errors[0].reason if errors else ""


def predicted(*arguments):
    rows = csv.DictReader(io.StringIO(costgrove("predict", *arguments).stdout))
    return [
        [float(row[n].replace("#VALUE!", "") or "nan") for n in ("Estimate", "Low", "High")]
        for row in rows
    ]


@pytest.mark.parametrize("method", pyengine.METHODS)
def test_deployed_saved_and_fresh_models_give_identical_numbers(small, tmp_path, method):
    options = {"trees": 6} if "forest" in method else {}
    estimator = with_method(
        SOFTWARE.estimator() if method == "cocomo" else small, method, **options
    )
    book, model = written(estimator, tmp_path / "book.xlsx"), freshly_fitted(estimator)
    header = estimator.inputs.header
    projects = [header, *changed_projects(model.schema, header)]
    expected = synthetic.figures(model.predict(projects))
    costgrove("deploy", book, "-o", deployed := tmp_path / "deployed.xlsx", "--include-history")
    model.save(saved := tmp_path / "model.bin")
    in_cells = addin.call(
        "COST_PREDICT", values(deployed, "CostgroveModel"), model.schema.target, projects
    )
    np.testing.assert_array_equal(figures(in_cells[1:]), expected)
    np.testing.assert_array_equal(
        synthetic.figures(pyengine.load(saved).predict(projects)), expected
    )
    for source in (deployed, saved):
        np.testing.assert_array_equal(
            predicted(source, write_csv(tmp_path / "p.csv", projects)), expected
        )


def test_a_filled_in_workbook_is_estimated_without_its_history(small, deployed, tmp_path):
    model = freshly_fitted(small)
    stored = synthetic.figures(model.predict(small.inputs.rows))
    np.testing.assert_allclose(figures(values(deployed, "Results")[1:3]), stored, rtol=1e-14)
    assert small.history.sheet not in opened(deployed).sheetnames
    new = {"Name": "Mine", "Method": "dfv", "Site": "1.1", "Size": 55, "Maturity": None}
    with edited(deployed) as cells:
        fill(cells, [new], first_row=3)
        named(cells, "Confidence")[0][0].value = 90
    expected = synthetic.figures(model.predict([list(new), list(new.values())], 0.9))[0]
    assert "Mine" in costgrove("run", deployed, "-o", report := tmp_path / "report.xlsx").stdout
    assert reported(report)[2][:4] == ("Mine", *(pytest.approx(each) for each in expected))
    assert predicted(deployed, deployed)[2] == expected.tolist()
    for command in ("deploy", "publish", "new"):
        with pytest.raises(InputError, match="deployed workbook"):
            costgrove(command, deployed)


def test_whatever_contradicts_the_model_is_refused(small, deployed):
    cells, projects = values(deployed, "CostgroveModel"), small.inputs.rows
    call = "COST_PREDICT", cells, " cost", projects, None
    assert not refusal(*call, "Forest")
    assert not refusal(*call, small.settings.option_rows(), small.columns.rows)
    assert "target is 'Cost', not 'Size'" in refusal("COST_PREDICT", cells, "Size", projects)
    assert "method is 'forest', not 'cer'" in refusal(*call, "cer")
    usual = pyengine.read_method("forest")[1]["trees"]
    assert "trees is '6'" in refusal(*call, [["method", "forest"], ["trees", usual]])
    assert "role for Size" in refusal(*call, None, [["Column", "Role"], ["Size", "ignore"]])
    for wrong in (["--target", "Size"], ["--method", "cer"], ["--option", "seed=3"]):
        with pytest.raises(InputError, match="The deployed model's"):
            costgrove("predict", deployed, deployed, *wrong)


def test_an_edited_or_partly_selected_model_is_refused(small, deployed):
    heading, [line], *rest = cells = values(deployed, "CostgroveModel")
    flipped = line[:900] + "AB"[line[900] == "A"] + line[901:]
    for changed in (
        [heading, [flipped], *rest],
        [heading, [line + "!"], *rest],
        [heading, [line.lower()], *rest],
        [heading, [addin.CellError("#REF!")], *rest],
        [heading, *rest, [line]],
        [*cells, ["é"]],
        cells[:-1],
    ):
        assert "damaged" in refusal("COST_PREDICT", changed, "Cost", small.inputs.rows)
    for part in (cells[:1], cells[1:]):
        assert refusal("COST_PREDICT", part, "Cost", small.inputs.rows)
    assert not refusal("COST_PREDICT", [*cells, [None]], "Cost", small.inputs.rows)


def test_each_function_answers_alike_or_says_that_it_needs_the_history():
    answered, refused = set(), set()
    for name, function in all_functions().items():
        if function.arguments[0].name != "history":
            continue
        history, target, *others = function.example_arguments()
        given = dict(zip((each.name for each in function.arguments[2:]), others, strict=False))
        method = given.get("method") or ("cer" if "CER" in name or "FORMULA" in name else None)
        if len(history) < 8:
            continue
        chosen, options = pyengine.read_method(method)
        model = pyengine.fit(history, target, chosen, given.get("columns"), **options)
        cells = [[model_cells.HEADING], *([line] for line in model_cells.to_lines(to_bytes(model)))]
        if "a deployed model holds none" in str(result := addin.call(name, cells, target, *others)):
            refused.add(name)
        else:
            assert result == addin.call(name, history, target, *others), name
            answered.add(name)
    assert {"COST_PREDICT", "COST_PERCENTILE", "COST_MEAN", "COST_FORMULA"} <= answered
    assert {"COST_CHECK", "COST_IMPORTANCE", "COST_COMPARE"} <= refused


def test_deploying_again_shows_how_the_estimates_moved(small, book, deployed):
    history = small.history
    dearer = [history.header, *([*row[:-1], 1.25 * row[-1]] for row in history.rows[1:])]
    book.unlink()
    written(replace(small, history=replace(history, rows=dearer)), book)
    with pytest.raises(InputError, match="already exists"):
        costgrove("deploy", book, "-o", deployed)
    assert "moved by 25.0% typically" in costgrove("deploy", book).stdout
    rows = reported(book.with_name("book deployed (2).xlsx"), "Changes")
    assert [row[3] / row[1] for row in rows] == pytest.approx([0.25, 0.25])
    assert "+25.0%" in costgrove("deploy", book, "-o", deployed, "--overwrite").stdout
    with pytest.raises(InputError, match="neither a deployed workbook"):
        costgrove("deploy", book, "--previous", book)


def test_a_model_too_large_for_a_sheet_goes_to_a_file(small, book, monkeypatch):
    monkeypatch.setattr("addin.commands.sharing.MOST_LINES", 1)
    assert "too large for a sheet" in costgrove("deploy", book).stdout
    assert {path.name for path in book.parent.iterdir()} == {book.name, "book deployed.costgrove"}
    saved = pyengine.load(book.with_name("book deployed.costgrove")).predict(small.inputs.rows)
    assert saved.cells() == freshly_fitted(small).predict(small.inputs.rows).cells()
