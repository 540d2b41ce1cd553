"""A risk workbook written by release 0.1.0 gives the answers that it gave then.

The workbook is that release's synthetic sample, with 500 trials. Never write it again.
"""

import json
from pathlib import Path

import pytest

from workbook_templates.risk import run_risk

STORED = Path(__file__).parent / "stored"
ANSWERS = json.loads((STORED / "risk-format-1.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def run():
    return run_risk(STORED / "risk-format-1.xlsx")


@pytest.mark.parametrize("name", ANSWERS)
def test_format_1_gives_the_same_results(run, name):
    for row, known in zip(run.table(name), ANSWERS[name], strict=True):
        assert row == [pytest.approx(c, rel=1e-8) if type(c) is float else c for c in known]
