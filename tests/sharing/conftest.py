import pytest

from tests.sharing.books import estimator_of, with_method
from tests.workbooks.books import HEADER, PROJECTS, past_rows, without_contest


@pytest.fixture(autouse=True)
def no_contest(request, monkeypatch):
    if "with_contest" not in request.node.name:
        without_contest(monkeypatch)


@pytest.fixture(scope="session")
def small():
    return with_method(estimator_of([HEADER, *past_rows()], "Cost", PROJECTS), "forest", trees=6)
