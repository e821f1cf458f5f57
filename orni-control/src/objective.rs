//! What the feedback law minimises: a sum of squares, whose weights were chosen by simulation.

use orni_dynamics::{Conditions, Model, ModelExt};
use orni_math::{Vector, distance, each, length};
use orni_trajectory::constraints::{Margins, arrival, passage};
use orni_trajectory::{Goal, Waypoint};
use orni_world::{Contact, Site};

use crate::flyer::Flyer;
use crate::predictor::{Controls, FREQUENCY, INSTANT, Point, Predictor, range, to_model};
use crate::spread::roughness;

/// Three for each control, five limits, two solids, the energy, and three for a waypoint.
pub(crate) const RESIDUALS: usize = 20;
pub(crate) type Residuals = [f64; RESIDUALS];

/// The end of a flight is moved along its path by at most this, to its closest approach (s).
const MAX_SHIFT: f64 = 0.3;
/// A miss is measured in a share of the goal's tolerance, which is taken to be within these (m).
const UNITS_IN_TOLERANCE: f64 = 2.0;
const MISS_UNITS: [f64; 2] = [0.03, 0.2];
/// The unit of a miss of a point that the plan only passes through (m).
const PASSING_UNIT: f64 = 0.5;
/// Past this many units a miss counts linearly, so that a goal out of reach cannot outweigh the site.
const FAR_MISS: f64 = 5.0;
/// A waypoint counts as passed once it is behind, and this near to its edge (m).
const CAPTURE: f64 = 1.5;
/// The weight on passing a waypoint by its radius.
const WAYPOINT: f64 = 8.0;

// A control's weights are per √s, for half of its range.
/// For leaving the plan's control.
const FIDELITY: f64 = 1.2;
/// For going further from the middle than the free share, which keeps authority for gusts.
const RESERVE: f64 = 2.0;
const FREE_TRAVEL: f64 = 0.1;
/// A change is taken to be spread over at least this long (s).
const SHORTEST_HOLD: f64 = 0.02;

/// The margin from a limit in the usual gusts, and the weight on using it up (per √s).
const LIMIT_MARGIN: f64 = 0.9;
const LIMIT: f64 = 12.0;
/// The room beyond the clearance in the usual gusts (m), and the weights on using it up and on
/// going past it (1/m).
const ROOM: f64 = 0.5;
const CROWDING: f64 = 15.0;
const INTRUSION: f64 = 100.0;
/// The noise of a forecast of room (m).
const ROOM_NOISE: f64 = 0.02;

/// A weight, and margins of speed (m/s) and angle (rad) on arrival in the usual gusts, which are kept
/// firmly.
const NARROW_ARRIVAL: [f64; 3] = [14.0, 0.1, 0.03];
/// A gust from the side swings the nose at once, so a limit on heading needs this much more (rad).
const HEADING_SWING: f64 = 0.2;

/// The weights that depend on how much feedback can still do late in a flight.
struct Weights {
    /// For the rates of the tail, the frequency and the roll.
    chatter: Controls,
    /// The cost of a second at the plan's mean power.
    energy: f64,
    /// As [`NARROW_ARRIVAL`], for margins that are kept if that is cheap.
    wide_arrival: [f64; 3],
    /// They have faded to half at this time to go (s).
    fading: f64,
    /// The unit of a miss grows by this share for each second to go, in the usual gusts.
    patience: f64,
    /// The downdraught that forecasts allow for, as a share of the gusts. The second is for a flight
    /// that [`keeps_height`].
    sag: [f64; 2],
    /// A flight is crowded if it keeps less than this share of the room that it steers for: among
    /// obstacles, where some is often lost, and in the open.
    least_spare: [f64; 2],
}

/// For a model whose thrust can change at any moment.
const WITH_THROTTLE: Weights = Weights {
    chatter: [0.07, 0.04, 0.07],
    energy: 0.3,
    wide_arrival: [2.5, 0.15, 0.05],
    fading: 0.0,
    patience: 0.0,
    sag: [0.0; 2],
    least_spare: [0.3; 2],
};

/// For one that glides between spells of whole strokes. It can shed height late but not gain it, and
/// cannot trim its speed late, so it keeps some height in hand and aims slower.
const WITH_SPELLS: Weights = Weights {
    chatter: [0.025; 3],
    energy: 0.7,
    wide_arrival: [5.2, 0.75, 0.25],
    fading: 0.25,
    patience: 0.4,
    sag: [0.19, 0.4],
    least_spare: [0.3, 0.6],
};

/// Where a track ends.
#[derive(Clone)]
pub(crate) enum Aim<M: Flyer> {
    Goal,
    /// On a motion of the plan.
    Plan(M::Motion<f64>),
}

/// One stage's flight, and what it is held to.
pub(crate) struct Stage {
    pub duration: f64,
    /// The plan's controls.
    pub planned: Controls,
    /// The nearest solids along `chord`, which are taken to be flat for flights near it.
    pub contacts: [Option<Contact>; 2],
    pub chord: [[f64; 3]; 2],
    /// The room to steer for (m).
    pub spare: f64,
    pub waypoint: Option<Waypoint>,
}

pub(crate) struct Objective<'a, M: Flyer> {
    pub predictor: &'a Predictor<M>,
    pub goal: &'a Goal,
    pub waypoints: &'a [Waypoint],
    /// The plan's mean power (W).
    power: f64,
    /// The [`roughness`] of the expected disturbances, times the user's margin.
    caution: f64,
    /// The downdraught that the gusts are taken to settle on (m/s).
    sag: f64,
    /// How long the track has left (s).
    to_go: f64,
    /// The goal's own distance beyond the clearance (m).
    goal_room: f64,
}

impl<'a, M: Flyer> Objective<'a, M> {
    const WEIGHTS: Weights = if M::MODES > 1 { WITH_SPELLS } else { WITH_THROTTLE };

    pub fn new(
        predictor: &'a Predictor<M>,
        (goal, waypoints): (&'a Goal, &'a [Waypoint]),
        power: f64,
        margin: f64,
        to_go: f64,
    ) -> Self {
        let caution = margin * roughness(&predictor.expected).max(0.05);
        let nearest = predictor.site.nearest(goal.position(), 10.0, &mut ());
        let goal_room = nearest.map_or(f64::INFINITY, |contact| contact.room());
        let is_wary = keeps_height::<M>(&predictor.site, goal);
        let sag = Self::WEIGHTS.sag[usize::from(is_wary)] * margin * predictor.expected.gust;
        Self {
            predictor,
            goal,
            waypoints,
            power,
            caution,
            sag,
            to_go: to_go.max(INSTANT),
            goal_room,
        }
    }

    /// Whether `contact` leaves too little of the room that its `stage` steers for.
    pub fn is_crowded(&self, stage: &Stage, contact: &Contact) -> bool {
        let share = Self::WEIGHTS.least_spare[usize::from(!self.predictor.site.is_obstructed())];
        contact.room() < share * stage.spare - ROOM_NOISE
    }

    /// As [`Predictor::fly_in`], in the downdraught that is allowed for.
    pub fn fly(&self, from: &Point<M>, held: Controls, duration: f64, steps: usize) -> Point<M> {
        self.predictor.fly_in(from, held, duration, steps, self.sag)
    }

    /// The room to steer for at `position`. It fades towards a goal that has less (m).
    fn spare_room(&self, position: [f64; 3]) -> f64 {
        let near_goal = 0.5 * self.goal_room + 0.2 * distance(position, self.goal.position());
        (Margins::LANES.distance + ROOM * self.caution).min(near_goal)
    }

    /// What a flight along `chord` meets, when `next` is the index of the waypoint ahead.
    pub fn stage(
        &self,
        chord: [[f64; 3]; 2],
        duration: f64,
        planned: Controls,
        next: usize,
    ) -> Stage {
        let mut contacts: [Option<Contact>; 2] = [None; 2];
        let spare = self.spare_room(chord[1]);
        self.predictor.site.contacts([0.0; 3], chord, spare.max(0.0), &mut (), &mut |contact| {
            let is_nearer = |held: Option<Contact>| held.is_none_or(|h| contact.room() < h.room());
            if is_nearer(contacts[0]) {
                contacts = [Some(contact), contacts[0]];
            } else if is_nearer(contacts[1]) {
                contacts[1] = Some(contact);
            }
        });
        let waypoint = self.waypoints.get(next).copied().filter(|at| is_passed(at, chord));
        Stage { duration, planned, contacts, chord, spare, waypoint }
    }

    pub fn residuals(
        &self,
        stage: &Stage,
        from: &Point<M>,
        held: Controls,
        to: &Point<M>,
    ) -> Residuals {
        let (model, control) = (&self.predictor.model, to_model::<M>(held));
        let ([low, high], root) = (range(model, held), libm::sqrt(stage.duration));
        let mut residuals = [0.0; RESIDUALS];
        for i in (0..3).filter(|&i| high[i] > low[i]) {
            let per_half = 2.0 / (high[i] - low[i]);
            let from_middle = ((held[i] - low[i]) * per_half - 1.0).abs();
            // A spell's frequency is too dear to hold in the middle.
            let is_spell = M::MODES > 1 && i == FREQUENCY;
            let reserve = if is_spell { 0.0 } else { RESERVE * libm::sqrt(self.caution) };
            residuals[3 * i] = FIDELITY * root * (held[i] - stage.planned[i]) * per_half;
            residuals[3 * i + 1] = reserve * root * (from_middle - FREE_TRAVEL).max(0.0);
            residuals[3 * i + 2] = Self::WEIGHTS.chatter[i] * (held[i] - from.servos[i]) * per_half
                / root.max(libm::sqrt(SHORTEST_HOLD));
        }
        const { assert!(<M::Residuals<f64>>::LEN <= 5) };
        let spare = Margins::LANES.limit + LIMIT_MARGIN * self.caution;
        for (residual, past) in
            residuals[9..14].iter_mut().zip(model.residuals(&to.motion, &control).values())
        {
            *residual = LIMIT * root * (past + spare).max(0.0);
        }
        let chord = [from.position(), to.position()];
        for (residual, contact) in residuals[14..16].iter_mut().zip(stage.contacts) {
            let Some(contact @ Contact { normal, fraction, .. }) = contact else { continue };
            let moved = |end: usize| dot(normal, chord[end].plus(-1.0, stage.chord[end]));
            let room = contact.room() + (1.0 - fraction) * moved(0) + fraction * moved(1);
            let spare = stage.spare;
            *residual =
                CROWDING * (spare - room).max(0.0) + INTRUSION * (spare.min(0.0) - room).max(0.0);
        }
        if let Some(waypoint) = stage.waypoint {
            let along = chord[1].plus(-1.0, chord[0]);
            let offset = chord[0].plus(-1.0, waypoint.position());
            let across = offset.plus(-dot(offset, along) / dot(along, along).max(1e-12), along);
            residuals[17..]
                .copy_from_slice(&across.map(|miss| WAYPOINT * miss / waypoint.tolerance));
        }
        let energy = model.energy(&from.motion, &to.motion, &control, stage.duration);
        residuals[16] = libm::sqrt(Self::WEIGHTS.energy * energy.max(0.0) / self.power);
        residuals
    }

    /// The motion near `end` that is nearest to the aim, how much later that is (s), and its offset.
    pub fn approach(&self, aim: &Aim<M>, end: &Point<M>) -> (M::Motion<f64>, f64, [f64; 3]) {
        let target = match aim {
            Aim::Goal => self.goal.position(),
            Aim::Plan(motion) => M::position(motion),
        };
        let (control, velocity) = (to_model::<M>(end.servos), self.predictor.velocity(end));
        let rates =
            self.predictor.model.rates(&end.motion, &control, &Conditions::still(end.phase));
        let ahead = dot(target.plus(-1.0, end.position()), velocity);
        let shift = (ahead / dot(velocity, velocity).max(0.1)).clamp(-MAX_SHIFT, MAX_SHIFT);
        let motion = end.motion.plus(shift, M::moved_to(&rates, velocity));
        // A slow arrival curves sharply. Along its tangent, a flight that ends early or late would
        // seem to pass higher than it can, and the law would never settle.
        let turn = self.predictor.velocity(&Point { motion, ..*end }).plus(-1.0, velocity);
        let place = M::position(&motion).plus(0.5 * shift, turn);
        (M::moved_to(&motion, place), shift, place.plus(-1.0, target))
    }

    /// The worst residual of the goal's speed, pitch and heading, for a flight that ends in `end`.
    pub fn arrival_excess(&self, end: &Point<M>) -> f64 {
        let (motion, wind) = (self.approach(&Aim::Goal, end).0, self.predictor.wind(end.gust));
        let residuals = arrival(&self.predictor.model, self.goal, &motion, wind, &Margins::NONE);
        residuals.into_iter().fold(f64::NEG_INFINITY, f64::max)
    }

    pub fn final_residuals(&self, aim: &Aim<M>, end: &Point<M>) -> Residuals {
        let (model, (motion, _, offset)) = (&self.predictor.model, self.approach(aim, end));
        let mut residuals = [0.0; RESIDUALS];
        let unit = match aim {
            Aim::Goal => {
                let Weights { wide_arrival: [weight, speed, angle], fading, patience, .. } =
                    Self::WEIGHTS;
                let left = self.to_go / (self.to_go + fading);
                let swing = self.goal.heading.map_or(0.0, |_| HEADING_SWING);
                let wide = [weight, left * speed, left * angle + swing];
                for (tier, [weight, speed, angle]) in
                    residuals[3..].chunks_mut(6).zip([wide, NARROW_ARRIVAL])
                {
                    let mut margins = Margins::LANES;
                    margins.speed += speed * libm::sqrt(self.caution);
                    margins.angle += angle * libm::sqrt(self.caution);
                    let (wind, margins) =
                        (self.predictor.wind(end.gust), margins.fitted_to(self.goal));
                    let excess = arrival(model, self.goal, &motion, wind, &margins);
                    tier.copy_from_slice(&excess.map(|past| weight * past.max(0.0)));
                }
                self.goal.tolerance.clamp(MISS_UNITS[0], MISS_UNITS[1]) / UNITS_IN_TOLERANCE
                    * (1.0 + patience * self.caution * self.to_go)
            }
            Aim::Plan(target) => {
                let scale = model.scale(target);
                for i in M::AXES..Point::<M>::MOTION - M::LAGS {
                    residuals[3 + i] = (motion.at(i) - target.at(i)) / scale.at(i);
                }
                PASSING_UNIT
            }
        };
        let far = length(offset) / (unit * FAR_MISS);
        let weight = 1.0 / (unit * libm::sqrt(libm::sqrt(1.0 + far * far)));
        let miss: [f64; 3] = each!(|i| weight * offset[i]);
        residuals[..3].copy_from_slice(&miss);
        residuals
    }
}

/// Whether a flight to `goal` should keep height in hand. A vehicle that flaps in spells cannot climb as
/// fast as a long downdraught sinks, so over bare ground only height saves it. A slow arrival needs that
/// height for its last dip.
pub fn keeps_height<M: Model>(site: &Site, goal: &Goal) -> bool {
    M::MODES > 1 && site.is_bare_ground() && goal.max_speed.is_none()
}

/// Whether a flight along `chord` leaves `waypoint` behind.
pub(crate) fn is_passed(waypoint: &Waypoint, chord: [[f64; 3]; 2]) -> bool {
    let (outside, share) = passage(waypoint, chord, 0.0, 0.0);
    share < 1.0 && outside < CAPTURE && chord[0] != chord[1]
}

pub(crate) fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
