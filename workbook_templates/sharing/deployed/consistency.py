"""Checks that settings agree with a deployed model, which cannot be refitted to follow them."""

from collections.abc import Mapping

from pyengine import InputError, Model
from pyengine.core import Setting
from pyengine.selection import find_method
from pyengine.table import Source, cell_text, match_key, name_key, read_column_settings, read_table


def _refusal(what: str, own: object, given: object) -> InputError:
    return InputError(
        f"The deployed model's {what} is '{own}', not '{given}'. Put that right, or deploy again "
        "from the estimator workbook."
    )


def refuse_contradiction(
    model: Model,
    target: str | None,
    method: str | None,
    options: Mapping[str, Setting] | None = None,
    columns: Source | None = None,
) -> None:
    """Raise InputError if a setting differs from the model's. None or empty is not checked."""
    if target and name_key(target) != name_key(model.schema.target):
        raise _refusal("target", model.schema.target, target)
    if method and find_method(method).name != model.method:
        raise _refusal("method", model.method, method)
    for name, value in (options or {}).items():
        if model.options.get(name, value) != value:
            raise _refusal(f"option {name}", cell_text(model.options[name]), cell_text(value))
    if columns is not None:
        _refuse_other_columns(model, columns)


def _refuse_other_columns(model: Model, columns: Source) -> None:
    schema = model.schema
    table = read_table([[column.name for column in schema.columns], [0] * len(schema.columns)])
    choices = read_column_settings(columns, table, table.index(schema.target))
    blanks = {encoder.name: encoder.blank or "unknown" for encoder in schema.encoders}
    for column, choice in zip(schema.columns, choices, strict=True):
        pairs = {"role": ([column.role], [choice.role] if choice.role else [])}
        if column.role in ("driver", "method"):
            pairs["type"] = [column.kind], [choice.kind] if choice.kind else []
            pairs["order"] = [*column.levels], [*choice.order] * (column.kind == "rating")
            pairs["meaning of a blank"] = (
                [blanks.get(column.name, "")],
                [choice.blank] * bool(choice.blank),
            )
            pairs["scope"] = sorted(column.applies_to) or ["all"], sorted(choice.applies_to)
        for what, (own, given) in pairs.items():
            if given and list(map(match_key, own)) != list(map(match_key, given)):
                raise _refusal(f"{what} for {column.name}", ", ".join(own), ", ".join(given))
