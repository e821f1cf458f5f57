import numpy as np
import pandas as pd
import pytest

import orni


@pytest.mark.parametrize("architecture", ["action", "seq2seq", "decoder", "integrator"])
def test_each_architecture_trains_and_runs(architecture, flights, glide, tmp_path):
    model = orni.train(architecture, flights, epochs=8, units=8)
    losses = model.history.epochs["training_loss"]
    assert losses[-1] < losses[0]
    model.save(tmp_path / "model.orni")
    loaded = orni.load_model(tmp_path / "model.orni")
    assert loaded == model and loaded.architecture == architecture
    assert orni.evaluate(loaded, flights[:4]).precision.count == 4
    if architecture == "action":
        assert orni.ActionPlanner(orni.Vehicle(), loaded).plan(glide).end.x > 0
    else:
        np.testing.assert_equal(orni.Predictor(loaded).predict(glide).states[0], np.asarray(glide.start)[:6])


@pytest.mark.parametrize("architecture", ["decoder", "integrator"])
def test_a_built_in_prediction_refines_into_a_plan(architecture, glide):
    predictor = orni.Predictor(architecture)
    assert pd.DataFrame(predictor.predict(glide).columns()).x.iloc[-1] == pytest.approx(60)
    assert predictor.plan(glide).is_reached


def test_measured_states_steer_a_prediction(glide):
    predictor = orni.Predictor("seq2seq")
    free = predictor.predict(glide).states
    lower = predictor.predict(glide, free[1:3] - [0, 1, 0, 0, 0, 0]).states
    assert lower[2, 1] < free[2, 1] - 0.5


def test_a_proposer_serves_only_its_own_vehicle(glide):
    vehicle = orni.Vehicle(mass=0.45)
    proposer = orni.train_proposer(vehicle, problems=100, epochs=2)
    planner = orni.HybridPlanner(vehicle, proposer=proposer)
    assert planner.has_proposer and planner.plan(glide).is_reached
    for other in (orni.Vehicle(), orni.AveragedVehicle.bird()):
        with pytest.raises(ValueError, match="another"):
            orni.HybridPlanner(other, proposer=proposer)


def test_a_data_set_is_selected_from_and_stored(flights, tmp_path):
    flights[np.arange(len(flights)) % 10 == 3].save(tmp_path / "some.orni")
    some, whole = (pd.DataFrame(it.columns()) for it in (orni.Dataset.load(tmp_path / "some.orni"), flights))
    assert list(some.x) == list(whole[whole.flight % 10 == 3].x)
