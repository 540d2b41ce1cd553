"""Totals that only arithmetic and position give away, and sums that are only chance."""

import numpy as np
import pytest

from pyengine.table import read_history
from tests.table.tables import read_column

AREAS = [143, 212, 268, 331, 397, 452, 529, 584, 646, 715, 788, 861]
PROJECTS = [[f"J{area}", area, 97 * area + area**2 % 1000] for area in AREAS]


def total(label, rows, area=sum):
    return [label, area(row[1] for row in rows), sum(row[2] for row in rows)]


def sections(size, label, area=sum, above=False):
    parts = [PROJECTS[start : start + size] for start in range(0, 12, size)]
    totals = [total(label.format(n), part, area) for n, part in enumerate(parts)]
    pairs = zip(parts, totals, strict=True)
    return [row for part, own in pairs for row in ([own, *part] if above else [*part, own])]


def footer(rows):
    net = total("", rows)[2]
    return [["Netto", None, net], ["MwSt.", None, 0.19 * net], ["Brutto", None, 1.19 * net]]


LAYOUTS = {
    "subtotals and a total": [*sections(4, "小计"), total("合计", PROJECTS)],
    "sections of two": [*sections(2, "Razem"), total("Ogółem", PROJECTS)],
    "named after their sections": sections(3, "Yhteensä {}", max),
    "above their sections": [total("Celkem", PROJECTS), *sections(4, "Oblast {}", above=True)],
    "a last section of one": [*sections(11, "Toplam"), total("Genel", PROJECTS)],
    "rows added below": [*PROJECTS[:9], total("Összesen", PROJECTS[:9]), *PROJECTS[9:]],
    "tax": [*PROJECTS, *footer(PROJECTS)],
    "subtotals and tax": [*sections(6, "Sous-ensemble"), *footer(PROJECTS)],
}


def costs(rows):
    return sorted(read_history([["Job", "Area", "Cost"], *rows], "Cost").rows.target)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_totals_in_any_language_are_not_projects(layout):
    assert costs(LAYOUTS[layout]) == sorted(row[2] for row in PROJECTS)


def test_tax_below_a_short_table_is_not_a_project():
    assert costs([*PROJECTS[:5], *footer(PROJECTS[:5])]) == [row[2] for row in PROJECTS[:5]]


@pytest.mark.parametrize("sizes", [[1, 2, 3] * 6, [5] * 20, [1, 1, 2, 4, 8, 16, 32], range(1, 30)])
def test_a_pattern_is_not_a_total(sizes):
    assert len(costs([[f"J{n}", s, 100 * s] for n, s in enumerate(sizes)])) == len(sizes)


def test_round_costs_that_add_up_by_chance_are_kept():
    random = np.random.default_rng(0)
    for _ in range(200):
        drawn = np.ceil(random.lognormal(0, 1, 20)).tolist()
        assert len(costs([[f"J{n}", days, 800 * days] for n, days in enumerate(drawn)])) == 20


@pytest.mark.parametrize(("supplier", "is_refused"), [("Shell", True), ("TOTAL", False)])
def test_a_total_among_new_projects_may_be_labelled_under_a_driver(supplier, is_refused):
    schema = read_column([supplier, "Eni"] * 4).schema
    assert bool(schema.read_projects({"X": "Total"}).problems[0]) == is_refused
