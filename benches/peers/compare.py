"""Times orni beside the fastest peers on one thread, and prints each peer's time over orni's."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import planning
from decoder import WIDTH, Decoder, Peer

ROLLOUT_STEPS = 10
# Units and rollouts.
ROLLOUTS = {"rollout_11": (11, 1), "rollout_64": (64, 1), "batch_11": (11, 1024), "batch_64": (64, 1024)}
# Units, sequences, steps and batch size.
EPOCHS = {"epoch_1": (11, 192, 10, 1), "epoch_32": (11, 192, 10, 32), "epoch_large": (64, 20_000, 12, 64)}
WORK = [*ROLLOUTS, *EPOCHS, "planner"]
# Each side runs for about this long at a turn, in seconds, and the turns go on for about this long.
TURN, CONTEST = 0.002, 3.0
LEAST_TURNS = 5


class Timing(NamedTuple):
    peer: str
    peer_time: float
    orni_time: float


def build(*target: str) -> str:
    """Builds one target with the default release settings and returns its path."""
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics", *target]
    output = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
    artifacts = (json.loads(line) for line in output.splitlines())
    return next(str(a["executable"]) for a in artifacts if a.get("executable") and a["target"]["name"] == target[-1])


def contest(worker: str, request: dict[str, Any], peers: list[Peer]) -> Timing:
    """Checks that all sides agree, and times them in turns so that they meet the same noise."""
    with subprocess.Popen([worker], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(message: dict[str, Any]) -> Any:
            assert process.stdin and process.stdout
            print(json.dumps(message), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        def time_peer(peer: Peer, runs: int) -> float:
            return timeit.timeit(peer.run, number=runs) / runs

        result = ask(request)
        for peer in peers:
            np.testing.assert_allclose(result, peer.result, atol=1e-4 * np.abs(result).max(), err_msg=peer.name)
            peer.run()  # The first run may compile.
        sides: list[Callable[[int], float]] = [lambda runs: ask({"time": runs})]
        sides += [partial(time_peer, peer) for peer in peers]
        estimates = [min(side(1), side(1)) for side in sides]
        runs = [max(1, round(TURN / estimate)) for estimate in estimates]
        turns = max(LEAST_TURNS, round(CONTEST / sum(max(TURN, estimate) for estimate in estimates)))
        samples = [[side(count) for side, count in zip(sides, runs, strict=True)] for _ in range(turns)]
    ours, *theirs = map(statistics.median, zip(*samples, strict=True))
    for peer, seconds in zip(peers, theirs, strict=True):
        print(f"  {peer.name}: {seconds * 1e6:,.1f} µs", file=sys.stderr)
    return Timing(peers[theirs.index(min(theirs))].name, min(theirs), ours)


# The peers are imported late, since they size their thread pools as they load.
def time_rollouts(worker: str, rng: np.random.Generator, units: int, count: int) -> Timing:
    from onnx_rollout import with_lstm_operator, with_matrix_products

    decoder, firsts = Decoder.random(units, rng), rng.standard_normal((count, WIDTH), np.float32)
    peers = [form(decoder, firsts, ROLLOUT_STEPS) for form in (with_lstm_operator, with_matrix_products)]
    request = {"network": decoder.for_orni(), "firsts": firsts.ravel().tolist(), "steps": ROLLOUT_STEPS}
    return contest(worker, {"rollouts": request}, peers)


def time_epoch(worker: str, rng: np.random.Generator, units: int, count: int, steps: int, batch: int) -> Timing:
    from training import RATE, with_keras, with_pytorch

    decoder = Decoder.random(units, rng)
    walks = 0.3 * rng.standard_normal((count, steps + 1, WIDTH), np.float32).cumsum(axis=1)
    inputs, targets = walks[:, :-1].copy(), walks[:, 1:].copy()
    peers = [framework(decoder, inputs, targets, batch) for framework in (with_keras, with_pytorch)]
    data = {"shape": inputs.shape, "inputs": inputs.ravel().tolist(), "targets": targets.ravel().tolist()}
    return contest(worker, {"epoch": {"network": decoder.for_orni(), "batch": batch, "rate": RATE, **data}}, peers)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/peers/run", description=__doc__)
    parser.add_argument("work", nargs="*", help=f"any of {', '.join(WORK)} (default: all)")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each, with times in seconds")
    parser.add_argument("--seed", type=int, default=0, help="seeds the weights, data and problems")
    arguments = parser.parse_args()
    chosen = arguments.work or WORK
    if unknown := set(chosen) - set(WORK):
        parser.error(f"no such work: {', '.join(sorted(unknown))}")

    worker = build("--package", "orni", "--bench", "peers")
    command = build("--package", "orni-cli", "--bin", "orni") if "planner" in chosen else ""
    os.environ.update(KERAS_BACKEND="jax", JAX_PLATFORMS="cpu", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    if hasattr(os, "sched_setaffinity"):  # Only this holds XLA to one core.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    for work in chosen:
        rng = np.random.default_rng(arguments.seed)
        if work in ROLLOUTS:
            timing = time_rollouts(worker, rng, *ROLLOUTS[work])
        elif work in EPOCHS:
            timing = time_epoch(worker, rng, *EPOCHS[work])
        else:
            timing = Timing("CasADi", *planning.median_times(command, rng))
        ratio = timing.peer_time / timing.orni_time
        if arguments.json:
            print(json.dumps({"work": work, "ratio": ratio, **timing._asdict()}), flush=True)
        else:
            times = f"orni {timing.orni_time * 1e6:>10,.2f} µs   peer {timing.peer_time * 1e6:>10,.1f} µs"
            print(f"{work:<12}{ratio:>7.1f}×   {times}   {timing.peer}", flush=True)


if __name__ == "__main__":
    main()
