"""Makes, edits and reads workbooks as other programs would."""

import csv
import io
from contextlib import contextmanager
from pathlib import Path
from random import Random

import formualizer
import openpyxl
from openpyxl.utils import range_boundaries
from typer.testing import CliRunner

import addin
from addin.cli import build_app
from pyengine import InputError
from workbook_templates import report

HEADER = ["Name", "Method", "Site", "Size", "Maturity", "Cost"]
SITES = ["=1+1", "1.1", "1.10", "Leeds, UK"]
PROJECTS = [
    {"Name": "@SUM(A1)", "Method": "opd", "Site": "1.10", "Size": 40, "Maturity": "High"},
    {"Name": "Tower", "Method": "rcm", "Site": "=1+1", "Size": 70},
]


def past_rows(count=36):
    """Synthetic. Maturity is filled in for opd alone."""
    random, rows = Random(4), []
    for index in range(count):
        method, site, size = ("opd", "rcm", "dfv")[index % 3], index % 4, random.randint(10, 90)
        maturity = random.choice(["Low", "Medium", "High"]) if method == "opd" else None
        cost = size * (10 + 4 * site) * {"Low": 1.5, "High": 0.7}.get(maturity, 1)
        cost *= random.uniform(0.9, 1.1)
        rows.append([f"P{index}", method, SITES[site], size, maturity, round(cost, 2)])
    return rows


def without_contest(monkeypatch):
    """It takes most of a report's time, and has tests of its own."""

    def refuse(model):
        raise InputError("No contest was held.")

    monkeypatch.setattr("workbook_templates.runs.contest", refuse)


def without_evidence(monkeypatch):
    """Those sheets take most of a report's time, and have tests of their own."""
    sections = [report.write_summary, report.write_total, report.write_changes]
    monkeypatch.setattr(report, "SECTIONS", sections)


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def as_rows(projects, header=HEADER[:-1]):
    return [header, *([project.get(name) for name in header] for project in projects)]


def costgrove(*arguments):
    """A refusal is raised, as the InputError that the real command would print."""
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def rebuild(path):
    output = path.with_stem(f"{path.stem}2")
    return output, costgrove("new", path, "-o", output).stdout


@contextmanager
def edited(path):
    """Saving through openpyxl drops the value of every formula."""
    book = openpyxl.load_workbook(path)
    yield book
    book.save(path)


def named(book, name):
    """A defined name's cells, as rows."""
    sheet, cells = next(book.defined_names[name].destinations)
    left, top, right, bottom = range_boundaries(cells)
    return list(book[sheet].iter_rows(top, bottom, left, right))


def opened(path, data_only=False):
    """For reading cells only, which is far quicker since it passes over the charts."""
    content = io.BytesIO(Path(path).read_bytes())
    return openpyxl.load_workbook(content, read_only=True, data_only=data_only)


def values(path, name):
    book = opened(path, data_only=True)
    return [[cell.value for cell in row] for row in named(book, name)]


def input_cell(book, row, heading):
    """Row 1 is the first project."""
    first = named(book, "Projects")[0][0]
    header = next(cell for cell in first.parent[first.row] if cell.value == heading)
    return header.offset(row=row)


def fill(book, projects, first_row=1):
    for row, project in enumerate(projects, first_row):
        for heading, value in project.items():
            cell = input_cell(book, row, heading)
            cell.value = value
            if isinstance(value, str):
                cell.data_type = "s"


def set_method(book, method, **options):
    (_, name), *rows = named(book, "MethodOptions")
    name.value = method
    for (label, value), option in zip(reversed(rows), options.items(), strict=False):
        label.value, value.value = option


def validation_of(cell):
    rules = cell.parent.data_validations.dataValidation
    return next(rule for rule in rules if cell.coordinate in rule.sqref)


def choices_of(cell):
    sheet, cells = validation_of(cell).formula1.split("!")
    return [row[0] for row in cell.parent.parent[sheet][cells.replace("$", "")]]


def column_row(book, name):
    return next(row for row in named(book, "ColumnsTable") if row[0].value == name)


def reported(path, sheet="Estimates", heading="Project"):
    """The rows under a report sheet's header."""
    rows = list(opened(path)[sheet].values)
    return rows[next(i for i, row in enumerate(rows) if row[0] == heading) + 1 :]


def figures(estimates):
    return [number for row in estimates.cells()[1:] for number in row[:3]]


class Calculated:
    """A workbook's own formulas, worked out by formualizer with addin.call behind COST_PREDICT."""

    def __init__(self, path, add_in=True):
        self.layout = openpyxl.load_workbook(path)
        # Stored values would block the spill, and could pass for calculated ones.
        for cell in [cell for row in named(self.layout, "Results") for cell in row][1:]:
            cell.value = None
        first = named(self.layout, "Results")[0][0]
        first.value = first.value.text
        self.layout.save(copy := path.with_name("calculated.xlsx"))
        self.engine = formualizer.load_workbook(str(copy))
        if add_in:
            self.engine.register_function("COST_PREDICT", self._predict, min_args=3, max_args=6)

    @staticmethod
    def _predict(*arguments):
        def for_engine(cell):
            if isinstance(cell, addin.CellError):
                return formualizer.LiteralValue.error("Value", cell.reason)
            return "" if cell is None else cell

        return [list(map(for_engine, row)) for row in addin.call("COST_PREDICT", *arguments)]

    def set(self, cell, value):
        cell = named(self.layout, cell)[0][0] if isinstance(cell, str) else cell
        self.engine.set_value(cell.parent.title, cell.row, cell.column, value)

    def read(self, name):
        self.engine.evaluate_all()
        return [
            [self.engine.get_value(cell.parent.title, cell.row, cell.column) for cell in row]
            for row in named(self.layout, name)
        ]

    def figures(self, count):
        return [number for row in self.read("Results")[1 : count + 1] for number in row[:3]]

    def banner(self):
        self.engine.evaluate_all()
        return self.engine.get_value("Inputs", 3, 1)
