"""The installed product, outside the checkout. Its dependencies are borrowed from this Python."""

import csv
import os
import shutil
import subprocess
import sys
from functools import partial

import pytest

import pyengine
from addin.bundle.wheels import PACKAGES, ROOT, build_wheel
from tests.workbooks.books import edited, figures, fill, named, reported


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(package, site):
    python("-m", "pip", "install", "--no-deps", "--no-compile", "--target", site, package)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    site = folder / "site"
    install(build_wheel(folder), site)
    environment = os.environ | {"PYTHONPATH": str(site)}
    where = "import workbook_templates; print(workbook_templates.__file__)"
    assert python("-c", where, cwd=folder, env=environment).startswith(str(site))
    return partial(python, env=environment)


def test_an_install_from_git_has_every_committed_file(tmp_path):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is not a git checkout")
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD", *PACKAGES]
    committed = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    install(f"git+{ROOT.as_uri()}", tmp_path)
    assert "addin/excel/Costgrove.xlam" in committed
    needed = [name for name in committed if "/vba/" not in name]  # those only build the add-in
    assert [name for name in needed if not (tmp_path / name).is_file()] == []


def test_the_samples_find_their_data(installed, tmp_path):
    count = "len(each.estimator().history.rows) for each in SAMPLES"
    script = f"from workbook_templates.samples import SAMPLES; print(min({count}))"
    assert int(installed("-c", script, cwd=tmp_path)) > 15


def test_new_then_inputs_then_run(installed, shared_data, tmp_path):
    source, target = shared_data / "tables" / "transit.csv", "real_cost"
    costgrove = partial(installed, "-m", "addin.cli", cwd=tmp_path)
    costgrove("new", source, "--target", target, "-o", "book.xlsx")
    header, *rows = list(csv.reader(source.read_text("utf-8").splitlines()))[:4]
    with edited(tmp_path / "book.xlsx") as book:
        asked = [cell.value for cell in named(book, "Projects")[0] if cell.value in header]
        fill(book, [{name: row[header.index(name)] for name in asked} for row in rows])
    costgrove("run", "book.xlsx", "-o", "report.xlsx")
    expected = figures(pyengine.fit(source, target).predict([header, *rows]))
    got = [cell for row in reported(tmp_path / "report.xlsx") for cell in row[1:4]]
    assert got == pytest.approx(expected, rel=1e-9)
