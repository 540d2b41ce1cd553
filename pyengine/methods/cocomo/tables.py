"""COCOMO's calibrated equation and multipliers, as tables."""

import numpy as np

from pyengine.core import Block, FitContext, NewProjects


def workings(context: FitContext, projects: NewProjects, confidence: float) -> list[Block]:
    """The equation, and the multiplier for each rating."""
    model, drivers, target = context.fitted, context.drivers, context.target
    size = drivers[model.size].column + " / 1000" * (model.size_unit != 1)
    on = {
        part: [factor.name for factor in model.factors if factor.acts_on == part]
        for part in ("effort", "exponent")
    }
    exponent = " + ".join([f"{model.exponent:.6g}", *(f"{name} part" for name in on["exponent"])])
    text = " × ".join([f"{target} = {model.constant:.6g}", f"({size})^({exponent})", *on["effort"]])
    rows = [["Cost driver", "Unknown", "Values"]] + [
        [
            factor.name + " part" * (factor.acts_on == "exponent"),
            factor.unknown,
            ", ".join(
                f"{level} {value:.4g}"
                for level, value in zip(drivers[factor.driver].levels, factor.by_level, strict=True)
                if np.isfinite(value)
            )
            or f"As entered{f', times {factor.unit:g}' * (factor.unit != 1)}",
        ]
        for factor in model.factors
    ]
    about = (
        f"As published for COCOMO {model.version.upper()}. The history sets the constant and, "
        "unless calibrate is constant, the exponent. The equation gives the median."
    )
    return [
        Block("Equation", text, role="equation"),
        Block("Cost drivers", about, rows, ("text", "figure", "prose")),
    ]
