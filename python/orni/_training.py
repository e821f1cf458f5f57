"""Training and evaluating networks."""

from dataclasses import dataclass
from typing import cast

from numpy.typing import ArrayLike

from _orni import core

from ._dataset import Dataset
from ._network import Architecture, History, LearnedModel, Proposer, wrap
from ._progress import Progress, listening
from ._state import PLANAR_FIELDS
from ._values import Summary, columns_of, expect, vector, whole
from ._vehicle import AnyVehicle, compiled


class TrainingInterrupted(KeyboardInterrupt):
    """Ctrl-C during training. Its `model` is the best so far; in a notebook, that is `sys.last_value.model`."""

    def __init__(self, model: Proposer | LearnedModel) -> None:
        super().__init__(model)
        self.model = model


def finish(trained: "core._Trained") -> Proposer | LearnedModel:
    network, epochs, kept, svg, raised = trained
    records = [epoch | {"epoch": epoch["number"]} for epoch in epochs]
    losses = columns_of(records, epoch=int, training_loss=float, validation_loss=float)
    model = wrap(network, History(losses, kept, svg))
    if isinstance(raised, KeyboardInterrupt):
        raise TrainingInterrupted(model)
    if raised is not None:
        raise raised
    return model


def train(
    architecture: Architecture,
    dataset: Dataset,
    *,
    epochs: int = core.DEFAULT_EPOCHS,
    units: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    patience: int | None = None,
    validation: float | None = None,
    loss_weights: ArrayLike | None = None,
    seed: int = 0,
    progress: Progress = None,
) -> LearnedModel:
    """Train one of the thesis's four networks, and return it as it was at its best epoch.

    Args:
        architecture: `action`, `seq2seq`, `decoder` or `integrator`.
        dataset: The flights to learn from.
        epochs: The most passes over them.
        units: The width of the LSTM layer: 48 by default, and 11 in the thesis.
        batch_size: The flights in each update; 32 by default.
        learning_rate: Adam's rate at the start; 0.01 by default.
        patience: Stop after this many epochs in a row without a better loss.
        validation: The share of the flights that picks the best epoch; 0.1 by default.
        loss_weights: The weight of each of a predicted state's six fields.
        seed: The same seed gives the same model.
        progress: Whether to show a bar, or a function to call with the count done and the total.

    Raises:
        TrainingInterrupted: On Ctrl-C, with the best model so far.
    """
    counts = {"epochs": epochs, "units": units, "batch_size": batch_size, "patience": patience}
    settings = {
        **{name: whole(name, count) for name, count in counts.items()},
        "seed": whole("seed", seed, 0),
        "learning_rate": learning_rate,
        "validation": validation,
        "loss_weights": None if loss_weights is None else vector("loss_weights", loss_weights, PLANAR_FIELDS),
    }
    flights = expect("dataset", dataset, Dataset)._core
    with listening(progress, "training", "epoch") as listener:
        return cast(LearnedModel, finish(core.train(architecture, flights, settings, listener)))


def train_proposer(
    vehicle: AnyVehicle,
    *,
    problems: int | None = None,
    epochs: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = None,
) -> Proposer:
    """Train a `HybridPlanner`'s network for a vehicle of either model. The defaults take a few minutes.

    Args:
        vehicle: What it is for.
        problems: How many random problems to solve and learn from; at least 100.
        epochs: The passes over them.
        seed: The same seed gives the same proposer, on any number of threads.
        threads: The most to work on.
        progress: Whether to show a bar, or a function to call with the percentage done and 100.

    Raises:
        TrainingInterrupted: On Ctrl-C after the first epoch, with the best proposer so far.
    """
    counts = (whole("problems", problems), whole("epochs", epochs), whole("seed", seed, 0), whole("threads", threads))
    with listening(progress, "training", "%") as listener:
        return cast(Proposer, finish(core.train_proposer(compiled(vehicle), *counts, listener)))


@dataclass(frozen=True)
class Evaluation:
    """How a model does on the problems of a data set.

    Attributes:
        precision: The distance from each path's end to its goal (m).
        trajectory_error: The mean difference in height from the recorded flight (m).
        time: To make each path (s).
        cost: The energy of an action model's plans (J).
        reference_precision: That of the recorded flights (m).
        reference_cost: The energy of the recorded flights (J).
        refined_reached: Of up to 1,000 predictions that are refined and flown, how many end within 5 cm.
        refined_miss: Their misses (m).
        refined_cost: Their energies (J).
    """

    precision: Summary
    trajectory_error: Summary
    time: Summary
    cost: Summary | None
    reference_precision: Summary
    reference_cost: Summary
    refined_reached: int | None = None
    refined_miss: Summary | None = None
    refined_cost: Summary | None = None


def evaluate(
    model: LearnedModel, dataset: Dataset, *, threads: int | None = None, progress: Progress = None
) -> Evaluation:
    """Measure a model on flights that it was not trained on."""
    network, flights = expect("model", model, LearnedModel)._core, expect("dataset", dataset, Dataset)._core
    with listening(progress, "evaluating", "flight") as listener:
        fields = core.evaluate(network, flights, whole("threads", threads), listener)
    fields |= {f"refined_{name}": value for name, value in (fields.pop("flown") or {}).items()}
    fields |= {name: Summary(**value) for name, value in fields.items() if isinstance(value, dict)}
    return Evaluation(**fields)
