import pytest

import pyengine
from pyengine.core.options import read_confidence, read_level
from pyengine.table import CellError
from tests.engine import synthetic


@pytest.mark.parametrize("cells", [None, "", [[None]], "Forest ", [["Method", None], [None, None]]])
def test_no_method_means_the_default(cells):
    assert pyengine.read_method(cells)[0] == "forest"


def test_a_range_gives_a_method_and_its_options():
    cells = [["Method", "Quantile  Forest"], ["Trees", 50.0], ["Seed", None], [None, None]]
    name, options = pyengine.read_method(cells)
    assert (name, options["trees"], options["seed"]) == ("quantile forest", 50, 0)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("jungle", "Choose one of: forest, quantile forest"),
        ([["trees", 1e9]], "whole number from"),
        ([["trees", 10.5]], "whole number from"),
        ([["tress", 10.0]], "no option 'tress'"),
        ([["trees", 10.0], ["Trees", 20.0]], "twice"),
        ([[None, 10.0]], "no option name"),
        ([["Method", CellError("#REF!")]], "#REF!"),
        ([["forest"], ["forest"]], "two columns"),
    ],
)
def test_bad_settings_are_refused(cells, message):
    with pytest.raises(pyengine.InputError, match=message):
        pyengine.read_method(cells)


def test_too_few_rows_are_refused():
    with pytest.raises(pyengine.InputError, match="at least 5"):
        pyengine.fit(synthetic.history(4), "Cost")


@pytest.mark.parametrize("given", [1, 1.2, 1.5])
def test_a_share_of_100_percent_or_more_is_not_taken_for_a_small_percentage(given):
    for read in (read_confidence, read_level):
        with pytest.raises(pyengine.InputError, match="such as"):
            read(given)
    assert read_level(2.5) == read_level("2.5%") == 0.025
