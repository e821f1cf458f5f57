"""Progress, Ctrl-C, threads and processes."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import orni


@pytest.fixture
def long_calls(planner, table, bird, bird_planner, hall, logs, flights):
    """Most would take many minutes."""
    climbs = table | {"goal_x": np.full(100_000, 500.0), "goal_z": 0}
    return {
        "plan_all": lambda **options: planner.plan_all(climbs, **options),
        "simulate": lambda **options: orni.simulate(bird_planner, hall, runs=100_000, **options),
        "plan_loop": lambda **options: orni.plan_loop(bird_planner, hall, runs=100_000, **options),
        "fit": lambda **options: orni.fit(20 * logs, bird, **options),
        "generate": lambda **options: orni.Dataset.generate(1_000_000, **options),
        "train": lambda **options: orni.train("decoder", flights, epochs=100_000, **options),
        "train_proposer": lambda **options: orni.train_proposer(bird, **options),
    }


def press_ctrl_c_once_begun(done, _total):
    if done > 0:
        signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("name", ["plan_all", "simulate", "plan_loop", "fit", "generate", "train"])
def test_ctrl_c_stops_a_long_call_quietly(name, long_calls, capfd):
    with pytest.raises(KeyboardInterrupt):
        long_calls[name](progress=press_ctrl_c_once_begun)
    assert capfd.readouterr().err == ""


def test_an_exception_from_the_listener_stops_the_work(long_calls):
    with pytest.raises(ZeroDivisionError):
        long_calls["train_proposer"](progress=lambda *_: 1 / 0)


def test_interrupted_training_keeps_its_best_model(long_calls):
    with pytest.raises(orni.TrainingInterrupted) as raised:
        long_calls["train"](progress=press_ctrl_c_once_begun)
    assert 0 < len(raised.value.model.history.epochs["epoch"]) < 100_000


def test_another_thread_runs_during_a_call_and_can_interrupt_it(long_calls):
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        long_calls["simulate"](progress=False)


def test_planning_releases_the_gil(planner, glide):
    problems, interval = [glide] * 100_000, sys.getswitchinterval()

    def work():
        while problems:
            planner.plan(problems.pop())

    # The interpreter now leaves the worker alone until it lets go by itself.
    sys.setswitchinterval(1000)
    (worker := threading.Thread(target=work)).start()
    left = len(problems)
    problems.clear()
    sys.setswitchinterval(interval)
    worker.join()
    assert left > 0


def test_progress_rises_to_the_total(planner, table):
    reports = []
    planner.plan_all(table | {"goal_x": np.linspace(50, 80, 3000)}, progress=lambda *report: reports.append(report))
    assert reports[-1] == (3000, 3000)
    assert [done for done, _ in reports] == sorted(done for done, _ in reports)


def test_a_bar_is_shown_only_if_it_is_wanted(planner, table, capsys, monkeypatch):
    monkeypatch.setattr("orni._progress.DELAY", -1.0)
    planner.plan_all(table)
    assert capsys.readouterr().err == ""
    planner.plan_all(table, progress=True)
    assert "planning" in capsys.readouterr().err


@pytest.mark.parametrize(
    "executor", [ThreadPoolExecutor, lambda count: ProcessPoolExecutor(count, get_context("spawn"))]
)
def test_workers_share_a_planner(executor, planner, glide):
    problems = [glide.replace(goal={"x": x}) for x in range(45, 85)]
    with executor(2) as pool:
        assert list(pool.map(planner.plan, problems)) == [planner.plan(problem) for problem in problems]


def test_the_command_has_its_exit_statuses(script):
    for arguments, status in [("--to 60,-20", 0), ("--to 60,-20 --planner action", 1), ("--to nowhere", 2)]:
        for program in ([script], [sys.executable, "-m", "orni"]):
            done = subprocess.run([*program, "plan", *arguments.split()], capture_output=True, check=False)
            assert done.returncode == status


def test_ctrl_c_ends_the_command(script, hall_file):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([script, "pilot", hall_file, "--vehicle", "bird"], **pipes, bufsize=0) as pilot:
        pilot.stdin.write(b"{}\n")
        assert b"error" in pilot.stdout.readline()
        pilot.send_signal(signal.SIGINT)
        assert pilot.wait() == -signal.SIGINT
