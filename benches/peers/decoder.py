"""The network that every side runs: an LSTM and a linear layer, with weights as Keras lays them out."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
WIDTH = 6


class Decoder(NamedTuple):
    kernel: Array
    recurrent_kernel: Array
    bias: Array
    dense_kernel: Array
    dense_bias: Array

    @classmethod
    def random(cls, units: int, rng: np.random.Generator) -> "Decoder":
        shapes = [(WIDTH, 4 * units), (units, 4 * units), (4 * units,), (units, WIDTH), (WIDTH,)]
        return cls(*((rng.normal(size=shape) / np.sqrt(shape[0])).astype(np.float32) for shape in shapes))

    @property
    def units(self) -> int:
        return len(self.recurrent_kernel)

    def for_orni(self) -> dict[str, Any]:
        layers = [{"lstm": {"units": self.units}}, {"dense": {"units": WIDTH, "activation": "linear"}}]
        return {"inputs": WIDTH, "layers": layers, "parameters": flatten(list(self)).tolist()}


class Peer(NamedTuple):
    """One way of doing the work, with a result that orni's must match."""

    name: str
    result: Array
    run: Callable[[], object]


def flatten(arrays: list[Any]) -> Array:
    return np.concatenate([np.ravel(array) for array in arrays])
