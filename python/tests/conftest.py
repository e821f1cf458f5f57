import json
import subprocess
import sysconfig
from pathlib import Path

import pytest
from flight_logs import record

import orni


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def script():
    return Path(sysconfig.get_path("scripts"), "orni")


@pytest.fixture(scope="session")
def command(script):
    """Runs the wheel's command, and returns its lines of JSON."""

    def run(*arguments, lines=None):
        done = subprocess.run([script, *map(str, arguments)], input=lines, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]

    return run


@pytest.fixture(scope="session")
def planner():
    return orni.HybridPlanner(orni.Vehicle())


@pytest.fixture(scope="session")
def glide():
    return orni.Problem(orni.State.level(4.3), orni.Goal(60.0, -20.0))


@pytest.fixture(scope="session")
def plan(planner, glide):
    return planner.plan(glide)


@pytest.fixture(scope="session")
def table():
    return {"x": 0, "z": 0, "u": 4.3, "w": 0, "pitch": 0, "pitch_rate": 0, "goal_x": [50.0, 60.0, 70.0], "goal_z": -20}


@pytest.fixture(scope="session")
def bird():
    return orni.AveragedVehicle.bird()


@pytest.fixture(scope="session")
def bird_planner(bird):
    return orni.HybridPlanner(bird)


@pytest.fixture(scope="session")
def hall_file(root):
    return root / "scenarios/bird/hall.toml"


@pytest.fixture(scope="session")
def hall(hall_file, bird):
    return orni.load_scenario(hall_file, bird)


@pytest.fixture(scope="session")
def reviewed(bird_planner, hall):
    return orni.plan_loop(bird_planner, hall, runs=6)


@pytest.fixture(scope="session")
def simulation(bird_planner, hall):
    return orni.simulate(bird_planner, hall, runs=6)


@pytest.fixture(scope="session")
def logs():
    return [record(seed) for seed in range(2)]


@pytest.fixture(scope="session")
def fit(logs, bird):
    return orni.fit(logs, bird)


@pytest.fixture(scope="session")
def flights():
    return orni.Dataset.generate(40, seed=3)


@pytest.fixture(scope="session")
def decoder(flights):
    return orni.train("decoder", flights, epochs=2, units=8)
