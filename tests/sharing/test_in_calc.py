"""Published workbooks in LibreOffice without our extension, typed into as a colleague would."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

import addin
from pyengine.methods.network.layers import ARCHITECTURES
from tests.engine import synthetic
from tests.hosts import office
from tests.hosts.remote import Remote
from tests.sharing.books import (
    changed_projects,
    estimator_of,
    figures,
    freshly_fitted,
    with_method,
)
from workbook_templates.report.basis import KeepOptions
from workbook_templates.samples.savings import SAVINGS
from workbook_templates.samples.software import SOFTWARE
from workbook_templates.sharing.published import building
from workbook_templates.sharing.release import release

pytestmark = pytest.mark.skipif(
    not office.is_available(), reason="needs LibreOffice and its bridge"
)


@pytest.fixture(scope="module")
def calc(tmp_path_factory):
    home = {
        "PATH": "/usr/bin:/bin",
        "HOME": str(tmp_path_factory.mktemp("home")),
        "LANG": "C.UTF-8",
    }
    driver = Path(office.__file__).with_name("calc_driver.py")
    with Remote([office.SYSTEM_PYTHON, driver], env=home) as remote:
        yield remote


@pytest.fixture(autouse=True)
def no_basis(monkeypatch):
    """It has no formulas."""
    monkeypatch.setattr(building, "write_basis", lambda *_: None)


def publish(calc, estimator, folder, live=True):
    """Opens it, and gives the engine's model and the header of Inputs."""
    shared, path = release(estimator, KeepOptions()), folder / "shared.xlsx"
    assert (building.write_published(shared, path) == "") == live
    calc.open(str(path))
    return shared.run.model, calc.read("Projects")[0]


def enter(calc, projects):
    """Nothing is recalculated but what the typing itself sets off."""
    for row, cells in enumerate(projects, 1):
        calc.type("Projects", cells, row)
    return calc.read("Results")[1 : len(projects) + 1]


def follows_changes(calc, estimator, folder):
    model, header = publish(calc, estimator, folder)
    projects = changed_projects(model.schema, header, 20 if len(header) < 8 else 10)
    calc.type("Confidence", [83])
    shown = figures(enter(calc, projects))
    result = model.predict([header, *projects], 83)
    expected = synthetic.figures(result)
    assert np.isfinite(expected[:, 0]).sum() >= len(projects) / 2
    assert any("unknown" in note for note in result.notes)
    np.testing.assert_allclose(shown, expected, rtol=1e-9, atol=0)
    calc.recalculate()
    assert calc.read("FormulaCheck") == [["OK"]]
    with np.errstate(invalid="ignore"):
        worst = np.nanmax(np.abs(shown / expected - 1))
    print(f"{np.isfinite(shown[:, 0]).sum()} estimated, off by {worst:.1e}", file=sys.stderr)


# Few trees and steps give the same formulas as many, and are quicker to recalculate.
QUICK = {"forest": {"trees": 5}, "cer": {}, "network": {"steps": 20}, "cocomo": {}}


@pytest.mark.parametrize("method", QUICK)
def test_a_sample_follows_changed_projects(calc, tmp_path, method):
    sample = SOFTWARE if method == "cocomo" else SAVINGS
    follows_changes(calc, with_method(sample.estimator(), method, **QUICK[method]), tmp_path)


@pytest.mark.parametrize("method", ["forest", "cocomo"])
def test_nasa93_follows_changed_projects(calc, tmp_path, shared_data, method):
    columns = [["Column", "Role", "Type"], ["recordnumber", "label", None]]
    columns.append(["center", "driver", "category"])
    estimator = estimator_of(shared_data / "tables" / "nasa93.csv", "act_effort", (), columns)
    follows_changes(calc, with_method(estimator, method, **QUICK[method]), tmp_path)


def test_a_forest_of_200_rows_follows_changed_projects(calc, tmp_path):
    estimator = with_method(estimator_of(synthetic.history(200), "Cost"), "forest", trees=5)
    follows_changes(calc, estimator, tmp_path)


VARIANTS = [
    *(("network", {"architecture": name, "steps": 20}) for name in ARCHITECTURES[1:-1]),
    *(("cer", {"form": form}) for form in ("factor", "linear", "triad")),
    ("cer", {"drivers": "all", "fit": "mupe"}),
    ("cer", {"Select drivers": "yes"}),
]


@pytest.mark.parametrize(("method", "options"), VARIANTS, ids=str)
def test_every_form_of_equation_follows_changed_projects(calc, tmp_path, method, options):
    estimator = with_method(estimator_of(synthetic.history(), "Cost"), method, **options)
    follows_changes(calc, estimator, tmp_path)


def test_a_network_started_from_cocomo_follows_changed_projects(calc, tmp_path):
    estimator = with_method(SOFTWARE.estimator(), "network", architecture="cocomo", steps=20)
    follows_changes(calc, estimator, tmp_path)


USUAL = {"Name": "A", "Method": "opd", "Site": "Leeds, UK", "Size": 40, "Maturity": "High"}
READ_ALIKE = [
    *({"Method": text} for text in (" O P D ", "RCM", "o*", "op?", "~", "Zürich", "N/A", 7, "-")),
    *({"Site": text} for text in ("1.10", "1.1", 1.1, 5, "leeds,uk", "York", "=TRUE()")),
    *({"Size": text} for text in (" ", "unknown", "does not apply", 0, 1e-9, 1e12)),
    *({"Maturity": text} for text in ("hi", "VERY HIGH", "None", "Superb", 3)),
    {"Method": "rcm", "Maturity": "=1/0"},
    {"Method": "new", "Maturity": "Low"},
]
NEVER_A_NUMBER = [
    *({"Size": text} for text in ("40", "4 0", "$40", "40 kg", "big", -1, "=1/0", "#N/A")),
    *({"Method": text} for text in ("opd.", "ｏｐｄ", "op\u200bd", "opd\xa0", "#REF!", "???")),
    *({"Site": text} for text in ("01.1", "1.100", "$1.1", "Err:502")),
    *({"Maturity": text} for text in ("very-high", "very_high", "high.")),
]


def test_typed_values_are_read_as_the_engine_reads_them_or_refused(calc, small, tmp_path):
    model, header = publish(calc, small, tmp_path)
    as_cell = {"=TRUE()": True, "=1/0": addin.CellError("#DIV/0!")}
    for change in READ_ALIKE + NEVER_A_NUMBER:
        cells = [(USUAL | change)[name] for name in header]
        [shown] = enter(calc, [cells])
        if change in NEVER_A_NUMBER:
            assert shown[:3] == [{"error": "#N/A"}] * 3, change
            [(name, typed)] = change.items()
            why = "cannot be read" if isinstance(typed, str) else "must be zero or more"
            assert f"{name} {why}" in shown[3]
        else:
            expected = model.predict([header, [as_cell.get(cell, cell) for cell in cells]])
            assert shown[:3] == pytest.approx(synthetic.figures(expected)[0], rel=1e-9), change
    for name in ("Total", " Grand total:", "SUB-TOTAL", "Summe", "Totem", "Summer", 7):
        cells = [(USUAL | {"Name": name})[heading] for heading in header]
        [shown] = enter(calc, [cells])
        expected = synthetic.figures(model.predict([header, cells]))
        np.testing.assert_allclose(figures([shown]), expected, rtol=1e-9)
        assert ("is not a project" in shown[3]) == np.isnan(expected).all()
    for confidence in (1, 0, "high", 99.9):
        calc.type("Confidence", [confidence])
        [shown] = enter(calc, [[USUAL[name] for name in header]])
        assert shown[1] == {"error": "#N/A"}
        assert "confidence must be" in shown[3]


def test_a_rule_is_blank_and_a_row_without_drivers_fails(calc, small, tmp_path):
    model, header = publish(calc, small, tmp_path)
    rows = [["---", "___", "–", "-", None], ["Phase 2", None, "TBD", None, None]]
    rule, heading = enter(calc, rows)
    expected = model.predict([header, *rows])
    assert not any(rule) and expected.blank[0]
    assert heading[:3] == [{"error": "#N/A"}] * 3
    assert "gives no driver" in heading[3] and "gives no driver" in expected.notes[1]


def test_true_is_no_amount(calc, small, tmp_path):
    rows = [small.inputs.header, [(USUAL | {"Size": True})[name] for name in small.inputs.header]]
    publish(calc, replace(small, inputs=replace(small.inputs, rows=rows)), tmp_path)
    calc.recalculate()
    *shown, note = calc.read("Results")[1]
    assert (shown, note[:19]) == ([{"error": "#N/A"}] * 3, "Size cannot be read")
    assert calc.read("FormulaCheck") == [["OK"]]


def test_true_and_false_are_values_of_a_flag(calc, tmp_path):
    history = [[{"North": True, "South": False}.get(c, c) for c in r] for r in synthetic.history()]
    estimator = with_method(estimator_of(history, "Cost"), "cer", drivers="all")
    model, header = publish(calc, estimator, tmp_path)
    shown = figures(enter(calc, [["A", 150, 20, flag, "Low"] for flag in ("=TRUE()", "=FALSE()")]))
    expected = model.predict([header, *(["A", 150, 20, flag, "Low"] for flag in (1, 0))])
    assert np.isfinite(shown).all()
    np.testing.assert_allclose(shown, synthetic.figures(expected), rtol=1e-9)


def test_a_rating_is_known_without_its_hyphens(calc, tmp_path):
    spelt = {"Low": "Off-the-shelf", "Medium": "Semi_custom", "High": "Custom"}
    history = [[spelt.get(cell, cell) for cell in row] for row in synthetic.history()]
    columns = [["Column", "Type", "Order"], ["Rigour", "rating", ", ".join(spelt.values())]]
    estimator = with_method(estimator_of(history, "Cost", (), columns), "cer", drivers="all")
    model, header = publish(calc, estimator, tmp_path)
    projects = [["A", 150, 20, "North", typed] for typed in ("off the shelf", "SEMI CUSTOM")]
    expected = model.predict([header, *projects])
    assert expected.notes == ["", ""]
    shown = figures(enter(calc, projects))
    np.testing.assert_allclose(shown, synthetic.figures(expected), rtol=1e-9)


def test_columns_go_by_their_headings(calc, tmp_path):
    project = {"Name": "A", "Weight": 150, "Power": 20, "Unit": "North", "Rigour": "Low"}
    estimator = with_method(estimator_of(synthetic.history(), "Cost", [project]), "cer")
    publish(calc, estimator, tmp_path)
    before = figures(calc.read("Results")[1:2])
    calc.type("Projects", ["Name", "power", "Weight"])
    np.testing.assert_allclose(figures(enter(calc, [["A", 20, 150]])), before, rtol=1e-9)
    assert "agree" in calc.read("Inputs!A3")[0][0]
    calc.type("Projects", ["Name", "Length"])
    assert np.isnan(figures(calc.read("Results")[1:2])).all()
    assert "heading on Inputs is missing" in calc.read("Inputs!A3")[0][0]


def test_stored_values_are_what_the_formulas_give_and_the_check_can_fail(calc, small, tmp_path):
    publish(calc, small, tmp_path)
    areas = [
        "Results",
        "Working!A1:AC500",
        "Paths!A1:AC100",
        "Check!A1:L9",
        "Spellings!A1:B20",
        "Inputs!A3",
    ]

    def cells():
        found = (cell for area in areas for row in calc.read(area) for cell in row)
        return [cell if isinstance(cell, float) else str(cell).strip() for cell in found]

    stored = cells()
    calc.recalculate()
    for now, before in zip(cells(), stored, strict=True):
        assert now == (pytest.approx(before, abs=1e-9) if isinstance(before, float) else before)
    assert "agree" in calc.read("Inputs!A3")[0][0]
    row = [cells[0] for cells in calc.read("Constants!A1:A500")].index("Linear part") + 3
    calc.type(f"Constants!B{row}", [calc.read(f"Constants!B{row}")[0][0] + 1e-7])
    assert calc.read("FormulaCheck") == [["FAILED"]]
    assert "FAILED" in calc.read("Inputs!A3")[0][0]


def test_other_methods_are_values_that_turn_stale(calc, small, tmp_path):
    estimator = with_method(small, "nearest neighbours")
    model, header = publish(calc, estimator, tmp_path, live=False)
    expected = synthetic.figures(model.predict(small.inputs.rows))
    first = calc.read("Projects")[1]
    calc.recalculate()
    np.testing.assert_allclose(figures(calc.read("Results")[1:3]), expected, rtol=1e-12)
    for name, value in (("Size", 40.000001), ("Size", "40"), ("Site", 1.1), ("Maturity", None)):
        changed = [
            value if heading == name else cell for heading, cell in zip(header, first, strict=True)
        ]
        [shown] = enter(calc, [changed])
        assert shown[:3] == [{"error": "#N/A"}] * 3, value
        assert "Stale" in shown[3]
        assert "Stale" in calc.read("Inputs!A3")[0][0]
    renamed = enter(calc, [["Renamed", *first[1:]]])
    np.testing.assert_allclose(figures(renamed), expected[:1], rtol=1e-12)
    calc.type("Projects", first, 3)
    assert "Stale" in calc.read("Results")[3][3]
    calc.type("Projects", [header[0], header[2], header[1]])
    assert "Stale" in calc.read("Results")[1][3]
    calc.type("Projects", header)
    assert "Stale" not in calc.read("Results")[1][3]
    calc.type("Confidence", [0.8])
    assert np.isnan(figures(calc.read("Results")[1:3])).all()


@pytest.mark.parametrize(
    ("method", "options"),
    [("cer", {"drivers": "all"}), ("cer", {"form": "linear"}), ("network", {"steps": 20})],
    ids=str,
)
def test_formula_text_gives_the_estimate_or_an_error(calc, small, tmp_path, method, options):
    estimator = with_method(small, method, **options)
    model, header = freshly_fitted(estimator), list(USUAL)
    cells = [header, ["A1", "$B$1", "Own!C1", "D1", "=E1"]]
    arguments = small.history.rows, "Cost", cells, estimator.settings.options
    pieces = addin.call("COST_FORMULA", *arguments)
    with xlsxwriter.Workbook(path := tmp_path / "own.xlsx") as book:
        book.add_worksheet("Own").write_formula("G1", "".join(piece for [piece] in pieces))
    calc.open(str(path))
    for change in ({}, {"Method": "rcm", "Maturity": None}, {"Site": "1.10", "Size": 300}):
        calc.type("Own!A1:E1", project := list((USUAL | change).values()))
        expected = model.predict([header, project]).estimate[0]
        assert calc.read("Own!G1")[0][0] == pytest.approx(expected, rel=1e-9)
    for change in ({"Size": None}, {"Size": "40"}, {"Size": -1}, {"Site": "York"}):
        calc.type("Own!A1:E1", list((USUAL | change).values()))
        assert calc.read("Own!G1") == [[{"error": "#N/A"}]]


def test_tails_that_make_room_for_losses_follow_the_engine(calc, tmp_path):
    history = synthetic.savings(odd=(0, -0.1, -0.5, -0.3))
    model, header = publish(
        calc, with_method(estimator_of(history, "Saving"), "forest", trees=5), tmp_path
    )
    projects = [["A", 2e5], ["B", 5e6], ["C", None]]
    for confidence in (90, 99):
        calc.type("Confidence", [confidence])
        expected = synthetic.figures(model.predict([header, *projects], confidence))
        np.testing.assert_allclose(figures(enter(calc, projects)), expected, rtol=1e-9)
    assert (expected[:, 1] < 0).all()


def test_an_unusual_mix_of_drivers_gets_the_engines_note(calc, tmp_path):
    history = synthetic.heavy_means_powerful()
    estimator = with_method(estimator_of(history, "Cost"), "cer", drivers="all")
    model, header = publish(calc, estimator, tmp_path)
    projects = [["A", 800, 800], ["B", 800, 15]]
    notes = [(row[3] or "").strip() for row in enter(calc, projects)]
    assert notes == model.predict([header, *projects]).notes
    assert notes[1]
