"""Attempts to recover past projects from a shared default model."""

import re
import zipfile

import numpy as np
import openpyxl
import pytest

import pyengine
from pyengine.core import FIRST_LEVEL
from tests.sharing.books import estimator_of, written
from tests.sharing.fixtures import FOLDER
from tests.workbooks.books import HEADER, costgrove, past_rows, values
from workbook_templates.sharing.deployed.model_cells import from_cells

RANDOM = np.random.default_rng(0)
DRIVERS = RANDOM.lognormal([3, 5, 1], 0.9, (60, 3))
COSTS = 7 * (DRIVERS ** [0.7, 0.3, 0.2]).prod(axis=1) * RANDOM.lognormal(0, 0.3, 60)
# The first project is the only one of its kind, and the second the only one at its site.
KINDS, SITES = ["Rare", *["A", "B", "C"] * 20][:60], ["East", "Lone", *["East", "West"] * 29]
HISTORY = [["Mass", "Power", "Speed", "Kind", "Site", "Cost"]] + [
    [*drivers, *rest]
    for drivers, *rest in zip(DRIVERS.tolist(), KINDS, SITES, COSTS.tolist(), strict=True)
]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    book = written(estimator_of(HISTORY, "Cost"), folder / "book.xlsx")
    for command in ("deploy", "publish"):
        costgrove(command, book, "-o", folder / f"{command}.xlsx")
    return folder


@pytest.fixture(scope="module")
def deployed(shared):
    return from_cells(values(shared / "deploy.xlsx", "CostgroveModel"), "Model")


def guessed_drivers(model):
    """Undo the scaling of every stored vector that could stand for one project."""
    trend = model.estimator.fitted.trend
    kernel, posterior, scaler = (
        trend.surface.kernel,
        trend.surface.posterior,
        trend.terms.standardiser,
    )
    numbers = slice(1, 1 + len(scaler.drivers))
    points = kernel.inducing_points.matrix[:, numbers] / kernel.scaling[numbers]
    means = posterior.level_means[FIRST_LEVEL:]
    # A lone project's indicator has that project's terms as its row of the precision matrix.
    precision = np.linalg.inv(posterior.covariance)[numbers.stop :]
    lone = np.vstack([means, precision])
    lone = lone[np.abs(lone[:, 0]) > 1e-9]
    guesses = np.vstack([points, lone[:, numbers] / lone[:, :1]]) * scaler.deviation + scaler.mean
    names = [model.schema.drivers[index].column for index in scaler.drivers]
    return dict(zip(names, np.where(scaler.logged, np.exp(guesses), guesses).T, strict=True))


def recovered(guesses, truths):
    """How many rows of `truths` some guess matches to 2% in every column."""
    return (np.abs(guesses[:, None] / truths - 1) < 0.02).all(axis=2).any(axis=0).sum()


def test_the_attack_works_on_a_model_from_the_first_release():
    sizes = np.array([[row[HEADER.index("Size")]] for row in past_rows(24)], float)
    guesses = guessed_drivers(pyengine.load(FOLDER / "forest-2.costgrove"))["Size"]
    assert np.isclose(guesses, sizes, rtol=1e-9).any(axis=1).all()


def test_no_stored_vector_is_a_past_project(deployed):
    guesses = guessed_drivers(deployed)
    assert recovered(np.column_stack([guesses[name] for name in HISTORY[0][:3]]), DRIVERS) == 0


def test_every_leaf_holds_five_projects(deployed):
    forest, rows = deployed.estimator.fitted, deployed.schema.read_projects(HISTORY).values
    counts = np.bincount(forest.trees.leaves(forest.terms.matrix(rows)).ravel())
    assert counts[counts > 0].min() >= 5


def test_knowing_a_projects_drivers_tells_little_more_of_its_cost_than_of_a_new_one(deployed):
    """The true scatter is 0.3, whose median size is 0.2."""
    errors = np.abs(np.log(deployed.predict(HISTORY).estimate / COSTS))
    assert np.median(errors) > 0.14
    assert (errors < 0.01).sum() <= 5


@pytest.mark.parametrize("name", ["deploy.xlsx", "publish.xlsx"])
def test_no_number_in_the_file_is_a_past_value_however_it_is_scaled(shared, deployed, name):
    book = openpyxl.load_workbook(shared / name, data_only=True, read_only=True)
    cells = [
        cell for sheet in book for row in sheet.values for cell in row if isinstance(cell, float)
    ]
    deployed.save(saved := shared / f"{name}.costgrove")
    with zipfile.ZipFile(saved) as archive:
        arrays = [np.load(archive.open(n)).ravel() for n in archive.namelist() if n.endswith("npy")]
        written_out = re.findall(rb"-?\d+\.\d+", archive.read("model.json"))
    stored = np.sort(np.concatenate([cells, *arrays, np.array(written_out, float)]))
    trend, rows = deployed.estimator.fitted.trend, deployed.schema.read_projects(HISTORY).values
    terms = trend.terms.standardiser.standardise(rows)
    scaled = terms * trend.surface.kernel.scaling[1:4]
    forms = DRIVERS, COSTS, np.log(COSTS), deployed.estimator.scale.forward(COSTS), terms, scaled
    secrets = np.concatenate([form.ravel() for form in forms])
    nearest = np.searchsorted(stored, secrets - 1e-11 * np.abs(secrets)).clip(max=len(stored) - 1)
    assert not np.isclose(stored[nearest], secrets, rtol=1e-11, atol=0).any()
