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
