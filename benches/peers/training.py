"""One shuffled epoch of RMSprop on the mean squared error, in Keras and in PyTorch.

Each peer's result is the gradient over all the examples at the initial weights.
"""

from typing import Any

import jax
import keras
import numpy as np
import torch

from decoder import WIDTH, Array, Decoder, Peer, flatten

RATE = 1e-3


def with_keras(decoder: Decoder, inputs: Array, targets: Array, batch: int) -> Peer:
    """The LSTM is unrolled and the whole epoch is one XLA call, which leaves out all of `fit`'s overhead."""
    layers = [keras.layers.LSTM(decoder.units, return_sequences=True, unroll=True), keras.layers.Dense(WIDTH)]
    model = keras.Sequential([keras.Input(inputs.shape[1:]), *layers])
    model.set_weights(list(decoder))
    optimiser = keras.optimizers.RMSprop(RATE)
    optimiser.build(model.trainable_variables)
    fixed = [variable.value for variable in model.non_trainable_variables]

    def loss(weights: Any, x: Any, y: Any) -> Any:
        return ((model.stateless_call(weights, fixed, x)[0] - y) ** 2).mean()

    @jax.jit
    def epoch(state: Any, x: Any, y: Any, order: Any) -> Any:
        def step(state: Any, rows: Any) -> Any:
            weights, memory = state
            value, gradient = jax.value_and_grad(loss)(weights, x[rows], y[rows])
            return optimiser.stateless_apply(memory, gradient, weights), value

        whole = len(order) // batch * batch
        state, losses = jax.lax.scan(step, state, order[:whole].reshape(-1, batch))
        return step(state, order[whole:])[0] if whole < len(order) else state, losses

    state = tuple([variable.value for variable in group] for group in (model.trainable_variables, optimiser.variables))
    data, rng = jax.device_put((inputs, targets)), np.random.default_rng(0)
    gradient = flatten(jax.jit(jax.grad(loss))(state[0], *data))
    return Peer(
        "Keras, XLA", gradient, lambda: jax.block_until_ready(epoch(state, *data, rng.permutation(len(inputs))))
    )


def with_pytorch(decoder: Decoder, inputs: Array, targets: Array, batch: int) -> Peer:
    torch.set_num_threads(1)
    lstm, dense = torch.nn.LSTM(WIDTH, decoder.units, batch_first=True), torch.nn.Linear(decoder.units, WIDTH)
    lstm.get_parameter("bias_hh_l0").requires_grad_(False).zero_()  # Keras has only one bias.
    weights = [weight for weight in (*lstm.parameters(), *dense.parameters()) if weight.requires_grad]
    for weight, value in zip(weights, decoder, strict=True):
        weight.data.copy_(torch.from_numpy(value.T))
    optimiser = torch.optim.RMSprop(weights, lr=RATE, alpha=0.9, foreach=True)
    x, y = torch.from_numpy(inputs), torch.from_numpy(targets)

    def loss(rows: Any) -> Any:
        return torch.nn.functional.mse_loss(dense(lstm(x[rows])[0]), y[rows])

    def epoch() -> None:
        for rows in torch.randperm(len(x)).split(batch):
            optimiser.zero_grad()
            loss(rows).backward()
            optimiser.step()

    return Peer("PyTorch", flatten([part.numpy().T for part in torch.autograd.grad(loss(...), weights)]), epoch)
