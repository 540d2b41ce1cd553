"""A small network's arithmetic, for one set of weights or a whole population of them at once."""

from dataclasses import dataclass
from math import prod

import numpy as np

from pyengine.core import Floats, Matrix

ELMAN, NEURO_FUZZY = "elman", "neuro-fuzzy"
ARCHITECTURES = (
    "sigmoid",
    "cascade",
    "radial basis",
    "morlet",
    "gaussian",
    "chebyshev",
    "power",
    "legendre",
    ELMAN,
    NEURO_FUZZY,
    "cocomo",
)
# The functional links: each row is a polynomial's coefficients of 1, u, u^2 and u^3.
POLYNOMIALS = {
    "chebyshev": ((0, 1, 0, 0), (-1, 0, 2, 0), (0, -3, 0, 4)),
    "power": ((0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)),
    "legendre": ((0, 1, 0, 0), (-0.5, 0, 1.5, 0), (0, -1.5, 0, 2.5)),
}
SQUASH = 3.0
MORLET_FREQUENCY = 1.75
RADIAL = ("radial basis", NEURO_FUZZY)
ELMAN_PASSES = 5  # times that the nodes are fed back
_OVERLAP = 1.5  # at the start: ln(a fuzzy rule's strength over its neighbour's), at its centre


@dataclass(frozen=True)
class Weights:
    """outputs = output_bias + output @ nodes + direct @ features. A population adds a first axis.

    A node is `activate` of its net input, hidden_bias + hidden @ features. For radial basis, the
    net input is exp(hidden_bias) times the squared distance from the features to its row of hidden.

    - Elman: hidden has further columns for the context, which is the earlier nodes less 0.5.
    - Neuro-fuzzy: a node is a rule's share of the radial responses. Direct has further columns,
      for the features times each node in turn.
    """

    hidden: Matrix  # nodes x features. A functional link has no nodes.
    hidden_bias: Floats
    output: Matrix  # outputs x nodes
    direct: Matrix  # outputs x features, or outputs x 0 where features reach them only by nodes
    output_bias: Floats

    def flat(self) -> Floats:
        """Return the weights as one row of numbers, or one row for each member of a population."""
        lead = self.output_bias.shape[:-1]
        return np.concatenate([part.reshape(*lead, -1) for part in vars(self).values()], axis=-1)

    def shaped(self, flat: Floats) -> "Weights":
        """Return weights of this shape from the output of `flat`."""
        parts, start = [], 0
        for part in vars(self).values():
            end = start + prod(part.shape)
            parts.append(flat[..., start:end].reshape(*flat.shape[:-1], *part.shape))
            start = end
        return Weights(*parts)


def expand(architecture: str, inputs: Floats) -> Floats:
    """Features x projects: the inputs, or for a functional link each of its polynomials in turn.

    A polynomial is taken of every u = tanh(input / SQUASH), which lies between -1 and 1.
    """
    if architecture not in POLYNOMIALS:
        return np.ascontiguousarray(inputs.T)
    u = np.tanh(inputs.T / SQUASH)
    return np.vstack([np.polyval(each[::-1], u) for each in POLYNOMIALS[architecture]])


def activate(architecture: str, net: Floats) -> Floats:
    """Return the hidden nodes' outputs for their net inputs."""
    if architecture == "radial basis":
        return np.exp(-net)
    if architecture == NEURO_FUZZY:
        strength = np.exp(net.min(axis=-2, keepdims=True) - net)
        return strength / strength.sum(axis=-2, keepdims=True)
    if architecture == "gaussian":
        return np.exp(-(net**2))
    if architecture == "morlet":
        return np.cos(MORLET_FREQUENCY * net) * np.exp(-(net**2) / 2)
    return 0.5 + 0.5 * np.tanh(net / 2)  # 1 / (1 + exp(-net)), which cannot overflow this way


def _slope(architecture: str, net: Floats, nodes: Floats) -> Floats:
    if architecture in RADIAL:
        return -nodes
    if architecture == "gaussian":
        return -2 * net * nodes
    if architecture == "morlet":
        wave = MORLET_FREQUENCY * np.sin(MORLET_FREQUENCY * net)
        return -net * nodes - wave * np.exp(-(net**2) / 2)
    return nodes * (1 - nodes)


@dataclass(frozen=True)
class ForwardPass:
    """The signals from features to outputs, with a column for each project."""

    architecture: str
    weights: Weights
    features: Floats
    net: Floats
    nodes: Floats
    outputs: Floats
    earlier: list[Floats]  # Elman's nodes in the passes before the last
    lag: int

    def back(self, output_gradient: Floats) -> Weights:
        """Back-propagate: return a loss's gradient in the weights, from that in the outputs."""
        weights, by_project = self.weights, self.features.T
        at_nodes = weights.output.mT @ output_gradient
        direct = output_gradient @ by_project[:, : weights.direct.shape[-1]]
        if self.architecture == NEURO_FUZZY:
            by_rule = output_gradient[..., None, :] * self.nodes[..., None, :, :]
            direct = np.concatenate([direct, *np.moveaxis(by_rule @ by_project, -2, 0)], axis=-1)
            lines = rule_slopes(weights) @ self.features
            at_nodes += (output_gradient[..., None, :] * lines).sum(axis=-3)
            at_nodes -= (at_nodes * self.nodes).sum(axis=-2, keepdims=True)
        at_net, recurrent = self._through_time(
            at_nodes * _slope(self.architecture, self.net, self.nodes)
        )
        hidden, bias = at_net @ by_project, at_net.sum(axis=-1)
        if self.architecture in RADIAL:
            sharpness = np.exp(weights.hidden_bias)[..., None]
            hidden = 2 * sharpness * (weights.hidden * bias[..., None] - hidden)
            bias = (at_net * self.net).sum(axis=-1)
        hidden = np.concatenate([hidden, recurrent], axis=-1)
        return Weights(
            hidden, bias, output_gradient @ self.nodes.mT, direct, output_gradient.sum(axis=-1)
        )

    def _through_time(self, at_net: Floats) -> tuple[Floats, Floats]:
        """The gradient in the net inputs of all the passes, and in the context's weights."""
        feedback = self.weights.hidden[..., len(self.features) :]
        total, recurrent = at_net, np.zeros_like(feedback)
        for nodes in reversed(self.earlier):
            recurrent += at_net @ _delayed(nodes - 0.5, self.lag).mT
            at_net = _delayed(feedback.mT @ at_net, -self.lag) * nodes * (1 - nodes)
            total = total + at_net
        return total, recurrent


def _delayed(signal: Floats, lag: int) -> Floats:
    """The signal moved along the projects by -1, 0 or 1, with zero where nothing comes in."""
    if not lag:
        return signal
    zero = np.zeros_like(signal[..., :1])
    return np.concatenate([zero, signal[..., :-1]] if lag > 0 else [signal[..., 1:], zero], axis=-1)


def rule_slopes(weights: Weights) -> Floats:
    """Return outputs x rules x features: what each fuzzy rule adds to the shared slopes."""
    rules, count = weights.hidden.shape[-2:]
    return weights.direct[..., count:].reshape(*weights.direct.shape[:-1], rules, count)


def forward(architecture: str, weights: Weights, features: Floats, lag: int = 0) -> ForwardPass:
    """Run the network on features x projects.

    Elman's context comes from the project before if `lag` is 1, and from the same project if 0.
    """
    count = len(features)
    net, bias = weights.hidden[..., :count] @ features, weights.hidden_bias[..., None]
    if architecture in RADIAL:
        lengths = (weights.hidden**2).sum(axis=-1, keepdims=True) + (features**2).sum(axis=0)
        net = np.exp(bias) * (lengths - 2 * net)
    else:
        net += bias
    nodes, earlier = activate(architecture, net), []
    for _ in range(ELMAN_PASSES * (architecture == ELMAN)):
        earlier.append(nodes)
        nodes = activate(ELMAN, net + weights.hidden[..., count:] @ _delayed(nodes - 0.5, lag))
    outputs = weights.output @ nodes + weights.output_bias[..., None]
    if weights.direct.shape[-1]:
        outputs += weights.direct[..., :count] @ features
    if architecture == NEURO_FUZZY:
        outputs += (rule_slopes(weights) @ features * nodes[..., None, :, :]).sum(axis=-2)
    return ForwardPass(architecture, weights, features, net, nodes, outputs, earlier, lag)


def starting_weights(
    architecture: str, features: Floats, nodes: int, outputs: int, random: np.random.RandomState
) -> Weights:
    """Return small weights, so that training starts nearly linear. For cocomo, COCOMO's own."""
    count = len(features)
    nodes *= architecture not in POLYNOMIALS
    hidden = random.normal(0, 0.1 / np.sqrt(count or 1), (nodes, count))
    bias = np.linspace(-1, 1, nodes) if nodes > 1 else np.full(nodes, 0.5)
    if architecture == "radial basis":
        bias = np.full(nodes, -np.log(4 * count or 1))
    output = np.tile(np.resize([8.0, -8.0], nodes) / (nodes or 1), (outputs, 1))
    has_direct = architecture in ("cascade", "cocomo", *POLYNOMIALS)
    direct = np.zeros((outputs, count * has_direct))
    if architecture == "cocomo":
        output[:], direct[0] = 0, 1
    if architecture == ELMAN:
        hidden = np.hstack([hidden, np.zeros((nodes, nodes))])
    if architecture == NEURO_FUZZY:
        hidden, bias = _starting_rules(features, nodes)
        output[:], direct = 0, np.zeros((outputs, count * (1 + nodes)))
    level = forward(
        architecture, Weights(hidden, bias, output, direct, np.zeros(outputs)), features
    )
    return Weights(hidden, bias, output, direct, -level.outputs.mean(axis=1))


def _starting_rules(features: Floats, rules: int) -> tuple[Floats, Floats]:
    """Centres spaced evenly along the features' first principal axis, and their ln sharpness."""
    if not len(features) or rules == 1:
        return np.zeros((rules, len(features))), np.zeros(rules)
    variances, axes = np.linalg.eigh(features @ features.T / features.shape[1])
    axis = axes[:, -1] * np.copysign(np.sqrt(variances[-1]), axes[0, -1])
    spacing = 2 / (rules - 1)
    sharpness = _OVERLAP / (spacing**2 * variances[-1])
    return np.outer(np.linspace(-1, 1, rules), axis), np.full(rules, np.log(sharpness))
