import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests.hosts import office

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Other people's tables, which the project may read but not hold."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test tables are not beside this checkout, in ../shared/data")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="module")
def user():
    """An ordinary user who has installed the Calc extension."""
    if not office.is_available():
        pytest.skip("needs LibreOffice 25.2 or later, which .ci/install-hosts installs")
    # Not under pytest's own folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        user = office.Office(Path(home))
        user.succeed("install")
        yield user


@pytest.fixture(scope="class")
def calc(user):
    with user.calc() as calc:
        yield calc
