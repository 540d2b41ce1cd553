"""A network's weights, with all that is needed to work out its estimate by hand."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyengine.core import PLAIN, Block, Driver, FitContext, LineChart, NewProjects, WorkingScale
from pyengine.methods.network.fitting import InputLayer, Network
from pyengine.methods.network.layers import MORLET_FREQUENCY, POLYNOMIALS, SQUASH
from pyengine.methods.term_names import notation, term_name

_CURVE_POINTS = 60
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
    return [
        Block("Inputs", about, [["Value", "Centre", "Deviation"], *inputs]),
        *_layers(network, names, outputs),
        *_durations(network, outputs, projects),
    ]


def _layers(network: Network, features: list[str], outputs: dict[str, WorkingScale]) -> list[Block]:
    found, blocks = network.weights, []
    nodes = [f"Node {number + 1}" for number in range(len(found.hidden))]
    if nodes:
        rows = _labelled(["Bias", *features], np.vstack([found.hidden_bias, found.hidden.T]))
        node = _NODES.get(network.architecture, f"1 / (1 + exp(-net)), {_NET}")
        blocks.append(Block("Hidden nodes", f"Each node is {node}.", [["Weight", *nodes], *rows]))
    sources = ["Bias", *nodes, *features[: found.direct.shape[1]]]
    rows = _labelled(sources, np.vstack([found.output_bias, found.output.T, found.direct.T]))
    endings = map(_ending, outputs, outputs.values(), network.output_mean, network.output_deviation)
    about = "An output is its bias plus its weights times the nodes and inputs listed."
    return [*blocks, Block("Outputs", " ".join([about, *endings]), [["Weight", *outputs], *rows])]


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
    bend = "exp" if scale.form == "log" else "sinh"
    return f"{name} = {scale.unit:.6g} × {bend}({mean:.6g} + {deviation:.6g} × output)."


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
    terms, standardiser, inputs = layer.terms, layer.terms.standardiser, []
    for term, mean in zip(layer.chosen, layer.mean, strict=True):
        driver = drivers[terms.driver[term]]
        if term >= len(standardiser.drivers):
            state = terms.indicator_state[term - len(standardiser.drivers)]
            inputs.append((term_name(driver, state), mean, 1.0))
            continue
        name, shift = term_name(driver, PLAIN), standardiser.shift[term]
        if standardiser.logged[term]:
            name = f"ln({name} + {shift:.6g})" if shift else f"ln({name})"
        inputs.append(
            (
                name,
                standardiser.mean[term] + mean * standardiser.deviation[term],
                standardiser.deviation[term],
            )
        )
    return inputs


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
