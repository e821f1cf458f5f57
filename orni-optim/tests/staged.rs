//! Staged SQP on a double integrator, whose least effort is known.

use orni_optim::{
    Dimensions, LinearStage, Policy, ROW, Row, SqpOptions, StagedProgram, StagedSqp, Stop,
};

const STAGES: usize = 20;
const STEP: f64 = 0.1;
/// The next position and speed, from the position, the speed and the push.
const DYNAMICS: [[f64; 3]; 2] = [[1.0, STEP, 0.5 * STEP * STEP], [0.0, 1.0, STEP]];

/// Moves by 1 from rest to rest, with pushes of at most `most`.
#[derive(Default)]
struct Slide {
    most: f64,
    nominal: [[f64; 3]; STAGES],
    trial: [[f64; 3]; STAGES],
    miss: [f64; 2],
}

fn row(values: [f64; 3]) -> Row {
    std::array::from_fn(|index| values.get(index).copied().unwrap_or(0.0))
}

impl Dimensions for Slide {
    const STATES: usize = 2;
    const CONTROLS: usize = 1;
}

impl StagedProgram for Slide {
    fn stages(&self) -> usize {
        STAGES
    }
    fn equalities(&self) -> usize {
        2
    }
    fn roll_out(&mut self, policy: Policy<'_>) -> bool {
        let [mut x, mut v] = [0.0; 2];
        for (stage, nominal) in self.nominal.iter().enumerate() {
            let step = policy(stage, &row([x - nominal[0], v - nominal[1], 0.0]))[0];
            let push = (nominal[2] + step).clamp(-self.most, self.most);
            self.trial[stage] = [x, v, push];
            [x, v] = DYNAMICS.map(|[a, b, c]| a * x + b * v + c * push);
        }
        self.miss = [x - 1.0, v];
        true
    }
    fn accept(&mut self) {
        self.nominal = self.trial;
    }
    fn cost(&self) -> f64 {
        self.trial.iter().map(|[.., push]| STEP * push * push).sum()
    }
    fn constraints(&self) -> &[f64] {
        &self.miss
    }
    fn linearise(
        &self,
        stage: usize,
        _: f64,
        linear: &mut LinearStage,
        show: &mut dyn FnMut(usize, Row),
    ) {
        let push = self.trial[stage][2];
        for (index, gradient) in DYNAMICS.map(row).into_iter().enumerate() {
            linear.dynamics[index] = gradient;
            if stage + 1 == STAGES {
                show(index, gradient);
            }
        }
        linear.gradient[2] = 2.0 * STEP * push;
        linear.metric = [0.0; ROW];
        linear.metric[2] = 1.0;
        linear.bounds[0] = [-self.most - push, self.most - push];
    }
    fn spend(&mut self, _: usize) -> bool {
        true
    }
}

fn solve(most: f64, cutoff: f64) -> (Slide, Stop) {
    let mut slide = Slide { most, ..Slide::default() };
    slide.roll_out(&|_, _| Default::default());
    let mut options = SqpOptions::default();
    (options.descents, options.cost_tolerance, options.cutoff) = (30, 1e-6, cutoff);
    let stop = StagedSqp::<Slide>::new(STAGES, 2).solve(&mut slide, options).stop;
    slide.roll_out(&|_, _| Default::default());
    (slide, stop)
}

#[test]
fn it_finds_the_least_effort() {
    let (slide, _) = solve(10.0, f64::INFINITY);
    let least = 12.0 / (STEP.powi(3) * (STAGES.pow(3) - STAGES) as f64);
    assert!(slide.miss.iter().all(|miss| miss.abs() < 0.01), "{:?}", slide.miss);
    assert!((slide.cost() / least - 1.0).abs() < 0.02, "{} against {least}", slide.cost());
}

#[test]
fn it_gives_up_only_on_a_cutoff_that_it_cannot_meet() {
    let (slide, stop) = solve(10.0, f64::INFINITY);
    assert_eq!(solve(10.0, 1.1 * slide.cost()).1, stop);
    // This one would go on pushing at its bounds until it stalled.
    assert_eq!(solve(0.5, 0.01 * slide.cost()).1, Stop::Dominated);
}

#[test]
fn it_says_when_the_bounds_leave_no_solution() {
    // A push of 1, reversed halfway, is the least that arrives.
    let (slide, stop) = solve(0.5, f64::INFINITY);
    assert!(matches!(stop, Stop::Infeasible | Stop::LineSearchFailed), "{stop:?}");
    assert!(slide.miss[0] < -0.1);
}
