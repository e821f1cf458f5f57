//! Sixteen vehicles that fly the same step side by side, each in its own gusts and ripple.

use std::array::from_fn;
use std::f64::consts::TAU;

use orni_dynamics::averaged::{Commands, Equations, Motion};
use orni_dynamics::{AveragedModel, AveragedVehicle, Conditions, Model, runge_kutta};
use orni_math::{Isa, Kernel, LANES, Real, Vector, decay, dispatch, each, sin_cos};

use crate::flights::Step;
use crate::state::*;

/// A vehicle, and the air that it flies in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flyer {
    pub(crate) vehicle: AveragedVehicle,
    /// The time constants (s) with which the wind along x, y and z fades.
    pub(crate) gust_times: [f64; 3],
}

type Lanes = [f32; LANES];

pub(crate) struct Fleet {
    equations: Equations<Lanes>,
    gust_times: [Lanes; 3],
    /// One over the full frequency (s), at which the ripple's states are given.
    period: f64,
}

impl Fleet {
    pub(crate) fn new(flyers: [Flyer; LANES]) -> Self {
        let equations = flyers.map(|flyer| Equations::new(&flyer.vehicle));
        Self {
            equations: each!(|i| equations.map(|equations| equations.at(i) as f32)),
            gust_times: from_fn(|i| flyers.map(|flyer| flyer.gust_times[i] as f32)),
            period: flyers[0].vehicle.limits.max_frequency.max(1.0).recip(),
        }
    }

    /// Moves every lane's state to the end of `step`, and returns the power drawn there (W).
    #[inline(never)]
    pub(crate) fn advance(&self, states: &mut States, step: &Step) -> Lanes {
        dispatch(Advance { fleet: self, states, step })
    }
}

struct Advance<'a> {
    fleet: &'a Fleet,
    states: &'a mut States,
    step: &'a Step,
}

impl Kernel for Advance<'_> {
    type Output = Lanes;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> Lanes {
        let (zero, fleet) = (isa.f32x16(), self.fleet);
        let equations: Equations<_> = each!(|i| zero.load(&fleet.equations.at(i)));
        let mut state: [_; STATES] = each!(|i| zero.load(&self.states[i]));
        let duration = zero.constant(self.step.duration);
        let commands = each!(|i| zero.constant(self.step.command[i]));
        fly(&mut state, &equations, &commands, duration, zero.constant(fleet.period));

        let faded: [_; 3] = each!(|i| state[WIND + i]
            * (decay(duration / zero.load(&fleet.gust_times[i])) - zero.constant(1.0)));
        let change = Airflow::of(&state).gust(faded);
        for (i, lanes) in self.states.iter_mut().enumerate() {
            (state[i] + change[i]).store(lanes);
        }
        let mut power = [0.0; LANES];
        equations.power(state[FREQUENCY]).store(&mut power);
        power
    }
}

/// One step in a steady wind.
#[inline(always)]
fn fly<R: Real>(
    state: &mut [R; STATES],
    equations: &Equations<R>,
    commands: &Commands<R>,
    duration: R,
    period: R,
) {
    let (before, start): (_, Motion<R>) = (*state, each!(|i| state[MOTION[i]]));
    let halfway = equations.lagged(&start, commands, duration * duration.constant(0.5));
    let stroke_rate = halfway.frequency * duration.constant(TAU);
    let still = Conditions::still(duration.constant(0.0));
    let (end, _) = runge_kutta(
        start,
        None,
        duration,
        AveragedModel::LAGS,
        #[inline(always)]
        |elapsed| equations.lagged(&start, commands, elapsed),
        #[inline(always)]
        |motion, elapsed| {
            // Like the mean forces of flapping, their swing grows with the frequency squared.
            let (share, turn) = (motion.frequency * period, sin_cos(stroke_rate * elapsed));
            let lift = share * share * turned(&before, LIFT_RIPPLE, turn)[0];
            let moment = share * share * turned(&before, MOMENT_RIPPLE, turn)[0];
            let rates = equations.rates(motion, commands, &still, Some(lift));
            Motion { pitch_rate: rates.pitch_rate + moment, ..rates }
        },
    );
    for (i, place) in MOTION.into_iter().enumerate() {
        state[place] = end.at(i);
    }
    for i in 0..3 {
        state[POSITION + i] = before[WIND + i].mul_add(duration, state[POSITION + i]);
    }
    let turn = sin_cos(stroke_rate * duration);
    for pair in [LIFT_RIPPLE, MOMENT_RIPPLE] {
        [state[pair], state[pair + 1]] = turned(&before, pair, turn);
    }
}

/// The ripple's `pair` of states, turned through the angle of this sine and cosine.
#[inline(always)]
fn turned<R: Real>(state: &[R; STATES], pair: usize, (sin, cos): (R, R)) -> [R; 2] {
    let (now, next) = (state[pair], state[pair + 1]);
    [now.mul_add(cos, next * sin), next.mul_add(cos, -now * sin)]
}
