"""Python, Rust and the command give the same answers, to the last bit."""

import json
import os
import subprocess

import pandas as pd
import pytest

import orni


def assert_same(plan, fields):
    assert (plan.status, plan.energy, plan.miss) == (fields["status"], fields["energy"], fields["miss"])
    assert plan.maneuvers == [orni.Maneuver(**maneuver) for maneuver in fields["maneuvers"]]


def native(root, *arguments):
    """Runs examples/native.rs, which `ORNI_NATIVE` may name if it is built already."""
    cargo = ["cargo", "run", "-q", "--release", "-p", "orni-python", "--example", "native", "--"]
    program = [os.environ["ORNI_NATIVE"]] if "ORNI_NATIVE" in os.environ else cargo
    output = subprocess.check_output([*program, *arguments], cwd=root, text=True)
    return [json.loads(line)[1] for line in output.splitlines()]


@pytest.mark.parametrize(
    ("vehicle", "goals"),
    [
        (orni.Vehicle(), {"goal_x": [60.0, 35.1, 120.0], "goal_z": [-20.0, -8.3, 0.0]}),
        (orni.AveragedVehicle.bird(), {"goal_x": [20.0, -5.0, 30.0], "goal_z": 2.0, "goal_y": [15.0, 20.0, 0.0]}),
    ],
)
def test_plans(vehicle, goals, table, root, command, tmp_path):
    frame, files = pd.DataFrame(table | goals), (tmp_path / "vehicle.toml", tmp_path / "table.csv")
    vehicle.save(files[0])
    frame.to_csv(files[1], index=False)
    planner = orni.HybridPlanner(vehicle)
    goals = [orni.Goal(row["goal_x"], row["goal_z"], y=row.get("goal_y")) for row in frame.to_dict("records")]
    problems = [orni.Problem(orni.State.level(4.3), goal) for goal in goals]
    plans = [planner.plan(problem) for problem in problems]
    assert all(plan.is_reached for plan in plans)
    for source in (problems, frame, files[1]):
        assert list(planner.plan_all(source)) == plans
    printed = command("plan", "--vehicle", files[0], "--problems", files[1], "--json")
    for plan, from_rust, from_command in zip(plans, native(root, *files), printed, strict=True):
        assert_same(plan, from_rust)
        assert_same(plan, from_command)


def test_a_mission_with_its_files(root, bird, bird_planner, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenario = root / "scenarios/bird/power-line.toml"
    plan = bird_planner.plan(orni.load_scenario(scenario, bird))
    files = ("--plot", "theirs.svg", "--setpoints", "theirs.csv")
    [printed] = command("plan", scenario, "--vehicle", "bird", "--undisturbed", "--json", *files)
    assert_same(plan, printed)
    assert plan.peaks == orni.Peaks(**printed["peaks"])
    plan.save_svg("ours.svg")
    plan.save_setpoints("ours.csv")
    for suffix in ("svg", "csv"):
        assert (tmp_path / f"ours.{suffix}").read_text() == (tmp_path / f"theirs.{suffix}").read_text()
    pd.testing.assert_frame_equal(pd.DataFrame(plan.setpoints()), pd.read_csv("theirs.csv"), atol=1e-6)


def test_the_plan_for_the_loop(reviewed, hall_file, command):
    [printed] = command("plan", hall_file, "--vehicle", "bird", "--runs", 6, "--json")
    assert_same(reviewed, printed)
    assert reviewed.peaks == orni.Peaks(**printed["peaks"])
    assert reviewed.odds.miss == orni.Summary(**printed["odds"]["miss"])
    assert reviewed.odds.success_interval == tuple(printed["odds"]["success_interval"])
    assert list(reviewed.odds.spread["p95"]) == [at["p95"] for at in printed["odds"]["spread"]]


def test_a_simulation(simulation, hall_file, command):
    [printed] = command("simulate", hall_file, "--vehicle", "bird", "--runs", 6, "--json")
    for loop in ("open_loop", "closed_loop"):
        runs = getattr(simulation, loop)
        assert (runs.success_rate, runs.miss.median) == (printed[loop]["success_rate"], printed[loop]["miss_median"])


def test_the_pilot(root, bird, bird_planner, hall, hall_file):
    pilot, plant = orni.Pilot(bird_planner, hall), orni.Plant(bird, hall)
    pilot.prepare()
    for controls in native(root, root / "vehicles/bird.toml", hall_file, "100"):
        command = pilot.update(plant.time, *plant.measure())
        assert [command.tail, command.frequency, command.roll] == controls
        plant.fly(command, 0.02)


def test_a_fit(logs, fit, command, tmp_path):
    files = [tmp_path / f"{index}.csv" for index in range(len(logs))]
    for log, file in zip(logs, files, strict=True):
        log.to_csv(file, index=False)
    command("fit", *files, "--vehicle", "bird", "--output", tmp_path / "fitted.toml")
    assert orni.load_vehicle(tmp_path / "fitted.toml") == fit.vehicle


def test_training_and_prediction(flights, decoder, glide, command, tmp_path):
    data, model = tmp_path / "flights.orni", tmp_path / "decoder.orni"
    flights.save(data)
    command("train", "decoder", "--data", data, "--epochs", 2, "--units", 8, "--output", model)
    assert orni.load_model(model) == decoder
    [printed] = command("plan", "--model", model, "--from", "0,0,4.3,0,0,0", "--to", "60,-20", "--json")
    assert orni.Predictor(decoder).predict(glide).states.tolist() == printed["states"]
