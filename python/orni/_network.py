"""Trained networks and their files."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from _orni import core

from ._values import Columns, Drawable, FilePath
from ._vehicle import AnyVehicle, brief, vehicle_from

Architecture: TypeAlias = Literal["action", "seq2seq", "decoder", "integrator"]


@dataclass(frozen=True, eq=False, repr=False)
class History(Drawable):
    """How a training went.

    Attributes:
        epochs: The columns `epoch`, `training_loss` and `validation_loss`.
        kept: The epoch whose weights were kept, from 1. A proposer's rounds have no one best.
    """

    epochs: Columns
    kept: int | None
    _svg: str = field(repr=False)

    def svg(self) -> str:
        """Draw the loss curves."""
        return self._svg

    def __repr__(self) -> str:
        return f"<History of {len(self.epochs['epoch'])} epochs>"


class Network:
    """What networks of every kind have.

    Attributes:
        history: How its training went, unless it came from a file.
    """

    def __init__(self, network: core.Network, history: History | None = None) -> None:
        self._core, self.history = network, history

    @property
    def vehicle(self) -> AnyVehicle:
        """The vehicle that it learned from."""
        return vehicle_from(self._core.vehicle())

    def save(self, path: FilePath) -> None:
        """Write a model file, which `load_model`, the command and firmware read."""
        self._core.save(path)

    def __eq__(self, other: object) -> bool:
        return self._core.to_bytes() == other._core.to_bytes() if isinstance(other, Network) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._core.to_bytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (self._core.to_bytes(), self.history)


class Proposer(Network):
    """The network of a `HybridPlanner`, from `train_proposer` or `load_model`."""

    def __repr__(self) -> str:
        return f"<Proposer for {brief(self.vehicle)}>"


class LearnedModel(Network):
    """A network of one of the thesis's four architectures, from `train` or `load_model`.

    An `ActionPlanner` runs an `action` model, and a `Predictor` runs the others.
    """

    @classmethod
    def built_in(cls, architecture: Architecture) -> "LearnedModel":
        """Return the one that ships with orni: for the default vehicle, and goals 15 to 110 m ahead."""
        return cls(core.Network.built_in(architecture))

    @property
    def architecture(self) -> Architecture:
        """What it says at each step."""
        assert self._core.architecture is not None
        return self._core.architecture

    def __repr__(self) -> str:
        return f"<LearnedModel {self.architecture} for {brief(self.vehicle)}>"


def wrap(network: core.Network, history: History | None = None) -> Proposer | LearnedModel:
    return Proposer(network, history) if network.architecture is None else LearnedModel(network, history)


def restore(content: bytes, history: History | None) -> Proposer | LearnedModel:
    return wrap(core.Network(content), history)


def load_model(path: FilePath) -> Proposer | LearnedModel:
    """Read a model file of any kind."""
    return wrap(core.Network.load(path))
