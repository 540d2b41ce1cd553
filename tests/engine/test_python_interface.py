"""What a Python user expects of models and results."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import pyengine
from tests.engine import synthetic

HEADER, *ROWS = synthetic.projects(3)
FRAME = pd.DataFrame(ROWS, columns=HEADER, index=["c", "a", "b"])


@pytest.fixture(scope="module")
def model():
    return pyengine.fit(synthetic.history(), "Cost", "cer")


def test_a_frame_of_results_keeps_the_index(model):
    result = model.predict(FRAME)
    frame = result.to_frame()
    assert (len(result), list(frame.index)) == (3, ["c", "a", "b"])
    assert list(frame.columns) == ["Estimate", "Low", "High", "Note"]
    assert_array_equal(frame.High, result.high)
    assert list(model.predict([HEADER, *ROWS]).to_frame().index) == [0, 1, 2]


@pytest.mark.parametrize(
    ("projects", "count"),
    [(FRAME.to_dict("records"), 3), (FRAME.to_dict("list"), 3), (FRAME.iloc[0], 1),
     (FRAME.iloc[0].to_dict(), 1)],
)  # fmt: skip
def test_projects_in_each_usual_form(model, projects, count):
    expected = model.predict([HEADER, *ROWS]).estimate[:count]
    np.testing.assert_allclose(model.predict(projects).to_frame().Estimate, expected, rtol=1e-12)


@pytest.mark.parametrize("level", [0.8, 80, "80%"])
def test_one_level_gives_one_value_for_each_project(model, level):
    assert_array_equal(model.quantiles(FRAME, level), model.quantiles(FRAME, [0.8])[:, 0])


def test_reprs_are_short_and_say_what_matters(model):
    assert len(repr(model)) < 200
    assert all(word in repr(model) for word in ("Cost", "cer", "40 past projects", "Weight"))
    assert repr(model.predict(FRAME)).splitlines()[0].split() == ["Estimate", "Low", "High", "Note"]
    assert len(repr(model.predict(synthetic.projects(500))).splitlines()) == 12


def test_a_model_from_a_file_with_driver_selection_pickles(tmp_path):
    header, *rows = synthetic.history()
    pd.DataFrame(rows, columns=header).to_excel(path := tmp_path / "past.xlsx", index=False)
    model = pyengine.fit(path, "Cost", "cer", select_drivers=True)
    assert_array_equal(pickle.loads(pickle.dumps(model)).mean(FRAME), model.mean(FRAME))


def test_an_error_names_the_python_argument(model, tmp_path):
    model.save(path := tmp_path / "cost.costgrove")
    with pytest.raises(pyengine.InputError, match="replace it with overwrite=True"):
        model.save(path)


def test_public_names_are_documented(model):
    public = [getattr(pyengine, name) for name in pyengine.__all__ if name[0] != "_"]
    classes = [pyengine.Model, pyengine.Estimates, pyengine.HeldOut, type(model.evidence)]
    members = [m for c in classes for name, m in inspect.getmembers(c) if name[0] != "_"]
    assert [each for each in public + members if each is not None and not each.__doc__] == []
