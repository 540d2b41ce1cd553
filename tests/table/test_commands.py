"""`check` and `across`, from cells, the command line and Python."""

import csv
import io
import random

import pytest

import addin
import pyengine
from pyengine.across import across
from pyengine.table import CellError
from pyengine.version import VERSION
from tests.table.tables import sample, write_csv
from tests.workbooks.books import costgrove

RATES = {"Leeds": 30, "=Oslo": 10, "Lyon": 20}


def shipments():
    dice = random.Random(0)
    rows = [["Site", "Kg", "Cost"]]
    for site in [*RATES] * 12:
        kilograms = dice.randrange(10, 100)
        rows.append([site, kilograms, round(kilograms * RATES[site] * dice.uniform(0.95, 1.05))])
    return rows


@pytest.fixture(scope="module")
def model():
    return pyengine.fit(shipments(), "Cost")


def test_one_shipment_is_ranked_across_sites_alike_everywhere(model, tmp_path):
    ranking = across(model, [["Kg", "Site"], [50, "Leeds"]], "site")
    assert ranking.levels == ["=Oslo", "Lyon", "Leeds"]
    assert ranking.estimates.estimate == pytest.approx([500, 1000, 1500], rel=0.1)
    assert (
        addin.call("COST_ACROSS", shipments(), "Cost", [["Kg"]], [[50]], "Site") == ranking.cells()
    )
    files = (
        write_csv(tmp_path / "h.csv", shipments()),
        write_csv(tmp_path / "p.csv", [["Kg"], [50]]),
    )
    _, *rows = csv.reader(
        io.StringIO(costgrove("across", *files, "--target", "Cost", "--by", "Site").stdout)
    )
    assert [row[0] for row in rows] == ["'=Oslo", "Lyon", "Leeds"]
    assert [float(row[1]) for row in rows] == ranking.estimates.estimate.tolist()


def test_across_takes_an_estimator_or_a_model_in_place_of_the_history(model, tmp_path):
    history, book = write_csv(tmp_path / "h.csv", shipments()), tmp_path / "book.xlsx"
    costgrove("new", history, "--target", "Cost", "-o", book)
    model.save(saved := tmp_path / "model.costgrove")
    project = [["Kg"], [50]]
    for source in (book, saved):
        said = costgrove("across", source, write_csv(tmp_path / "p.csv", project), "--by", "Site")
        estimates = [float(row["Estimate"]) for row in csv.DictReader(io.StringIO(said.stdout))]
        assert estimates == across(model, project, "Site").estimates.estimate.tolist()


def test_across_needs_a_category_and_one_readable_project(model):
    with pytest.raises(pyengine.InputError, match=r'"Kg" is not a category.*\(Site\)'):
        across(model, [["Kg"], [50]], "Kg")
    with pytest.raises(pyengine.InputError, match="exactly one project"):
        across(model, [["Kg"], [50], [60]], "Site")
    for _, estimate, *_, note in across(model, [["Kg"], ["heavy"]], "Site").cells()[1:]:
        assert isinstance(estimate, CellError) and note.startswith("A2 (Kg)")


def messy():
    rows = sample(40)
    for row in rows[1:13]:
        row[-1] = None
    rows[20][2] = "about 300"
    return rows


def test_check_in_cells_names_cells_on_their_sheet():
    found = addin.call("COST_CHECK", messy(), "Cost", addresses=["History!B3:H43"])
    assert found[1] == ["Table", "History!B4:H43", "28 of 40 rows used, with 5 drivers of Cost."]
    assert ["Column", "Complexity", "Driver: ratings, Low < Medium < High."] in found
    assert ["Left out", "History!H4", "Cost is blank."] in found
    assert [where for topic, where, _ in found if topic == "Set aside"] == ["History!D23"]


def test_check_in_cells_shows_why_a_history_is_refused():
    error, _, why = addin.call("COST_CHECK", messy(), "Price")[1]
    assert isinstance(error, CellError) and 'no column "Price"' in why


def test_the_check_command_lists_the_first_few_or_all(tmp_path):
    path = write_csv(tmp_path / "h.csv", messy())
    brief, full = (
        costgrove("check", path, "--target", "cost", *more).stdout for more in ([], ["--all"])
    )
    assert (brief.count("Cost is blank."), full.count("Cost is blank.")) == (10, 12)
    assert "And 2 more" in brief and 'h.csv!C21  Size holds "about 300"' in brief


def test_check_reads_an_estimator_by_its_own_target_and_columns(tmp_path):
    said = write_csv(tmp_path / "c.csv", [["Column", "Role"], ["Région", "ignore"]])
    history, book = write_csv(tmp_path / "h.csv", sample()), tmp_path / "book.xlsx"
    costgrove("new", history, "--target", "Cost", "--columns", said, "-o", book)
    assert "24 of 24 rows used, with 4 drivers of Cost." in costgrove("check", book).stdout


def test_the_version_is_shown():
    assert costgrove("--version").stdout == f"Costgrove {VERSION}\n"
