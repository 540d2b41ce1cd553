"""A failure here means that models which people have saved no longer work. Fix the code."""

import numpy as np
import pytest

import addin
import pyengine
from tests.engine import synthetic
from tests.sharing.books import figures
from tests.sharing.fixtures import FOLDER, recorded, wanted


@pytest.mark.parametrize("name", wanted())
def test_each_method_has_a_fixture(name):
    assert (FOLDER / f"{name}.costgrove").exists(), "Run: python -m tests.sharing.fixtures"


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.costgrove")), ids=lambda path: path.stem)
def test_a_saved_model_gives_the_answers_recorded_with_it(path):
    model, then = pyengine.load(path), recorded(path.stem)
    projects, confidence = then["projects"], then["confidence"]
    assert np.isfinite(then["figures"]).sum() >= 12
    now = synthetic.figures(model.predict(projects, confidence))
    np.testing.assert_allclose(now, then["figures"], rtol=1e-9)
    np.testing.assert_allclose(model.mean(projects), then["means"], rtol=1e-9)
    if cells := [[line] for line in then.get("deployed", ())]:
        in_cells = addin.call("COST_PREDICT", cells, model.schema.target, projects, confidence)
        np.testing.assert_allclose(figures(in_cells[1:]), then["figures"], rtol=1e-9)
