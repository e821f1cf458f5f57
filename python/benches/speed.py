"""Times the package beside Rust and the command, in turns. `run` builds all three and calls this."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from flight_logs import record

import orni

BUILT, ROOT = Path(sys.argv[1]), Path(__file__).parents[2]
HALL, POWER_LINE = ROOT / "scenarios/bird/hall.toml", ROOT / "scenarios/bird/power-line.toml"
VEHICLE, BIRD = orni.Vehicle(), orni.AveragedVehicle.bird()
PLANNER, BIRD_PLANNER = orni.HybridPlanner(VEHICLE), orni.HybridPlanner(BIRD)
# A comparison is repeated until it has taken this long (s), and at least twice.
PATIENCE = 1.5

Work = Callable[[], object]


def seconds(work: Work) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def least(*contenders: Callable[[], Any]) -> Any:
    """Return the least of the times that each reports."""
    began, rounds = perf_counter(), list[Any]()
    while len(rounds) < 2 or perf_counter() - began < PATIENCE:
        rounds.append([contender() for contender in contenders])
    return np.min(rounds, axis=0)


def compare(name: str, ours: Work, theirs: Work) -> None:
    python, other = least(partial(seconds, ours), partial(seconds, theirs))
    print(f"{name:48}{1e3 * python:10.2f} ms{1e3 * other:10.2f} ms{python / other:8.2f}", flush=True)


def command(*arguments: object, lines: str | None = None) -> Work:
    def run() -> None:
        words = [str(word) for word in (BUILT / "orni", *arguments)]
        done = subprocess.run(
            words, input=lines, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False
        )
        if done.returncode > 1:
            raise RuntimeError(done.stderr)

    return run


def native(*arguments: object) -> list[float]:
    output = subprocess.check_output([str(word) for word in (BUILT / "examples/native", *arguments)], text=True)
    return [json.loads(line)[0] for line in output.splitlines()]


def glides(count: int) -> pd.DataFrame:
    random = np.random.default_rng(2020)
    reach = random.uniform(30, 100, count)
    start = {"x": 0.0, "z": 0.0, "u": random.uniform(4, 6, count), "w": 0.0, "pitch": 0.0, "pitch_rate": 0.0}
    return pd.DataFrame(start | {"goal_x": reach, "goal_z": -reach * random.uniform(0.25, 0.7, count)})


def turns(count: int) -> pd.DataFrame:
    random = np.random.default_rng(2020)
    goals = {name: random.uniform(*span, count) for name, span in [("goal_x", (15, 40)), ("goal_y", (-15, 15))]}
    return glides(count).assign(goal_z=random.uniform(-3, 2, count), **goals)


def problems_of(planner: orni.Planner, table: pd.DataFrame) -> list[orni.Problem]:
    return [plan.problem for plan in planner.plan_all(table)]


def saved(table: pd.DataFrame, path: Path) -> Path:
    table.to_csv(path, index=False)
    return path


def each_call(call: Callable[[Any], object], inputs: list[Any]) -> list[float]:
    times = []
    for given in inputs:
        began = perf_counter()
        call(given)
        times.append(perf_counter() - began)
    return times


def each_update(problem: orni.Problem, updates: int) -> list[float]:
    pilot, plant, times = orni.Pilot(BIRD_PLANNER, problem), orni.Plant(BIRD, problem), []
    pilot.prepare()
    for _ in range(updates):
        time, (state, velocity) = plant.time, plant.measure()
        began = perf_counter()
        order = pilot.update(time, state, velocity)
        times.append(perf_counter() - began)
        plant.fly(order, 0.02)
    return times


def calls(folder: Path) -> None:
    """Each call's least time is taken, and then the median over the calls."""
    print(f"\n{'One call':48}{'Python':>13}{'Rust':>13}{'more':>8}")

    def report(name: str, ours: Work, *job: object) -> None:
        python, rust = 1e6 * least(ours, partial(native, *job))
        print(f"{name:48}{np.median(python):10.1f} µs{np.median(rust):10.1f} µs{np.median(python - rust):8.1f} µs")

    def build_and_plan(row: list[float]) -> None:
        PLANNER.plan(orni.Problem(orni.State.level(row[0]), orni.Goal(row[1], row[2])))

    VEHICLE.save(vehicle := folder / "vehicle.toml")
    BIRD.save(bird := folder / "bird.toml")
    job = (vehicle, saved(table := glides(200), folder / "glides.csv"))
    report("plan a glide", partial(each_call, PLANNER.plan, problems_of(PLANNER, table)), *job)
    rows = table[["u", "goal_x", "goal_z"]].to_numpy().tolist()
    report("the same, with Python making the problem too", partial(each_call, build_and_plan, rows), *job)
    job = (bird, saved(table := turns(200), folder / "turns.csv"))
    report("plan a turn of the bird", partial(each_call, BIRD_PLANNER.plan, problems_of(BIRD_PLANNER, table)), *job)
    report("update the pilot in the hall", partial(each_update, orni.load_scenario(HALL, BIRD), 150), bird, HALL, 150)


def batches(folder: Path) -> None:
    print(f"\n{'A batch of glides, to columns or JSON':48}{'Python':>13}{'command':>13}{'ratio':>8}")

    def plan_all(source: Any, threads: int | None) -> None:
        PLANNER.plan_all(source, threads=threads, progress=False).columns()

    for count, threads in [(100, None), (10_000, None), (10_000, 1)]:
        file = saved(table := glides(count), folder / "glides.csv")
        theirs = command("plan", "--problems", file, "--json", *(["--threads", threads] if threads else []))
        for form, source in [("a file", file), ("a DataFrame", table)]:
            cores = "one thread" if threads else "all cores"
            compare(f"{count:,} from {form}, on {cores}", partial(plan_all, source, threads), theirs)


def threads(_: Path) -> None:
    print(f"\n{'Python threads that share a planner':48}{'one':>13}{'two':>13}{'ratio':>8}")

    def share(planner: orni.Planner, problems: list[orni.Problem], count: int) -> None:
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(partial(each_call, planner.plan), [problems[i::count] for i in range(count)]))

    for name, planner, table in [("4,000 glides", PLANNER, glides(4000)), ("1,000 turns", BIRD_PLANNER, turns(1000))]:
        problems = problems_of(planner, table)
        compare(name, partial(share, planner, problems, 1), partial(share, planner, problems, 2))
        one, two = (partial(planner.plan_all, problems, threads=count, progress=False) for count in (1, 2))
        compare("  the same on Rust's threads", one, two)


def flights(folder: Path) -> Iterator[tuple[str, Work, Work]]:
    def plan(scenario: Path) -> orni.Plan:
        return orni.HybridPlanner(BIRD).plan(orni.load_scenario(scenario, BIRD))

    def fly(function: Callable[..., object], runs: int) -> None:
        function(orni.HybridPlanner(BIRD), orni.load_scenario(HALL, BIRD), runs=runs, progress=False)

    for scenario in (HALL, POWER_LINE):
        theirs = command("plan", scenario, "--vehicle", "bird", "--undisturbed", "--json")
        yield f"mission: {scenario.stem}", partial(plan, scenario), theirs
    for scenario, updates in [(HALL, 150), (POWER_LINE, 1500)]:
        yield f"pilot: {scenario.stem}, {updates:,} updates", *replay(scenario, updates)
    for runs in (4, 60):
        job = (HALL, "--vehicle", "bird", "--runs", runs, "--json")
        yield f"simulate: hall, {runs} runs", partial(fly, orni.simulate, runs), command("simulate", *job)
        yield f"plan_loop: hall, {runs} runs", partial(fly, orni.plan_loop, runs), command("plan", *job)
    for count in (1, 16):
        logs = [record(seed) for seed in range(count)]
        files = [saved(log, folder / f"log-{index}.csv") for index, log in enumerate(logs)]
        theirs = command("fit", *files, "--vehicle", "bird", "--output", folder / "fitted.toml")
        yield f"fit: {8 * count} s of flight, from DataFrames", partial(orni.fit, logs, BIRD, progress=False), theirs


def replay(scenario: Path, updates: int) -> tuple[Work, Work]:
    """Record one flight's measurements, and give them to a new pilot on each side."""
    problem = orni.load_scenario(scenario, BIRD)
    pilot, plant, measured = orni.Pilot(BIRD_PLANNER, problem), orni.Plant(BIRD, problem), []
    pilot.prepare()
    for _ in range(updates):
        measured.append((plant.time, *plant.measure()))
        plant.fly(pilot.update(*measured[-1]), 0.02)

    def ours() -> None:
        pilot = orni.Pilot(orni.HybridPlanner(BIRD), problem)
        pilot.prepare()
        for measurement in measured:
            pilot.update(*measurement)

    def line(time: float, state: orni.State, velocity: object) -> str:
        sensed = {name: value for name, value in vars(state).items() if name not in ("tail", "frequency")}
        return json.dumps({"time": time, "state": sensed, "ground_velocity": velocity}) + "\n"

    return ours, command("pilot", scenario, "--vehicle", "bird", lines="".join(line(*it) for it in measured))


def networks(folder: Path) -> Iterator[tuple[str, Work, Work]]:
    data, model = folder / "flights.orni", folder / "model.orni"

    def generate(count: int) -> None:
        orni.Dataset.generate(count, progress=False).save(data)

    def train() -> None:
        orni.train("decoder", orni.Dataset.load(data), epochs=10, progress=False).save(model)

    def evaluate() -> None:
        orni.evaluate(orni.LearnedModel.built_in("decoder"), orni.Dataset.load(data), progress=False)

    def predict(problems: list[orni.Problem]) -> None:
        predictor = orni.Predictor("decoder")
        for problem in problems:
            predictor.predict(problem)

    for count in (20, 500):
        yield f"generate: {count} flights", partial(generate, count), command("generate", "-n", count, "-o", data)
        theirs = command("train", "decoder", "--data", data, "--epochs", 10, "-o", model)
        yield f"train: a decoder, 10 epochs of {count} flights", train, theirs
        yield f"evaluate: the decoder on {count} flights", evaluate, command("evaluate", "decoder", "--data", data)
    ours = partial(orni.train_proposer, VEHICLE, problems=200, epochs=4, progress=False)
    yield "train: a proposer on 200 problems", ours, command("train", "proposer", "-n", 200, "--epochs", 4, "-o", model)
    for count in (100, 10_000):
        file = saved(table := glides(count), folder / "glides.csv")
        theirs = command("plan", "--problems", file, "--planner", "decoder", "--json", "--threads", 1)
        yield f"predict: {count:,} calls of the decoder", partial(predict, problems_of(PLANNER, table)), theirs


def features(folder: Path) -> None:
    """The command's time includes starting it and printing; Python's leaves out `import orni`."""
    print(f"\n{'Features':48}{'Python':>13}{'command':>13}{'ratio':>8}")
    for group in (flights, networks):
        for row in group(folder):
            compare(*row)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (calls, batches, threads, features)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or parts:
            parts[name](Path(scratch))
