"""A synthetic sample: five lots of a radar, a buy of five more, and twelve analogous programmes."""

from pathlib import Path

import numpy as np

from pyengine.production import learning_curve
from workbook_templates.production.building import write_production_workbook
from workbook_templates.production.content import Content, Record, from_records

NAME = "production"
_ABOUT = "Synthetic data: a radar's production, in thousands of 2026 dollars."
_BUY = (30, 36, 36, 24, 12)


def _lots(random: np.random.Generator, quantities: list[int], first_year: int) -> list[Record]:
    """Draw slopes near 90% and 93%, and errors that carry from lot to lot."""
    curve = learning_curve(random.uniform(800, 6000), random.normal(0.90, 0.03))
    rate, error, built = np.log2(random.normal(0.93, 0.03)), random.normal(0, 0.07), 0
    lots: list[Record] = []
    for year, quantity in enumerate(quantities, first_year):
        cost = curve.cost(built + 1, built + quantity) * quantity**rate * np.exp(error)
        lots.append({"Fiscal year": year, "Quantity": quantity, "Lot cost": round(cost)})
        error, built = 0.7 * error + random.normal(0, 0.05), built + quantity
    return lots


def content() -> Content:
    """Return the sample's settings and tables."""
    random = np.random.default_rng(1)
    own = _lots(random, [4, 8, 14, 20, 28], 2022)
    analogues: list[Record] = []
    for letter in "ABCDEFGHIJKL":
        count, full_rate = int(random.integers(6, 12)), random.uniform(12, 80)
        ramp = np.minimum(1, 0.15 * 1.7 ** np.arange(count)) * random.uniform(0.6, 1.3, count)
        quantities = np.ceil(full_rate * ramp).astype(int).tolist()
        lots = _lots(random, quantities, int(random.integers(2004, 2015)))
        analogues += [{"Programme": f"Programme {letter}", **lot} for lot in lots]
    records: dict[str, list[Record]] = {
        "Lots": [{"Lot": f"Lot {number}", **lot} for number, lot in enumerate(own, 1)],
        "Buy": [
            {"Lot": f"Lot {number}", "Fiscal year": 2021 + number, "Quantity": quantity}
            for number, quantity in enumerate(_BUY, 6)
        ],
        "Analogues": analogues,
    }
    return from_records({"About": _ABOUT, "Budget": 200_000}, records)


def write_sample(path: Path) -> None:
    """Write the sample workbook to `path`."""
    write_production_workbook(content(), path)
