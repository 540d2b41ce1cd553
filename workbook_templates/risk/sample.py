"""The sample risk workbook: a synthetic survey satellite, and synthetic past instruments."""

import math
from pathlib import Path
from random import Random

from pyengine.risk import inflate, read_date
from pyengine.table import Cell
from workbook_templates.risk.building import HEADER_ROW, Record, write_risk_sheets
from workbook_templates.risk.layout import INDICES
from workbook_templates.writing import styles
from workbook_templates.writing.areas import SheetArea
from workbook_templates.writing.book import Book, Formula, new_book
from workbook_templates.writing.columns import TableColumn

NAME, NEXT_QUARTER = "satellite-risk", "satellite-risk-next-quarter"
PAST = "Past instruments"
BASE_YEAR = 2025
INDEX: list[list[Cell]] = [["Year", "Index"]]
INDEX += [[year, round(1.027 ** (year - BASE_YEAR), 4)] for year in range(2005, 2041)]
SPENT, COST = "Cost as spent ($M)", f"Cost ({BASE_YEAR} $M)"
SETTINGS: Record = {
    "Budget": 310,
    "Deadline": read_date("2031-03-31"),
    "Base year": BASE_YEAR,
    "Start date": read_date("2026-01-01"),
    "Status date": read_date("2026-03-31"),
    "Cost unit": f"{BASE_YEAR} $M",
    "About": "A synthetic satellite, with 60 generated past instruments and a made-up price index.",
}


def _range(low: float, likely: float, high: float, prefix: str = "") -> dict[str, Cell]:
    headings = [f"{prefix} {part}".strip().capitalize() for part in ("low", "most likely", "high")]
    return dict(zip(headings, (low, likely, high), strict=True))


def _line(code: str, name: str, **cells: Cell) -> dict[str, Cell]:
    return {"Code": code, "Name": name} | {k.replace("_", " "): v for k, v in cells.items()}


def _risk(name: str, probability: float, **cells: Cell) -> dict[str, Cell]:
    return {"Risk": name, "Probability": probability, **cells}


RECORDS: dict[str, list[dict[str, Cell]]] = {
    "WBS": [
        _line("1", "Payload", Profile="beta"),
        _line("1.1", "Imager", Model="Instrument cost", Tasks="T1, T2"),
        _line("1.2", "Sounder", Model="Instrument cost", Tasks="T1, T3"),
        _line("2", "Spacecraft", Tasks="T1, T4", Profile="Rayleigh"),
        _line("2.1", "Structure and thermal") | _range(14, 17, 26),
        _line("2.2", "Power", Distribution="pert") | _range(9, 12, 20),
        _line("2.3", "Avionics") | _range(18, 22, 34),
        _line("2.4", "Flight software", Distribution="lognormal", Mean=16, SD=5, Tasks="T1, T5"),
        _line("3", "Integration and test", Factor_on="1, 2", Tasks="T6") | _range(0.08, 0.1, 0.16),
        _line("4", "Project office", Rate_during="all") | _range(0.35, 0.4, 0.5),
        _line("5", "Launch", Amount=62, Profile="2029: 40%; 2030: 60%"),
    ],
    "Risks": [
        _risk("Detector fails qualification", 0.25, Element="1.1", Task="T2")
        | _range(3, 5, 12, "cost")
        | _range(2, 4, 9, "delay"),
        _risk("Battery supplier withdraws", 0.1, Element="2.2", Cost=4, Task="T4", Delay=5),
        _risk("Launch slot slips", 0.3, Task="T7") | _range(1, 3, 8, "delay"),
        _risk("Second test campaign", 0.15, Element="3") | _range(2, 3, 6, "cost"),
    ],
    "Schedule": [
        _line("T1", "Design", Actual_start=SETTINGS["Start date"], Percent_complete=0.3)
        | _range(8, 9, 13),
        _line("T2", "Build imager", Predecessors="T1", Model="Instrument months", Element="1.1"),
        _line("T3", "Build sounder", Predecessors="T1", Model="Instrument months", Element="1.2"),
        _line("T4", "Build spacecraft", Predecessors="T1") | _range(26, 30, 42),
        _line("T5", "Write software", Predecessors="T1", Distribution="pert") | _range(20, 27, 44),
        _line("T6", "Integrate and test", Predecessors="T2, T3, T4, T5") | _range(8, 10, 15),
        _line("T7", "Launch campaign", Predecessors="T6", Duration=3),
    ],
    "Drivers": [
        {"Driver": "Mass (kg)", "Applies to": "1.1"} | _range(80, 90, 125),
        {"Driver": "Mass (kg)", "Applies to": "1.2"} | _range(40, 45, 60),
        {"Driver": "Kind", "Applies to": "1.1", "Value": "Optical"},
        {"Driver": "Kind", "Applies to": "1.2", "Value": "Microwave"},
        {"Driver": "Design life (years)", "Outcomes": "5: 70%; 7: 30%", "Notes": "Shared by both"},
    ],
    "Models": [
        {"Model": name, "History": PAST, "Target": target, "Ignore": f"{SPENT}; Year"}
        for name, target in (("Instrument cost", COST), ("Instrument months", "Months"))
    ],
    "Correlation": [
        {"Code": "2.3", "2.3": 1, "2.4": None, "T5": None},
        {"Code": "2.4", "2.3": 0.5, "2.4": 1},
        {"Code": "T5", "2.3": 0.4, "2.4": 0.7, "T5": 1},
    ],
    "Indices": [{"Year": year, "Index": value} for year, value in INDEX[1:]],
    "Funding": [
        {"Year": year, "Budget": budget}
        for year, budget in enumerate((55, 90, 60, 55, 60, 10), BASE_YEAR + 1)
    ],
}
# Each element's actual cost at the end of the first quarter, and of the second.
ACTUALS = {
    "1.1": (0.9, 3.8),
    "1.2": (0.5, 1.7),
    "2.1": (0.4, 1.5),
    "2.2": (0.3, 1.1),
    "2.3": (0.6, 2.2),
    "2.4": (0.4, 1.6),
    "4": (1.3, 2.6),
}
# What else changes in the second quarter, by sheet and by the first cell of the row.
SECOND_QUARTER: dict[str, dict[str, Record]] = {
    "WBS": {
        "2.3": _range(21, 25, 36),
        "2.5": _line("2.5", "Second downlink") | _range(5, 6, 9) | {"Start": 2027, "Finish": 2028},
    },
    "Risks": {"Battery supplier withdraws": {"Status": "retired"}},
    "Schedule": {"T1": {"Percent complete": 0.5}, "T6": _range(9, 11, 16)},
}


def records(quarter: int) -> dict[str, list[Record]]:
    """Return each sheet's rows at the end of the first or second quarter."""
    sheets: dict[str, list[Record]] = {}
    for sheet, lines in RECORDS.items():
        rows = {
            str(next(iter(line.values()))) if sheet in SECOND_QUARTER else index: line
            for index, line in enumerate(lines)
        }
        for key, cells in SECOND_QUARTER.get(sheet, {}).items() if quarter == 2 else ():
            rows[key] = {**rows.get(key, {}), **cells}
        sheets[sheet] = list(rows.values())
    sheets["WBS"] = [
        {**line, "Actual to date": ACTUALS[code][quarter - 1]}
        if (code := str(line["Code"])) in ACTUALS
        else line
        for line in sorted(sheets["WBS"], key=lambda line: str(line["Code"]))
    ]
    return sheets


def write_sample(path: Path, quarter: int = 1) -> None:
    """Write the sample workbook to `path`, as it stands after its first or second quarter."""
    status = {"Status date": read_date("2026-06-30")} if quarter == 2 else {}
    with new_book(path) as book:
        write_risk_sheets(book, {**SETTINGS, **status}, records(quarter))
        _write_history(book)
        book.define("PriceIndex", SheetArea(INDICES.sheet, HEADER_ROW, 0, len(INDEX), 2))


def _write_history(book: Book) -> None:
    """Write 60 synthetic instruments, whose errors in cost and in time are correlated."""
    random, rows = Random(7), []
    for row in range(1, 61):
        kind, factor = random.choice([("Optical", 1.3), ("Microwave", 1.0), ("Particle", 0.7)])
        mass, life = round(math.exp(random.uniform(2.7, 5.4))), random.randint(2, 9)
        year, trouble = random.randint(2005, 2024), random.gauss(0, 1)
        cost = 1.3 * factor * mass**0.7 * life**0.25 * random.lognormvariate(0.18 * trouble, 0.12)
        months = 12 * mass**0.18 * life**0.1 * random.lognormvariate(0.1 * trouble, 0.07)
        spent = round(inflate(cost, BASE_YEAR, year, INDEX), 1)
        cells = ",".join(SheetArea(PAST, row, column).first_cell for column in (6, 5))
        converted = Formula(
            f"=COST_INFLATE({cells},{BASE_YEAR},PriceIndex)", inflate(spent, year, BASE_YEAR, INDEX)
        )
        rows.append([f"Instrument {row}", kind, mass, life, round(months), year, spent, converted])
    headings = ["Instrument", "Kind", "Mass (kg)", "Design life (years)", "Months", "Year"]
    column_styles = [
        *[styles.LEFT] * 2,
        *[styles.RIGHT] * 4,
        *[styles.RIGHT | styles.number("0.0")] * 2,
    ]
    columns = map(TableColumn, [*headings, SPENT, COST], zip(*rows, strict=True), column_styles)
    sheet = book.add_sheet(PAST)
    sheet.table(0, 0, list(columns))
    sheet.freeze_header(0)
