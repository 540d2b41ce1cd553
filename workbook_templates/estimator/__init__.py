"""The estimator workbook: Start, Past projects, Columns, Inputs and Estimate."""

from workbook_templates.estimator.building import create, rebuild, write_estimator
from workbook_templates.estimator.content import EstimatorWorkbook
from workbook_templates.estimator.reading import (
    is_deployed,
    is_estimator,
    open_estimator,
    read_estimator,
)
from workbook_templates.estimator.settings import Settings
