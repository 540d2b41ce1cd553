"""The Estimate sheet and the total, live in LibreOffice with our extension."""

import openpyxl
import pytest

import addin
import pyengine
from tests.workbooks.books import as_rows, costgrove
from workbook_templates.estimator import write_estimator
from workbook_templates.samples.savings import SAVINGS

PAST = SAVINGS.history()
NEW = {"Method": "opd", "Business unit": "Defense", "WBS level": 2, "Gate start": "Late"}


@pytest.fixture(scope="module")
def savings(user):
    write_estimator(SAVINGS.estimator(), path := user.home / "savings.xlsx", addin.call)
    path.chmod(0o644)
    return path


def column(calc, address):
    return [row[0] for row in calc.read(address)]


def plain(cell):
    return cell.strip() if isinstance(cell, str) else "" if cell is None else cell


def close_to(cell):
    return cell if isinstance(cell, str | bool) else pytest.approx(cell, rel=1e-9)


class TestInCalc:
    @pytest.mark.parametrize("kind", ["estimator", "deployed"])
    def test_what_is_stored_is_what_the_formulas_give(self, calc, savings, kind):
        if kind == "deployed":
            costgrove("deploy", savings, "-o", savings := savings.with_stem("deployed"))
            savings.chmod(0o644)
        calc.open(str(savings))
        calc.recalculate()
        stored = openpyxl.load_workbook(savings, data_only=True)
        for name in ("Start", "Inputs", "Estimate", "Lists"):
            live = calc.read(f"{name}!{stored[name].dimensions}")
            for row, cells in zip(live, stored[name].values, strict=True):
                # Past the end of a result, an array formula shows #N/A.
                shown = [
                    "" if cell == {"error": "#N/A"} and name == "Lists" else cell for cell in row
                ]
                assert [*map(plain, shown)] == [*map(close_to, map(plain, cells))], name

    def test_it_follows_a_typed_project_and_budget(self, calc, savings):
        calc.open(str(savings))
        columns, header = calc.read("ColumnsTable"), calc.read("Projects")[0]
        model = pyengine.fit(as_rows(PAST, list(PAST[0])), SAVINGS.target, columns=columns)
        project = as_rows([NEW], header)
        calc.type("ProjectNames", ["Wing rib"], 4)
        calc.type("Inputs!H10:Z10", project[1][1:])
        calc.type("ProjectQuantities", [3], 4)
        calc.type("ChosenProject", ["Wing rib (row 10)"])
        calc.type("ChosenBudget", [0])

        figures = [*model.predict(project).cells()[1][:3], *model.mean(project)]
        figures += [0, *model.chance_under(project, 0)]
        assert column(calc, "Estimate!B5:B10") == pytest.approx(figures, rel=1e-9)
        assert column(calc, "CostgroveCurve")[10] == pytest.approx(figures[0], rel=1e-9)
        steps = model.evidence.contributions(project)
        assert column(calc, "CostgroveSteps")[2:] == steps.columns[:6]
        similar = model.evidence.similar(project).cells()[1:]
        assert column(calc, "Estimate!D16:D20") == [row[0] for row in similar]
        total = model.total(as_rows([*SAVINGS.projects, NEW], header), [1, 1, 1, 1, 3])
        expected = [total.mean, total.percentile(50), total.percentile(80)]
        assert calc.read("Totals") == [pytest.approx(expected, rel=1e-9)]

        calc.type("Inputs!K10", ["=1/0"])
        failed = [*column(calc, "Estimate!B5:B8"), *calc.read("Totals")[0]]
        assert failed == [{"error": "#VALUE!"}] * 7
        assert "K10" in calc.read("Estimate!A12")[0][0]
        calc.type("ChosenProject", ["Nothing"])
        assert column(calc, "Estimate!B5:B8") == [""] * 4

    def test_start_follows_the_method(self, calc, savings):
        calc.open(str(savings))
        calc.type("Live", ["No"])
        calc.type("Method", ["cer"])
        summary, _, first, *_ = column(calc, "Start!C14:C21")
        assert summary == pyengine.METHODS["cer"].summary
        assert first.startswith("form (default: auto)")
