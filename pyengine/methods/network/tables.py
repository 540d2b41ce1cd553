"""A network's weights, with all that is needed to work out its estimate by hand."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyengine.core import Block, Driver, FitContext, LineChart, NewProjects, WorkingScale
from pyengine.methods.network.fitting import LATEST_PROJECTS, InputLayer, Network
from pyengine.methods.network.layers import (
    ELMAN,
    ELMAN_PASSES,
    MORLET_FREQUENCY,
    NEURO_FUZZY,
    POLYNOMIALS,
    SQUASH,
    rule_slopes,
)
from pyengine.methods.term_names import notation, term_names

_CURVE_POINTS = 60
_THIRD = 0.43  # standard deviations, which cut a normal distribution into thirds
_NET = "where net is its bias plus its weights times the inputs"
_NODES = {
    "radial basis": "exp(-exp(its bias) × the squared distance from the inputs to its weights)",
    "gaussian": f"exp(-net²), {_NET}",
    "morlet": f"cos({MORLET_FREQUENCY} × net) × exp(-net² / 2), {_NET}",
}


def workings(context: FitContext, projects: NewProjects, confidence: float) -> list[Block]:
    """The inputs and weights, from which a reader can work out an estimate by hand."""
    network, drivers = context.fitted, context.drivers
    inputs = _inputs(network.inputs, drivers)
    names = [name for name, *_ in inputs]
    about = (
        "Each input is (value - centre) / deviation. An unknown value is first filled in."
        + notation(names, drivers)
    )
    if (kind := network.architecture) in POLYNOMIALS:
        about += f" Each input enters as {kind} polynomials of tanh(input / {SQUASH:g})."
        names = [f"{name}, degree {degree}" for degree in (1, 2, 3) for name in names]
    outputs = {context.target: context.scale}
    if network.duration_scale:
        outputs[str(context.options["duration"])] = network.duration_scale
    if kind == NEURO_FUZZY:
        rules = _fuzzy_rules(network, inputs, outputs, notation(names, drivers))
        return [*rules, *_durations(network, outputs, projects)]
    return [
        Block("Inputs", about, [["Value", "Centre", "Deviation"], *inputs]),
        *_layers(network, names, outputs),
        *_durations(network, outputs, projects),
    ]


def _layers(network: Network, features: list[str], outputs: dict[str, WorkingScale]) -> list[Block]:
    found, blocks = network.weights, []
    nodes = [f"Node {number + 1}" for number in range(len(found.hidden))]
    if nodes:
        context = [f"Context of {node}" for node in nodes if network.architecture == ELMAN]
        weights = np.vstack([found.hidden_bias, found.hidden.T])
        rows = _labelled(["Bias", *features, *context], weights)
        node = _NODES.get(network.architecture, f"1 / (1 + exp(-net)), {_NET}")
        about = f"Each node is {node}.{_context(network) if context else ''}"
        blocks.append(Block("Hidden nodes", about, [["Weight", *nodes], *rows]))
    sources = ["Bias", *nodes, *features[: found.direct.shape[1]]]
    rows = _labelled(sources, np.vstack([found.output_bias, found.output.T, found.direct.T]))
    endings = map(_ending, outputs, outputs.values(), network.output_mean, network.output_deviation)
    about = "An output is its bias plus its weights times the nodes and inputs listed."
    return [*blocks, Block("Outputs", " ".join([about, *endings]), [["Weight", *outputs], *rows])]


def _context(network: Network) -> str:
    if not len(network.context):
        return (
            " The context is further inputs: each node less 0.5. The history has no date, so it "
            f"starts at 0, and the project's own nodes are fed back {ELMAN_PASSES} times."
        )
    return (
        " The context is further inputs. It ran over the history in date order, and every new "
        f"project gets the mean of what the latest {LATEST_PROJECTS} left: "
        f"{', '.join(f'{each:.6g}' for each in network.context)}."
    )


def _fuzzy_rules(
    network: Network,
    inputs: list[tuple[str, float, float]],
    outputs: dict[str, WorkingScale],
    notes: str,
) -> list[Block]:
    """The rules in words, and their memberships, in the units of the drivers."""
    found, names = network.weights, [name for name, *_ in inputs]
    mean, deviation = np.reshape([each[1:] for each in inputs], (-1, 2)).T
    centres = mean + deviation * found.hidden
    widths = deviation / np.sqrt(2 * np.exp(found.hidden_bias))[:, None]
    stretch = network.output_deviation[:, None]
    slopes = (found.direct[:, None, : len(names)] + rule_slopes(found)) / deviation
    slopes *= stretch[..., None]
    constants = stretch * (found.output_bias[:, None] + found.output) - slopes @ mean
    constants += network.output_mean[:, None]
    rules: list[list[Any]] = [["Rule", "In words"]]
    memberships: list[list[Any]] = [["Value", "Rule", "Centre", "Width"]]
    for rule, label in enumerate(f"Rule {number + 1}" for number in range(len(centres))):
        conditions = " and ".join(map(_condition, names, found.hidden[rule], centres[rule]))
        results = (
            _line(name, scale, constants[output, rule], slopes[output, rule], names)
            for output, (name, scale) in enumerate(outputs.items())
        )
        opening = f"If {conditions}, then" if names else "Always,"
        rules.append([label, f"{opening} {' and '.join(results)}"])
        pairs = zip(names, centres[rule].tolist(), widths[rule].tolist(), strict=True)
        memberships += [[name, label, centre, width] for name, centre, width in pairs]
    about = "The estimate blends the rules' results, each in proportion to its strength." + notes
    strength = (
        "A rule's strength is the product of exp(-((value - centre) / width)² / 2) over its "
        "values. An unknown value is first filled in."
    )
    return [
        Block("Rules", about, rules, ("text", "prose")),
        Block("Memberships", strength, memberships, ("text", "text", "figure")),
    ]


def _condition(name: str, standardised: float, centre: float) -> str:
    if name.startswith("["):
        return f"{name} is {'mostly true' if centre > 0.5 else 'mostly false'}"
    level = "low" if standardised < -_THIRD else "high" if standardised > _THIRD else "medium"
    if name.startswith("ln("):
        name, centre = name[3:-1], np.exp(centre)
    return f"{name} is {level} (near {float(f'{centre:.4g}'):,.10g})"


def _line(
    output: str, scale: WorkingScale, constant: float, slopes: np.ndarray, names: list[str]
) -> str:
    scaled = f"({output} / {scale.unit:.6g})"
    left = {"log": f"ln({output})", "asinh": f"asinh{scaled}", "linear": scaled}[scale.form]
    constant += np.log(scale.unit) if scale.form == "log" else 0
    terms = (
        f"{'-' if slope < 0 else '+'} {abs(slope):.6g} × {name}"
        for slope, name in zip(slopes, names, strict=True)
    )
    return " ".join([f"{left} = {constant:.6g}", *terms])


def _durations(
    network: Network, outputs: dict[str, WorkingScale], projects: NewProjects
) -> list[Block]:
    names, values = projects.usable()
    if not (network.duration_scale and names):
        return []
    working = zip(outputs.values(), network.outputs(values).T, strict=True)
    rows = _labelled(names, np.column_stack([scale.inverse(each) for scale, each in working]))
    about, header = "Both outputs, from the same hidden nodes.", ["Project", *outputs]
    return [Block("Estimates", about, [header, *rows], ("text", "amount", "figure"))]


def _labelled(names: list[str], numbers: np.ndarray) -> list[list[Any]]:
    return [[name, *row] for name, row in zip(names, numbers.tolist(), strict=True)]


def _ending(name: str, scale: WorkingScale, mean: float, deviation: float) -> str:
    inverse = {"log": "exp", "asinh": "sinh", "linear": ""}[scale.form]
    return f"{name} = {scale.unit:.6g} × {inverse}({mean:.6g} + {deviation:.6g} × output)."


def _inputs(layer: InputLayer, drivers: Sequence[Driver]) -> list[tuple[str, float, float]]:
    if model := layer.cocomo:
        names = [f"{model.exponent:.4g} × ln(KSLOC)"] + [
            f"ln({f.name} multiplier)"
            if f.acts_on == "effort"
            else f"{f.name} exponent × ln(KSLOC)"
            for f in model.factors
        ]
        return [(name, mean, 1.0) for name, mean in zip(names, layer.mean, strict=True)]
    assert layer.terms
    scaler, names = layer.terms.standardiser, term_names(layer.terms, drivers)
    indicators = (0, len(layer.terms.indicator_driver))
    means, deviations = (
        np.pad(scaler.mean, indicators),
        np.pad(scaler.deviation, indicators, constant_values=1),
    )
    chosen = zip(layer.chosen, layer.mean, strict=True)
    return [(names[n], means[n] + mean * deviations[n], deviations[n]) for n, mean in chosen]


def diagnostics(context: FitContext) -> list[Block]:
    """The training curve."""
    network = context.fitted
    steps = np.unique(np.linspace(0, len(network.curve) - 1, _CURVE_POINTS).astype(int))
    x, (training, stopping) = steps.astype(float), network.curve[steps].T
    if np.isnan(stopping).all():
        series = {"Best so far": (x, training)}
        chart = LineChart(
            "Training curve",
            series,
            ("Generation or move", "count"),
            ("SPE on training rows", "share"),
        )
    else:
        series = {"Training rows": (x, training), "Stopping rows": (x, stopping)}
        kept = {"Kept": (np.full(2, float(network.kept_step)), np.array([0, stopping.max()]))}
        chart = LineChart(
            "Training curve",
            series,
            ("Epoch", "count"),
            ("Root mean square log error", "figure"),
            kept,
        )
    return [Block("Training", "", chart=chart)]
