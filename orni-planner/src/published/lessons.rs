//! Random problems, solved by the optimiser and written as sequences to learn.

use orni_dynamics::{FlightModel, Maneuver, State};
use orni_nn::{Activation, Layer, Runner};
use orni_trajectory::{Budget, Effort, Goal, Meter, Problem, Refinement, Shaping, Shooting, Task};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::coding::{DISTANCES, FLAP, FREQUENCY, Juncture, OUTPUTS, SPEEDS};
use super::proposal::propose;
use super::scales::{Context, Scales};
use super::seeds::{Seed, could_glide, sketch_length};
use crate::attempts::SKETCH_LENGTH;
use crate::proposer::{self, Curriculum, Lesson, Output, Teaching};

const EFFORT: Effort =
    Effort { descents: 50, shaping: Shaping { evenness: 0.1, reserve: 0.0 }, ..Effort::THOROUGH };
/// A solution may break its constraints by this much (m).
const SOLVED: f64 = 0.06;
/// A solution from a sketch replaces the network's own only if it is this much cheaper, so that
/// similar problems keep similar solutions.
const WORTH_SWITCHING: f64 = 0.997;

impl Teaching for FlightModel {
    const CURRICULUM: Curriculum = Curriculum {
        // 10,000 parameters, which leave a microcontroller with 128 KB of RAM room to plan.
        layers: &[
            Layer::dense(32, Activation::Tanh),
            Layer::lstm(32),
            Layer::dense(32, Activation::Tanh),
            Layer::dense(OUTPUTS, Activation::Linear),
        ],
        outputs: &[Output::Tail, Output::Share, Output::Share, Output::Free],
        problems: 40_000,
        epochs: 120,
    };

    fn teacher(&self) -> proposer::Teacher<'_> {
        let scales = Scales::new(self);
        let scaling = scales.scaling(self);
        Box::new(move |pupil, random| {
            let problem = draw(self, &scales, random);
            let shooting = Shooting::new(&scaling, Task::new(self, &problem)).averaging();
            let (refinement, meter) =
                (Refinement::new(SKETCH_LENGTH), Meter::new(Budget::default()));
            Teacher { pupil, refinement, meter }.lessons(Context::new(&scales, shooting), random)
        })
    }
}

struct Teacher<'a> {
    pupil: Option<&'a mut Runner>,
    refinement: Refinement<FlightModel>,
    meter: Meter<'static>,
}

impl Teacher<'_> {
    /// The problem's best plan, and perhaps the best way on from a mistake of the pupil's.
    fn lessons(&mut self, context: Context<'_>, random: &mut ChaCha8Rng) -> Vec<Lesson> {
        let glide = could_glide(&context).then(|| self.solve(&context, false, random)).flatten();
        let Some(plan) = glide.or_else(|| self.solve(&context, true, random)) else {
            return Vec::new();
        };
        let recovery = self.recover(&context, &plan, random);
        [Some((plan, 0)), recovery]
            .into_iter()
            .flatten()
            .filter_map(|(plan, first)| self.write(&context, &plan, first))
            .collect()
    }

    /// The cheapest solution from the pupil's proposal and from sketches.
    fn solve(
        &mut self,
        context: &Context<'_>,
        flap: bool,
        random: &mut ChaCha8Rng,
    ) -> Option<Vec<Maneuver>> {
        let glides = [(0.5, true), (0.15, false), (0.85, true)]
            .map(|(tail, flare)| Seed::Glides { tail, flare });
        let sketches = if flap { &[Seed::LateFlap][..] } else { &glides[..] };
        let (mut best, mut least) = (None, f64::INFINITY);
        let mut plan = Vec::new();
        if let Some(pupil) = &mut self.pupil {
            propose(pupil, context, flap, &mut self.refinement, &mut self.meter, &mut plan);
            if let Some(energy) = self.optimise(context, &mut plan) {
                (best, least) = (Some(plan.clone()), energy);
            }
        }
        for (index, sketch) in sketches.iter().enumerate() {
            if best.is_some() && (index > 0 || random.random_bool(if flap { 0.4 } else { 0.75 })) {
                break;
            }
            sketch.sketch(context, &mut plan);
            if let Some(energy) =
                self.optimise(context, &mut plan).filter(|e| *e < WORTH_SWITCHING * least)
            {
                (best, least) = (Some(plan.clone()), energy);
            }
        }
        best.filter(|plan| plan.len() == sketch_length(context))
    }

    /// The energy of `plan` once optimised, if it then solves the problem.
    fn optimise(&mut self, context: &Context<'_>, plan: &mut [Maneuver]) -> Option<f64> {
        let violation =
            self.refinement.solve(&context.shooting, plan, EFFORT, &mut self.meter).violation;
        (violation <= SOLVED)
            .then(|| plan.iter().map(|&m| context.task.model.vehicle().energy(m)).sum())
    }

    /// The pupil's own first maneuvers, then the best from where they lead, and where that begins.
    /// Without these it would never see the states that its errors take it to.
    fn recover(
        &mut self,
        context: &Context<'_>,
        best: &[Maneuver],
        random: &mut ChaCha8Rng,
    ) -> Option<(Vec<Maneuver>, usize)> {
        let (mut plan, flap) = (Vec::new(), best.iter().any(|maneuver| maneuver.is_flapping()));
        propose(
            self.pupil.as_mut()?,
            context,
            flap,
            &mut self.refinement,
            &mut self.meter,
            &mut plan,
        );
        if plan.len() != best.len() || plan.len() < 6 {
            return None;
        }
        let first = random.random_range(1..plan.len() - 3);
        let mut rest = context.shooting;
        for &maneuver in &plan[..first] {
            rest.task.start = context.shooting.fly(rest.task.start, maneuver, &mut self.meter)?;
        }
        self.optimise(&Context::new(context.scales, rest), &mut plan[first..])
            .map(|_| (plan, first))
    }

    /// Only the maneuvers from `first` on are to be learned.
    fn write(&mut self, context: &Context<'_>, plan: &[Maneuver], first: usize) -> Option<Lesson> {
        let flaps = |from: usize| plan[from..].iter().any(|maneuver| maneuver.is_flapping());
        let mut at = Juncture { motion: context.task.start, left: plan.len(), flap_ahead: false };
        let mut answer = [[0.0; OUTPUTS]; 2];
        (answer[0][FLAP], answer[1][FLAP]) = (u8::from(flaps(0)).into(), 1.0);
        let mut lesson = Lesson::default();
        lesson.push(&at.inputs(context, true), &answer[0], &answer[1]);
        for (index, &maneuver) in plan.iter().enumerate() {
            (at.left, at.flap_ahead) = (plan.len() - index, flaps(index));
            let mut weights = [1.0, 0.0, 0.0, 1.0];
            weights[FLAP] = if at.flap_ahead { 0.3 } else { 0.0 };
            weights[FREQUENCY] = if maneuver.is_flapping() { 1.0 } else { 0.0 };
            let weights = if index < first { [0.0; OUTPUTS] } else { weights };
            lesson.push(&at.inputs(context, false), &at.targets(context, maneuver), &weights);
            at.motion = context.shooting.fly(at.motion, maneuver, &mut self.meter)?;
        }
        Some(lesson)
    }
}

/// A start anywhere in the vehicle's envelope, and a goal from a steep dive to a gentle climb away.
fn draw(model: &FlightModel, scales: &Scales, random: &mut ChaCha8Rng) -> Problem {
    let mut between = |low: f64, high: f64| random.random_range(low..high);
    let (kind, range, steepness) = (between(0.0, 1.0), between(0.0, 1.0), between(0.0, 1.0));
    let tilt = between(-0.55, 0.55) * model.vehicle().limits.max_pitch;
    let (speed, pitch, attack, pitch_rate) = if kind < 0.3 {
        // Launched level.
        (between(0.5, 1.5), 0.1 * tilt, between(-0.02, 0.04), 0.0)
    } else if kind < 0.55 {
        // Tossed slowly, with the nose anywhere.
        (between(SPEEDS[0], 0.9), tilt, tilt + between(-0.1, 0.1), between(-0.1, 0.1))
    } else {
        // In flight.
        (between(0.3, SPEEDS[1]), tilt, between(-0.08, 0.25), between(-0.7, 0.7))
    };
    let (u, w) = (speed * scales.speed * attack.cos(), speed * scales.speed * attack.sin());
    let start = State { u, w, pitch, pitch_rate: pitch_rate / scales.time, ..State::default() };

    // Long flights cost more to solve and differ less from one another.
    let [near, far] = if range < 0.9 { [DISTANCES[0], 24.0] } else { [24.0, DISTANCES[1]] };
    let ahead = scales.length() * (near + (far - near) * between(0.0, 1.0).powf(1.3));
    let flattest = 0.8 * scales.speed_height(speed * scales.speed) - scales.sink * ahead;
    let above = if steepness < if range < 0.9 { 0.1 } else { 0.45 } {
        flattest + ahead * 0.22 * between(0.0, 1.0).powf(1.5)
    } else {
        // Plans change fastest near the flattest glide.
        let drop = between(0.0, 1.0);
        flattest - ahead * (0.45 * drop + 0.5 * drop.powi(5)).min(1.0)
    };
    Problem::new(start, Goal::at(ahead, above))
}
