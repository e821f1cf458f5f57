import numpy as np
import pandas as pd
import pytest

import orni


def test_stepping_the_model_retraces_a_plan(plan, glide):
    state = glide.start
    for maneuver in plan.maneuvers:
        state = plan.vehicle.fly(state, maneuver)
    np.testing.assert_allclose(state.position, [60, 0, -20], atol=0.05)


def test_a_goal_out_of_reach_gives_a_cause_and_no_setpoint_file(planner, glide, tmp_path):
    plan = planner.plan(glide.replace(goal=glide.goal.replace(max_energy=1.0)))
    assert not plan.is_reached and plan.fault and plan.cause in repr(plan)
    with pytest.raises(ValueError, match="not reached"):
        plan.save_setpoints(tmp_path / "setpoints.csv")


@pytest.mark.parametrize("budget", [{"work": 0}, {"time_limit": 0.0}])
def test_a_budget_cuts_planning_short(planner, glide, budget):
    assert planner.plan(glide, **budget).status == "out_of_budget"


def test_maneuvers_of_your_own_are_verified_and_refined(plan, glide):
    assert orni.verify(plan.vehicle, glide, plan.maneuvers).is_reached
    long = [maneuver.replace(duration=1.05 * maneuver.duration) for maneuver in plan.maneuvers]
    assert orni.verify(plan.vehicle, glide, long).fault == "miss"
    assert orni.refine(plan.vehicle, glide, long).is_reached


def test_a_site_of_arrays_is_kept_clear_of(bird, bird_planner):
    tower = orni.Prism(np.array([[20, -3], [26, -3], [26, 3], [20, 3]], np.int32), heights=np.array([0.0, 40.0]))
    site = orni.Site(clearance=1.0, prisms=[tower], ground=np.array([[0, 100], [0, 0]], np.float32).T)
    problem = orni.Problem(bird.cruise(z=10), orni.Goal(50, 10, y=0), site)
    plan = bird_planner.plan(problem)
    assert plan.is_reached and plan.problem == problem
    path = pd.DataFrame(plan.setpoints())[["x", "y", "z"]]
    assert site.room(path).min() >= 0 > site.room([[23, 0, 10]])[0]


def test_a_table_is_read_as_a_file_is(planner, table):
    frame = pd.DataFrame(table).rename(columns={"goal_z": "Goal Z (cm)"})
    frame["Goal Z (cm)"] *= 100
    frame["tolerance"] = pd.array([None, 0.5, None], "Float64")
    frame["remark"] = ['a "quote", a comma', "two\nlines", None]
    goals = [plan.problem.goal for plan in planner.plan_all(frame, tolerance=0.1)]
    assert goals == [orni.Goal(x, -20, tolerance=tolerance) for x, tolerance in [(50, 0.1), (60, 0.5), (70, 0.1)]]


def test_a_batch_gives_columns(planner, table):
    plans = planner.plan_all(table | {"max_energy": [np.nan, 1.0, np.nan]})
    frame = pd.DataFrame(plans.columns())
    assert list(frame.is_reached) == [True, False, True]
    assert list(frame.status) == [plan.status for plan in plans]
    assert list(frame.energy[1:]) == [plan.energy for plan in plans[1:]]
    assert frame.fault[1] == plans[1].fault


def test_an_empty_batch_has_empty_columns(planner, table):
    for problems in ([], pd.DataFrame(table)[:0]):
        assert pd.DataFrame(planner.plan_all(problems).columns()).empty


@pytest.mark.parametrize("kind", [orni.OspaPlanner, orni.ActionPlanner])
def test_a_coarse_planner_reaches_the_goal_with_refinement(kind, glide):
    assert kind(orni.Vehicle()).plan(glide).miss < 5
    assert kind(orni.Vehicle(), refine=True).plan(glide).is_reached


def test_the_proposer_can_be_left_out(plan, glide):
    searched = orni.HybridPlanner(orni.Vehicle(), proposer=False).plan(glide)
    assert (plan.route, searched.route, searched.is_reached) == ("network", "search", True)
    assert len(pd.DataFrame(searched.attempts)) > 0
