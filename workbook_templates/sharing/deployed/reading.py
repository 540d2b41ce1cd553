"""Reads a deployed workbook back, and estimates with it."""

from dataclasses import dataclass, replace

from pyengine import Model
from pyengine.table import Cell, Workbook, cell_text
from workbook_templates.estimator.content import CellBlock
from workbook_templates.estimator.reading import (
    MODEL_NAME,
    about,
    named,
    read_inputs,
    read_quantities,
    setting,
)
from workbook_templates.runs import Run, run_model
from workbook_templates.sharing.deployed.consistency import refuse_contradiction
from workbook_templates.sharing.deployed.model_cells import from_cells


@dataclass(frozen=True)
class Deployed:
    """The content of a deployed workbook. For a model file, only `model` is set."""

    model: Model
    inputs: CellBlock | None = None
    confidence: Cell = None
    number_format: str = ""  # of the target


def read_deployed(book: Workbook) -> Deployed:
    """Read a deployed workbook's model, Inputs and settings, and check that they agree."""
    address, results = named(book, MODEL_NAME).address, named(book, "Results")
    model = from_cells(book.range(MODEL_NAME).rows, address)
    refuse_contradiction(
        model, cell_text(setting(book, "Target")), cell_text(setting(book, "Method"))
    )
    number_format = book.sheets[results.sheet].formats.get((results.top + 1, results.left), "")
    return Deployed(model, read_inputs(book), setting(book, "Confidence"), number_format)


def run_deployed(book: Workbook) -> Run:
    """Estimate the projects on a deployed workbook's Inputs with its stored model."""
    deployed = read_deployed(book)
    assert deployed.inputs
    model, projects = deployed.model, deployed.inputs.range
    done = run_model(model, projects, deployed.confidence, deployed.number_format)
    done = done.with_quantities(deployed.inputs, read_quantities(book, deployed.inputs))
    return replace(done, about=about(book))
