import math

import numpy as np
import pandas as pd

import orni


def test_the_pilot_flies_a_reviewed_plan_to_the_perch(bird, bird_planner, hall, reviewed):
    calm = hall.replace(disturbances=orni.Disturbances(gust=0.05))
    pilot, plant = orni.Pilot(bird_planner, calm), orni.Plant(bird, calm)
    pilot.follow(reviewed)
    command = pilot.update(0.0, *plant.measure())
    assert pilot.plan.maneuvers == reviewed.maneuvers
    while command.guidance != "finished" and plant.time < 10:
        plant.fly(command, 0.02)
        command = pilot.update(plant.time, *plant.measure())
    assert np.linalg.norm(plant.state.position - [14, 0, 2]) < 0.2
    assert np.linalg.norm(pilot.estimate.state.position - plant.state.position) < 0.1


def test_a_bad_measurement_still_gets_a_command(planner, glide):
    pilot = orni.Pilot(planner, glide)
    for time, state in [(0.0, glide.start.replace(u=math.nan)), (math.nan, glide.start)]:
        command = pilot.update(time, state)
        assert command.error and command.guidance == "safe_glide" and math.isfinite(command.tail)
    assert pilot.update(0.1, glide.start).error is None


def test_a_new_goal_gets_a_new_plan(planner, glide):
    pilot = orni.Pilot(planner, glide)
    pilot.retarget(orni.Goal(40.0, -15.0))
    pilot.observe(0.0, glide.start)
    pilot.replan(time_limit=60.0)
    assert pilot.command(0.0).guidance == "on_target" and pilot.fault is None
    assert abs(pilot.plan.end.x - 40) < 0.1


def test_a_simulation_has_a_row_and_a_path_for_each_run(simulation):
    closed = simulation.closed_loop
    runs = pd.DataFrame(closed.runs)
    assert len(runs) == len(closed.paths) == 6
    assert (runs.succeeded.mean(), runs.miss.max()) == (closed.success_rate, closed.miss.max)
    np.testing.assert_allclose(closed.paths[0][0], [0, 0, 2], atol=0.1)
    assert closed.miss.median < simulation.open_loop.miss.median


def test_the_odds_count_the_failures(planner, glide):
    odds = orni.plan_loop(planner, glide.replace(goal=glide.goal.replace(max_energy=1.0)), runs=3).odds
    assert (odds.success_rate, sum(odds.faults.values())) == (0, 3)
    assert 0.5 < odds.success_interval[1] < 0.6
