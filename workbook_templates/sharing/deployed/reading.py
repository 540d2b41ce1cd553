"""Reads a deployed workbook back, and estimates with it."""

from dataclasses import dataclass, replace

from pyengine import Model
from pyengine.table import Cell, Workbook, cell_text
from workbook_templates.estimator.content import CellBlock
from workbook_templates.estimator.reading import MODEL_NAME, about, named, read_inputs, setting
from workbook_templates.runs import Run, run_model
from workbook_templates.sharing.deployed.consistency import refuse_contradiction
from workbook_templates.sharing.deployed.model_cells import from_cells


@dataclass(frozen=True)
class Deployed:
    """A model file holds only the model."""

    model: Model
    inputs: CellBlock | None = None
    confidence: Cell = None
    number_format: str = ""  # of the target


def read_deployed(book: Workbook) -> Deployed:
    address, results = named(book, MODEL_NAME).address, named(book, "Results")
    model = from_cells(book.range(MODEL_NAME).rows, address)
    refuse_contradiction(
        model, cell_text(setting(book, "Target")), cell_text(setting(book, "Method"))
    )
    number_format = book.sheets[results.sheet].formats.get((results.top + 1, results.left), "")
    return Deployed(model, read_inputs(book), setting(book, "Confidence"), number_format)


def run_deployed(book: Workbook) -> Run:
    deployed = read_deployed(book)
    assert deployed.inputs
    done = run_model(
        deployed.model, deployed.inputs.range, deployed.confidence, deployed.number_format
    )
    return replace(done, about=about(book))
