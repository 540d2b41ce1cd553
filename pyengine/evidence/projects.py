"""The one project that an explanation is about."""

import numpy as np

from pyengine.errors import InputError
from pyengine.model import Model
from pyengine.table import Projects, Source
from pyengine.variants import only_row


def only_project(model: Model, project: Source) -> Projects:
    """Refused, for the same reason, if it cannot be estimated."""
    table = only_row(model.schema.locate_projects(project))
    estimates = model.predict(table)
    if np.isnan(estimates.estimate[0]):
        raise InputError(estimates.notes[0])
    return model.schema.read_projects(table)
