import numpy as np
import pandas as pd
import pytest
from flight_logs import TRUTH

import orni

COMMANDS = ["tail_command", "frequency_command", "roll_command", "power"]


def test_a_fit_finds_the_true_vehicle(fit):
    assert fit.vehicle.flapping.thrust == pytest.approx(TRUTH.flapping.thrust, rel=0.05)
    assert fit.held_out.median_gap < fit.held_out.guess_median_gap
    estimates = pd.DataFrame(fit.estimates).set_index("parameter")
    assert estimates.value["flapping.thrust"] == fit.vehicle.flapping.thrust


def test_a_frame_may_have_units_and_a_quaternion():
    turn = {"qw": np.cos(0.25), "qx": 0, "qy": 0, "qz": np.sin(0.25)}
    log = orni.Log({"Time (ms)": [0, 10, 20], "x_mm": [0, np.nan, 100], "y": 0, "z": 1} | turn)
    poses = pd.DataFrame(log.poses())
    np.testing.assert_allclose(poses[["time", "x", "heading"]], [[0, 0, 0.5], [0.02, 0.1, 0.5]])


def test_commands_may_have_a_table_of_their_own(logs):
    whole, split = orni.Log(logs[0]), orni.Log(logs[0].drop(columns=COMMANDS), logs[0][["time", *COMMANDS]])
    np.testing.assert_equal(split.channels(), whole.channels())
    assert list(split.channels()) == COMMANDS


def test_a_mapping_serves_frames_and_files(logs, tmp_path):
    mapping, frame = tmp_path / "lab.toml", logs[0].rename(columns={"tail_command": "servo"})
    mapping.write_text('[channels]\ntail_command = { from = "servo", scale = 2 }\n')
    frame.to_csv(tmp_path / "log.csv", index=False)
    for log in (orni.Log(frame, mapping=mapping), orni.Log.read(tmp_path / "log.csv", mapping=mapping)):
        np.testing.assert_equal(log.channels()["tail_command"]["tail_command"], 2 * frame.servo.to_numpy())
