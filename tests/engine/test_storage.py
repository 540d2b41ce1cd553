import json
import subprocess
import sys
import zipfile

import pytest

import pyengine
from pyengine.core.files import new_file
from tests.engine import synthetic


@pytest.fixture(scope="module")
def model():
    return pyengine.fit(synthetic.history(), "Cost")


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model.costgrove")
    return tmp_path / "model.costgrove"


def test_saving_replaces_a_file_only_when_asked(model, path):
    path.write_text("mine")
    with pytest.raises(pyengine.InputError, match="already exists"):
        model.save(path)
    assert path.read_text() == "mine"
    model.save(path, overwrite=True)
    assert pyengine.load(path).rows_used == 40
    assert list(path.parent.iterdir()) == [path]


def test_a_newer_format_is_refused(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps({"format": 999, "costgrove": "9.0"}))
    with pytest.raises(pyengine.InputError, match="Upgrade Costgrove"):
        pyengine.load(path)


@pytest.mark.parametrize("share", [0, 0.3, 0.99])
def test_a_cut_file_is_refused(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(pyengine.InputError, match="damaged"):
        pyengine.load(path)


def test_a_saved_model_needs_numpy_alone(path):
    script = (
        "import addin, pyengine, sys\n"
        f"pyengine.load(sys.argv[1]).predict({synthetic.projects()})\n"
        "print(sorted({'sklearn', 'scipy', 'pandas'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == "[]"


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    with pytest.raises(ZeroDivisionError), new_file(tmp_path / "report.xlsx") as draft:
        draft.write_text(str(1 / 0))
    assert not list(tmp_path.iterdir())


def test_a_draft_is_made_beside_its_file_so_that_it_takes_the_folders_permissions(tmp_path):
    with new_file(tmp_path / "report.xlsx") as draft:
        assert draft.parent == tmp_path
