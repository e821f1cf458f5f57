"""Pickling, reprs, drawings and docstrings."""

import inspect
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest

import orni


def copied(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("name", ["bird", "glide", "hall", "plan", "reviewed", "decoder"])
def test_a_pickled_value_is_equal(name, request):
    value = request.getfixturevalue(name)
    assert copied(value) == value and hash(copied(value)) == hash(value)


@pytest.mark.parametrize("name", ["bird", "plan", "reviewed", "simulation", "fit"])
def test_a_result_draws_itself_and_so_does_its_pickle(name, request):
    value = request.getfixturevalue(name)
    assert ElementTree.fromstring(value._repr_svg_()).tag.endswith("svg")
    assert (copied(value).svg(), repr(copied(value))) == (value.svg(), repr(value))


def test_predictions_and_histories_draw_themselves(decoder, glide):
    for value in (decoder.history, orni.Predictor("decoder").predict(glide)):
        assert ElementTree.fromstring(copied(value)._repr_svg_()).tag.endswith("svg")


def test_a_pickled_planner_keeps_its_settings(glide):
    vehicle = orni.Vehicle(mass=0.38)
    for planner in (
        orni.HybridPlanner(vehicle, proposer=False, bands=12),
        orni.OspaPlanner(vehicle, bands=8),
        orni.ActionPlanner(vehicle, refine=True),
        orni.Predictor("decoder"),
    ):
        assert copied(planner).plan(glide) == planner.plan(glide)


def test_collections_are_pickled(planner, table, flights, logs):
    plans, log = planner.plan_all(table), orni.Log(logs[0])
    np.testing.assert_equal(copied(plans).columns(), plans.columns())
    np.testing.assert_equal(copied(flights).columns(), flights.columns())
    np.testing.assert_equal((copied(log).poses(), copied(log).channels()), (log.poses(), log.channels()))


def test_the_repr_of_an_input_makes_it_again(bird, glide):
    for value in (bird, orni.Vehicle(), glide):
        assert eval(repr(value), vars(orni)) == value


def test_all_that_is_public_has_a_docstring():
    for name in set(orni.__all__) - {"Columns"}:
        item = getattr(orni, name)
        members = inspect.getmembers(item, lambda it: inspect.isfunction(it) or isinstance(it, property))
        assert item.__doc__, name
        assert [key for key, member in members if not key.startswith("_") and not member.__doc__] == [], name
