//! From the solver's unknowns, which are all of order 1 and zero at the guess, to a vehicle.

use orni_dynamics::AveragedVehicle;

use crate::fleet::Flyer;
use crate::parameter::Parameter;

/// The unknowns after the parameters: how long horizontal and vertical gusts last.
const GUST_TIMES: usize = 2;
/// Those times (s) are e to this many times their unknowns, to span eddies and a steady wind.
const GUST_TIME_SCALE: f64 = 2.0;
/// A briefer gust (s) would fade within a few steps.
const MIN_GUST_TIME: f64 = 0.1;

#[derive(Clone)]
pub(crate) struct Unknowns {
    pub(crate) guess: AveragedVehicle,
    /// What the first unknowns stand for.
    pub(crate) parameters: Vec<Parameter>,
}

impl Unknowns {
    pub(crate) fn len(&self) -> usize {
        self.parameters.len() + GUST_TIMES
    }

    pub(crate) fn flyer(&self, x: &[f64]) -> Flyer {
        let mut vehicle = self.guess;
        for (parameter, &x) in self.parameters.iter().zip(x) {
            parameter.set(&mut vehicle, parameter.moved(&self.guess, x)[0]);
        }
        let time =
            |i: usize| MIN_GUST_TIME + (GUST_TIME_SCALE * x[self.parameters.len() + i]).exp();
        Flyer { vehicle, gust_times: [time(0), time(0), time(1)] }
    }
}
