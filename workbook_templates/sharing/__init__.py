"""Workbooks for other people, with the history left out: deployed and published ones."""

from workbook_templates.sharing.deployed.building import write_deployed
from workbook_templates.sharing.deployed.changes import changes
from workbook_templates.sharing.deployed.consistency import refuse_contradiction
from workbook_templates.sharing.deployed.model_cells import (
    MOST_LINES,
    from_cells,
    is_model_range,
    to_lines,
)
from workbook_templates.sharing.deployed.reading import Deployed, read_deployed, run_deployed
from workbook_templates.sharing.disclosure import disclosure
from workbook_templates.sharing.published.building import write_published
from workbook_templates.sharing.published.single_formula import formula_text
from workbook_templates.sharing.release import Release, release
