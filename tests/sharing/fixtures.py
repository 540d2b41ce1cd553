"""Saved models that every later version must open, each with the answers that it gave then.

`python -m tests.sharing.fixtures` adds those that are missing, and never rewrites one.
"""

import json
from pathlib import Path

import pyengine
from pyengine.storage.archive import FORMAT, SUFFIX, to_bytes
from tests.engine import shapes
from tests.engine.synthetic import figures, savings
from tests.sharing.books import changed_projects
from tests.workbooks.books import HEADER, past_rows
from workbook_templates.samples.software import SOFTWARE
from workbook_templates.sharing.deployed.model_cells import HEADING, to_lines

FOLDER = Path(__file__).with_name("saved")
SHAPES = {shape.__name__.replace("_", "-"): shape for shape in shapes.SHAPES}
# Besides each method's defaults: the forms that are stored in another way.
VARIANTS = {
    "selected": ("cer", {"select_drivers": True}),
    "linear-cer": ("cer", {"form": "linear", "drivers": "all"}),
    "cocomo-network": ("network", {"architecture": "cocomo"}),
    "signed": ("forest", {}),
    "mean-cer": ("cer", {"fit": "mupe"}),
    **{name: ("forest", {}) for name in SHAPES},
}


def wanted():
    each = {name.replace(" ", "-"): (name, {}) for name in pyengine.METHODS} | VARIANTS
    return {f"{name}-{FORMAT}": choice for name, choice in each.items()}


def recorded(name):
    return json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))


def _fitted(name, method, options):
    names = {option.name for option in pyengine.METHODS[method].options}
    options = dict.fromkeys(names & {"trees", "steps"}, 3) | options
    if shape := SHAPES.get(name.rpartition("-")[0]):
        return pyengine.fit(shapes.table(shape, 50)[0], "Cost", method, **options)
    if name.startswith("signed"):
        return pyengine.fit(savings(40, odd=(0, -0.3)), "Saving", method, **options)
    if "cocomo" in (method, options.get("architecture")):
        return pyengine.fit(SOFTWARE.estimator().read_history(), method=method, **options)
    return pyengine.fit([HEADER, *past_rows(24)], "Cost", method, **options)


def add_missing():
    FOLDER.mkdir(exist_ok=True)
    for name, choice in wanted().items():
        if (path := FOLDER / f"{name}{SUFFIX}").exists():
            continue
        model = _fitted(name, *choice)
        header = ["Name", *(encoder.name for encoder in model.schema.encoders)]
        projects = [header, *changed_projects(model.schema, header, 12)]
        answers = {"projects": projects, "confidence": 0.8, "means": model.mean(projects).tolist()}
        answers["figures"] = figures(model.predict(projects, 0.8)).tolist()
        if choice == ("cer", {}):
            answers["deployed"] = [HEADING, *to_lines(to_bytes(model))]
        model.save(path)
        path.with_suffix(".json").write_text(json.dumps(answers) + "\n", encoding="utf-8")
        print(f"Added {path.name}")


if __name__ == "__main__":
    add_missing()
