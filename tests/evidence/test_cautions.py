import pyengine
from pyengine.evidence.cautions import history_cautions
from tests.engine import synthetic


def test_a_cost_that_lacks_a_zero_is_named_though_it_lies_within_its_column():
    history = synthetic.history(noise=0.1)
    assert history_cautions(pyengine.fit(history, "Cost")) == []
    dearest = max(range(1, len(history)), key=lambda row: history[row][-1])
    slipped = synthetic.changed(history, dearest, Cost=history[dearest][-1] / 10)
    [caution] = history_cautions(pyengine.fit(slipped, "Cost"))
    assert caution.startswith(f"F{dearest + 1}: Cost is")


def test_many_outlying_costs_are_not_called_a_typing_error():
    header, *rows = synthetic.history(60, noise=0.1)
    mixed = [[*row[:-1], row[-1] * (1000 if n % 10 == 0 else 1)] for n, row in enumerate(rows)]
    caution = history_cautions(pyengine.fit([header, *mixed], "Cost"))[-1]
    assert caution.startswith("6 past projects lie far from the rest, perhaps in another unit")
