"""Network CERs: neural networks small enough that an analyst can read the weights."""

from pyengine.core import SEED, Method, Option
from pyengine.methods.cocomo.fitting import SIZE
from pyengine.methods.network.fitting import BACK_PROPAGATION, THRESHOLD_ACCEPTING, Network, fit
from pyengine.methods.network.layers import (
    ARCHITECTURES,
    ELMAN,
    ELMAN_PASSES,
    MORLET_FREQUENCY,
    NEURO_FUZZY,
    POLYNOMIALS,
    RADIAL,
    SQUASH,
    rule_slopes,
)
from pyengine.methods.network.tables import diagnostics, workings
from pyengine.methods.stepwise import DRIVERS, STEPWISE

METHOD = Method(
    "network",
    "A small neural network whose weights you can read, as used by Dean and by NASA Glenn.",
    fit,
    Network,
    (
        Option("architecture", "sigmoid", "The kind of network.", choices=ARCHITECTURES),
        Option("nodes", 2, "Hidden nodes, or fuzzy rules.", (1, 12)),
        Option(
            "training",
            BACK_PROPAGATION,
            "How the weights are found.",
            choices=(BACK_PROPAGATION, "genetic", "swarm", THRESHOLD_ACCEPTING),
        ),
        DRIVERS,
        STEPWISE,
        Option(
            "duration",
            "",
            "A column to estimate as a second output, and not to use as input.",
            names_a_target=True,
        ),
        Option(
            "adaptive", False, "Stops training when the rows of high weight are best estimated."
        ),
        Option("steps", 300, "The most epochs, generations or moves.", (1, 2000)),
        Option("population", 200, "Members of the population or swarm.", (10, 1000)),
        Option("tournament", 3, "Members that compete for each place in the mating pool.", (2, 10)),
        Option("mutation", 0.1, "The chance that a child's weight is mutated.", (0, 1)),
        Option("elite", 1, "The fittest members, which pass on unchanged.", (0, 9)),
        Option("stall", 50, "Generations without progress before starting over.", (2, 2000)),
        Option("bias_penalty", 0.5, "What each unit of bias adds to the SPE.", (0, 100)),
        Option("goal", 0.0, "Stops a search at this SPE, such as 0.15.", (0, 1)),
        SIZE,
        SEED,
    ),
    extrapolates=True,
    holds_past_projects=False,
    reveals="Its coefficients show how cost follows the drivers, and what a rare category cost.",
    workings=workings,
    diagnostics=diagnostics,
)
