"""Estimator workbooks to share, and projects to try on what comes out."""

import zipfile
from dataclasses import replace
from random import Random

import numpy as np

import pyengine
from pyengine.table import read_history
from workbook_templates.estimator.building import write_estimator
from workbook_templates.estimator.preparing import from_history, sync_with_history


def estimator_of(history, target, projects=(), columns=None):
    """`projects` map headings to cells."""
    empty, _, _ = sync_with_history(from_history(read_history(history, target, columns)))
    header = empty.inputs.header
    rows = [header, *([project.get(name) for name in header] for project in projects)]
    rows += [[None] * len(header)] * (not projects)
    return replace(empty, inputs=replace(empty.inputs, rows=rows))


def with_method(estimator, method, **options):
    rows = [["Method", method], *map(list, options.items())]
    return replace(estimator, settings=replace(estimator.settings, options=rows))


def written(estimator, path):
    """Its live results are left empty, as nothing here reads them."""
    write_estimator(estimator, path, lambda *_, **__: [[None] * 4] * 2)
    return path


def freshly_fitted(estimator):
    method, options = estimator.settings.method()
    return pyengine.fit(estimator.read_history(), method=method, **options)


def changed_projects(schema, header, count=20):
    """The first few are ordinary. The rest have gaps, unseen values and values out of range."""
    random, encoders = Random(8), {reading.name: reading for reading in schema.encoders}

    def cell(reading, odd):
        if odd == "gap":
            return random.choice([None, None, "TBD", "Not applicable"])
        if reading.kind == "category":
            return "Nowhere yet" if odd else random.choice(reading.levels)
        if reading.kind == "rating":
            seen = reading.levels[int(reading.low) : int(reading.high) + 1]
            return random.choice([*reading.levels, "Unheard"] if odd else seen)
        if odd:
            return reading.high + random.choice([0.1, 2, 30]) * (reading.high - reading.low)
        return round(random.uniform(reading.low, reading.high), 3)

    def oddity(row):
        return row >= 4 and random.random() < 0.2 and random.choice(["gap", "beyond"])

    return [
        [f"Trial {row}", *(cell(encoders[name], oddity(row)) for name in header[1:])]
        for row in range(count)
    ]


def figures(rows):
    """Estimate, Low and High of some cells, with NaN for an error."""
    return np.array([[c if isinstance(c, float | int) else np.nan for c in r[:3]] for r in rows])


def every_part(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
