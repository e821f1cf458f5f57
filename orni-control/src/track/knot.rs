//! One stage of a track, with its feedback law.

use orni_math::{Vector, each};
use orni_optim::LqrLaw;

use crate::flyer::Flyer;
use crate::predictor::{Controls, FREQUENCY, Point, VALUES, range};
use crate::reference::{Leg, Stroke};

pub(super) const NO_LAW: LqrLaw<VALUES, 3> = LqrLaw { step: [0.0; 3], gain: [[0.0; VALUES]; 3] };
/// A stage keeps at least this share of its strokes, however far ahead the wing is.
const LEAST_SHARE: f64 = 0.2;

/// The start of a stage.
#[derive(Clone)]
pub(super) struct Knot<M: Flyer> {
    pub point: Point<M>,
    pub controls: Controls,
    pub planned: Controls,
    pub duration: f64,
    pub stroke: Stroke,
    /// The index of the waypoint ahead.
    pub waypoint: usize,
    pub law: LqrLaw<VALUES, 3>,
}

impl<M: Flyer> Knot<M> {
    pub fn new(Leg { point, controls, duration, stroke }: Leg<M>) -> Self {
        Self { point, controls, planned: controls, duration, stroke, waypoint: 0, law: NO_LAW }
    }

    /// The least and the greatest controls that the law may choose.
    pub fn range(&self, model: &M) -> [Controls; 2] {
        let [low, high] = range(model, self.controls);
        match self.stroke {
            Stroke::Hidden => [low, high],
            Stroke::First { fastest } => [low, high.with(FREQUENCY, high[FREQUENCY].min(fastest))],
            Stroke::Later | Stroke::Fixed => {
                [low, high].map(|end| end.with(FREQUENCY, self.controls[FREQUENCY]))
            }
        }
    }

    /// The controls for a flight at `point` that should be at `nominal`, with a `share` of the step.
    pub fn feedback(
        &self,
        model: &M,
        point: &Point<M>,
        nominal: &Point<M>,
        share: f64,
    ) -> Controls {
        let (point, nominal, [low, high]) = (point.values(), nominal.values(), self.range(model));
        let offset: [f64; VALUES] = each!(|i| point[i] - nominal[i]);
        each!(|i| {
            let gains = self.law.gain[i][..Point::<M>::LEN].iter().zip(offset);
            let change: f64 = if high[i] > low[i] { gains.map(|(k, x)| k * x).sum() } else { 0.0 };
            (self.controls[i] + share * self.law.step[i] + change).max(low[i]).min(high[i])
        })
    }

    /// What a flight from `point` holds when `chosen` is asked for, and for how long (s).
    ///
    /// A flap's stage ends at a fixed phase, whatever its frequency. So strokes stay whole, and the law
    /// only ever compares flights at the same phase.
    pub fn hold(&self, point: &Point<M>, chosen: Controls) -> (Controls, f64) {
        let frequency = match self.stroke {
            Stroke::Later => point.servos[FREQUENCY],
            _ => chosen[FREQUENCY],
        };
        if self.stroke == Stroke::Hidden || frequency == 0.0 {
            return (chosen, self.duration);
        }
        let (strokes, ahead) =
            (self.duration * self.controls[FREQUENCY], point.phase - self.point.phase);
        let left = (strokes - (ahead - libm::round(ahead))).max(LEAST_SHARE * strokes);
        (chosen.with(FREQUENCY, frequency), left / frequency)
    }
}
