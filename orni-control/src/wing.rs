//! The command in force, and when the wing may start or stop.

use orni_math::Vector;

use crate::command::{Command, Guidance};
use crate::flyer::Flyer;
use crate::predictor::{Controls, FREQUENCY, INSTANT, ROLL, TAIL, to_model};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wing {
    pub controls: Controls,
    /// See [`Command`].
    since: f64,
    pub until: f64,
    /// When it began to glide or to flap (s), or `None` before the first command.
    spell: Option<f64>,
}

impl Wing {
    pub fn new(controls: Controls) -> Self {
        Self { controls, since: 0.0, until: f64::NEG_INFINITY, spell: None }
    }

    /// Adds `jump` (s) to its times.
    pub fn shift(&mut self, jump: f64) {
        (self.since, self.spell) = (self.since + jump, self.spell.map(|time| time + jump));
    }

    /// How long after `time` it must go on gliding or flapping (s).
    pub fn wait<M: Flyer>(&self, model: &M, time: f64) -> f64 {
        let spell = self.spell.filter(|_| M::MODES > 1);
        spell.map_or(0.0, |began| (began + model.min_duration() - time).max(0.0))
    }

    /// As [`wait`](Self::wait), and then to the end of a stroke, where a plan can begin (s).
    pub fn wait_for_stroke<M: Flyer>(&self, model: &M, time: f64) -> f64 {
        let wait = self.wait(model, time);
        model.stroke_frequency(&to_model::<M>(self.controls)).map_or(wait, |frequency| {
            let strokes = libm::ceil(
                ((time + wait - self.since).max(model.min_duration()) - INSTANT) * frequency,
            );
            (self.since + strokes / frequency - time).max(0.0)
        })
    }

    /// Takes the `wanted` controls from `time` to `until` (s), as far as the wing may.
    pub fn set<M: Flyer>(&mut self, model: &M, time: f64, wanted: Controls, until: f64) {
        let [old, new] = [self.controls, wanted].map(to_model::<M>);
        let (switches, wait) = (model.mode(&old) != model.mode(&new), self.wait(model, time));
        if switches && wait > INSTANT {
            self.controls = wanted.with(FREQUENCY, self.controls[FREQUENCY]);
            self.until = until.min(time + wait);
            return;
        }
        if switches || self.spell.is_none() {
            (self.spell, self.since) = (Some(time), time);
        } else if wanted[FREQUENCY] != self.controls[FREQUENCY] {
            // A change in the middle of a stroke keeps the phase.
            let strokes = model.stroke_frequency(&old).unwrap_or(0.0) * (time - self.since);
            let phase = (strokes - libm::floor(strokes + INSTANT)).max(0.0);
            self.since = time - model.stroke_frequency(&new).map_or(0.0, |new| phase / new);
        }
        (self.controls, self.until) = (wanted, until);
    }

    pub fn command(&self, guidance: Guidance) -> Command {
        let Self { controls, since, until, .. } = *self;
        let (tail, frequency, roll) = (controls[TAIL], controls[FREQUENCY], controls[ROLL]);
        Command { tail, frequency, roll, since, until: until.max(since), guidance }
    }
}
