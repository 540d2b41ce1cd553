"""Reports and published formulas for histories that are not a product of powers."""

import openpyxl
import pytest

from tests.engine import shapes
from tests.sharing.books import estimator_of, with_method, written
from tests.workbooks.books import costgrove, without_evidence
from workbook_templates.sharing.published import building


def book(shape, folder, method="forest", **options):
    header, *rows = shapes.table(shape, 3, seed=1)[0]
    projects = [dict(zip(header[:-1], row, strict=False)) for row in rows]
    estimator = estimator_of(shapes.table(shape, 60)[0], "Cost", projects)
    return written(with_method(estimator, method, **options), folder / "book.xlsx")


@pytest.mark.parametrize(
    ("method", "options"), [("forest", {"trees": 5}), ("cer", {"form": "linear"})]
)
@pytest.mark.parametrize("shape", shapes.SHAPES)
def test_published_formulas_are_live(shape, method, options, tmp_path, monkeypatch):
    """Publishing writes values if its formulas do not give the engine's answers."""
    monkeypatch.setattr(building, "FEWEST_ROWS", 0)
    said = costgrove("publish", book(shape, tmp_path, method, **options), "-o", tmp_path / "a.xlsx")
    assert "not live" not in said.stdout
    assert "Working" in openpyxl.load_workbook(tmp_path / "a.xlsx", read_only=True).sheetnames


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (shapes.depths, "Bottom − Top"),
        (shapes.often_zero, "often zero"),
        (shapes.overruns, "either sign"),
    ],
)
def test_the_report_says_what_was_chosen(shape, words, tmp_path, monkeypatch):
    without_evidence(monkeypatch)
    costgrove("run", book(shape, tmp_path, trees=5), "-o", tmp_path / "a.xlsx")
    summary = openpyxl.load_workbook(tmp_path / "a.xlsx", read_only=True)["Summary"]
    assert any(words in str(cell) for row in summary.values for cell in row)
