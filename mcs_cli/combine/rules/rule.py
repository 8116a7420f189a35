"""What a fusion rule must do, and how a plain function becomes one."""

import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from mcs_cli.core.arrays import Array, State, row_sums, softmax
from mcs_cli.core.bounds import NonNegative, Share
from mcs_cli.core.errors import InputError
from mcs_cli.evidence.masses import Combined
from mcs_cli.pools.outputs import OutOfFold, Outputs

Weights = Annotated[list[NonNegative] | None, "one weight per member"]
Abstain = Annotated[Share | None, "give no answer where the top score is below this"]


@dataclass(frozen=True, eq=False)
class Scores:
    """A rule's answer. A row of zeros means total conflict."""

    values: Array  # (row, class)
    finer: Array | None = None  # breaks ties before mean support does
    silent: Array | None = None  # rows on which the rule itself gives no answer
    evidence: Combined | None = None

    @classmethod
    def in_proportion(cls, values: Array, **more: Any) -> "Scores":
        total = row_sums(values)
        return cls(values / np.where(total > 0, total, 1), **more)


@dataclass(kw_only=True, eq=False)
class Rule(ABC):
    """A dataclass of options. What it learns is the state that `learn` returns."""

    abstain: Abstain = None

    upper_bound: ClassVar[bool] = False  # it is shown the test labels, so it takes no rank
    reads_masses: ClassVar[bool] = False
    only_weighs: ClassVar[bool] = False  # all that it learns is one weight for each member

    @property
    def learns(self) -> bool:
        """Whether it needs out-of-fold outputs."""
        return type(self).learn is not Rule.learn

    def learn(self, known: OutOfFold, rng: np.random.Generator) -> State:
        return {}

    @abstractmethod
    def score(self, state: State, outputs: Outputs) -> Scores: ...

    def check(self, members: int, classes: int) -> None:
        """Refuse, before any training, a pool that this rule cannot fuse."""
        check_weights(getattr(self, "weights", None), members)


@dataclass(init=False, eq=False)
class FunctionRule(Rule):
    """supports -> scores; or (supports, known, truth) -> scores for a rule that learns."""

    def __init__(
        self, function: Callable[..., Any], abstain: Abstain = None, **options: Any
    ) -> None:
        self.function, self.abstain, self.options = function, abstain, options
        self.ours = function.__module__.startswith("mcs_cli.")
        self.weights = options.get("weights") if self.ours else None

    @property
    def learns(self) -> bool:
        return _takes_known(self.function)

    def learn(self, known: OutOfFold, rng: np.random.Generator) -> State:
        return {"known": known.outputs.supports, "truth": known.truth}

    def score(self, state: State, outputs: Outputs) -> Scores:
        if self.ours:
            return Scores.in_proportion(self.function(outputs.supports, **self.options))
        # A user's function gets copies, since other rules are given the same arrays.
        learned = {name: array.copy() for name, array in state.items()}
        scores = np.asarray(
            self.function(outputs.supports.copy(), **learned, **self.options), float
        )
        if scores.shape != outputs.supports.shape[1:]:
            raise InputError(
                f"the rule {self.function.__name__} returned the shape {scores.shape}; "
                f"it must return (rows, classes), here {outputs.supports.shape[1:]}"
            )
        if not (scores < np.inf).all():
            raise InputError(f"the rule {self.function.__name__} returned NaN or infinity")
        negative = (scores < 0).any(axis=1, keepdims=True)  # read as logs, which keeps their order
        return Scores.in_proportion(np.where(negative, softmax(scores), scores))


@functools.cache
def _takes_known(function: Callable[..., Any]) -> bool:
    return "known" in inspect.signature(function).parameters


def check_weights(weights: list[float] | None, members: int) -> None:
    if weights is not None and len(weights) != members:
        raise InputError(f"there are {len(weights)} weights for {members} members; give one each")
    if weights is not None and not any(weights):
        raise InputError("the weights are all zero; make one positive")
