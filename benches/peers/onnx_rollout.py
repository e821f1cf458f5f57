"""Rollouts in ONNX Runtime, as one unrolled graph. Two forms are offered, since neither always wins."""

from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from decoder import WIDTH, Array, Decoder, Peer


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def many(self, operator: str, inputs: list[str], count: int, **attributes: Any) -> list[str]:
        outputs = [f"node{len(self.nodes)}_{index}" for index in range(count)]
        self.nodes.append(helper.make_node(operator, inputs, outputs, **attributes))
        return outputs

    def one(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.many(operator, list(inputs), 1, **attributes)[0]

    def peer(self, name: str, outputs: list[str], firsts: Array) -> Peer:
        """Each of `outputs` has the shape of `firsts`, whose last axis they are joined along."""
        joined = self.one("Concat", *outputs, axis=-1)
        graph = helper.make_graph(
            self.nodes,
            "rollout",
            [helper.make_tensor_value_info("first", TensorProto.FLOAT, firsts.shape)],
            [helper.make_tensor_value_info(joined, TensorProto.FLOAT, None)],
            self.constants,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        wanted, feed = [joined], {"first": firsts}
        return Peer(name, session.run(wanted, feed)[0].ravel(), lambda: session.run(wanted, feed))


def with_lstm_operator(decoder: Decoder, firsts: Array, steps: int) -> Peer:
    def reorder(weights: Array) -> Array:
        """ONNX takes the transpose, with the gates as input, output, forget, candidate."""
        i, f, g, o = np.split(weights.T, 4)
        return np.concatenate([i, o, f, g])

    graph = Graph()
    biases = np.concatenate([reorder(decoder.bias), np.zeros_like(decoder.bias)])
    weights = [graph.constant(w[None]) for w in (reorder(decoder.kernel), reorder(decoder.recurrent_kernel), biases)]
    kernel, bias = graph.constant(decoder.dense_kernel), graph.constant(decoder.dense_bias)
    outputs, state, cell = ["first"], "", ""
    for _ in range(steps):
        _, state, cell = graph.many("LSTM", [outputs[-1], *weights, "", state, cell], 3, hidden_size=decoder.units)
        graph.nodes[-1].output[0] = ""  # The sequence of states is not wanted.
        outputs.append(graph.one("Add", graph.one("MatMul", state, kernel), bias))
    return graph.peer("ONNX Runtime, LSTM operator", outputs[1:], firsts.reshape(1, -1, WIDTH))


def with_matrix_products(decoder: Decoder, firsts: Array, steps: int) -> Peer:
    graph = Graph()
    kernel, recurrent_kernel, bias, dense_kernel, dense_bias = map(graph.constant, decoder)
    outputs, state, cell = ["first"], "", ""
    for _ in range(steps):
        sums = graph.one("Gemm", outputs[-1], kernel, bias)
        if state:
            sums = graph.one("Gemm", state, recurrent_kernel, sums)
        i, f, g, o = graph.many("Split", [sums], 4, axis=1, num_outputs=4)
        new = graph.one("Mul", graph.one("Sigmoid", i), graph.one("Tanh", g))
        cell = graph.one("Add", new, graph.one("Mul", graph.one("Sigmoid", f), cell)) if cell else new
        state = graph.one("Mul", graph.one("Sigmoid", o), graph.one("Tanh", cell))
        outputs.append(graph.one("Gemm", state, dense_kernel, dense_bias))
    return graph.peer("ONNX Runtime, matrix products", outputs[1:], firsts)
