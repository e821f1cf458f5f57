//! New plans for a pilot: when to make one, and whether to fly it.

use orni_control::{Flyer, Handover, Pilot, roughness};
use orni_dynamics::{ModelExt, Segment};
use orni_math::{Vector, distance};
use orni_trajectory::Meter;

use super::ReplanSettings;
use crate::hybrid::{Progress, Revision};
use crate::{Budget, Fault, HybridPlanner, Plan, Planner, Problem, ProblemError};

/// Another plan will not help sooner than this (s), or than this share of the last one's length.
const PAUSE: f64 = 0.5;
const PAUSE_SHARE: f64 = 0.02;
/// The share of that pause that is kept when the flight leads into the site.
const URGENCY: f64 = 0.6;
/// New plans for a [long shot](Handover::is_long_shot) may multiply the energy of a safe one by this.
const LONG_SHOT_ENERGY: f64 = 4.0;
/// The share of the margin that is tried before none at all.
const SKIMPED: f64 = 0.5;
/// The most times that the budget is doubled.
const MAX_DOUBLINGS: u32 = 5;

#[derive(Debug)]
pub(super) struct Reviser<M: Flyer> {
    pub planner: HybridPlanner<M>,
    pub draft: Plan<M>,
    pub fault: Option<Fault>,
    /// The [margin](Revision::margin) that the draft was made with.
    pub margin: f64,
    /// The rest of the flight.
    problem: Problem<M::State>,
    settings: ReplanSettings,
    /// When the last plan was made or begun, and how long to leave it (s).
    planned: f64,
    pause: f64,
    doublings: u32,
    progress: Progress,
    /// The most that the whole flight may use on a long shot (J).
    allowance: Option<f64>,
    /// Whether the pilot was given the last draft.
    is_adopted: bool,
}

impl<M: Flyer> Reviser<M> {
    pub fn new(
        planner: HybridPlanner<M>,
        problem: Problem<M::State>,
        settings: ReplanSettings,
    ) -> Self {
        let draft = Plan::with_capacity(planner.settings().max_maneuvers);
        Self {
            planner,
            draft,
            fault: None,
            margin: 0.0,
            problem,
            settings,
            planned: 0.0,
            pause: 0.0,
            doublings: 0,
            progress: Progress::default(),
            allowance: None,
            is_adopted: false,
        }
    }

    /// Lets the next plan be made at once, and afresh.
    pub fn hurry(&mut self) {
        (self.pause, self.progress) = (0.0, Progress::default());
    }

    pub fn budget(&self, pilot: &Pilot<M>) -> Budget<'static> {
        let goal = pilot.problem().goal.position();
        let way = pilot.estimate().map_or(0.0, |at| distance(M::position(&at.state.into()), goal));
        let work = self.settings.work as f64 * (way / 100.0).max(1.0);
        Budget::work((work * f64::from(1 << self.doublings)) as u64)
    }

    /// Makes the first draft, with no plan to start from.
    pub fn prepare(
        &mut self,
        pilot: &Pilot<M>,
        start: M::State,
        budget: Budget<'_>,
    ) -> Result<(), ProblemError> {
        self.pose(pilot, start, 0);
        self.draft.maneuvers.clear();
        self.hurry();
        let meter = &mut Meter::new(budget);
        self.plan(true, meter)?;
        self.planner.fall_back(&self.problem, meter, &mut self.draft);
        self.fault = self.draft.fault;
        Ok(())
    }

    /// Gives the pilot a new plan if it wants one, and if a better one is found.
    pub fn revise(
        &mut self,
        pilot: &mut Pilot<M>,
        now: f64,
        meter: &mut Meter<'_>,
    ) -> Result<(), ProblemError> {
        if pilot.plan().is_none() && core::mem::take(&mut self.is_adopted) {
            self.hurry();
        }
        let wanted = pilot.handover().filter(|handover| {
            let pause = self.pause * if handover.is_urgent { URGENCY } else { 1.0 };
            !(self.planned..self.planned + pause).contains(&now)
        });
        let Some(handover) = wanted else { return Ok(()) };
        let Handover {
            time, state, wind, waypoints_passed, energy, is_urgent, is_long_shot, ..
        } = handover;
        self.pose(pilot, state, waypoints_passed);
        let battery = &mut self.problem.goal.max_energy;
        *battery = battery.map(|most| (most - energy).max(0.0));
        let site = &mut self.problem.site;
        if site.wind_by_height().is_empty() {
            *site = site.clone().with_wind_vector(site.wind_vector().plus(1.0, wind));
        }
        self.draft_the_rest(pilot, time);
        // A plan that is under way is not given up for one with no room to correct.
        let is_flying = !is_urgent && pilot.plan().is_some_and(|(plan, _)| plan.arrives());
        self.allowance = match pilot.plan() {
            Some((plan, _)) if is_flying => self.allowance.or(Some(LONG_SHOT_ENERGY * plan.energy)),
            _ => None,
        };
        // The plan is for the airframe as it has been found to be.
        let [mass, drag] = pilot.estimate().map_or([1.0; 2], |found| [found.mass, found.drag]);
        let mut model = self.planner.model().with_errors(mass, drag);
        self.planner.swap_model(&mut model);
        let before = self.progress;
        let planned = self.plan(!is_flying, meter);
        self.planner.swap_model(&mut model);
        planned?;

        let draft = &self.draft;
        let is_cut_short = !draft.arrives() && meter.is_exhausted();
        self.doublings = if is_cut_short { (self.doublings + 1).min(MAX_DOUBLINGS) } else { 0 };
        let may_gain = self.doublings < MAX_DOUBLINGS || self.progress != before;
        (self.pause, self.progress) = if is_cut_short && !is_flying && may_gain {
            (0.0, self.progress)
        } else {
            (PAUSE.max(PAUSE_SHARE * draft.duration()), Progress::default())
        };
        (self.planned, self.fault) =
            (now, if is_cut_short { Some(Fault::Unverified) } else { draft.fault });
        let is_better = draft.arrives()
            || (!is_flying && !is_urgent && draft.is_clear() && pilot.has_way_out(draft.end));
        let is_too_dear = is_urgent && pilot.plan().is_none() && self.fault == Some(Fault::Energy);
        let is_wasteful =
            is_long_shot && self.allowance.is_some_and(|most| energy + draft.energy > most);
        self.is_adopted = is_better && !is_too_dear && !is_wasteful && draft.duration() > 0.0;
        if self.is_adopted {
            pilot.follow(draft, &model, time);
            pilot.improve(meter);
            self.is_adopted = pilot.plan().is_some();
        } else if is_too_dear {
            pilot.give_up();
        }
        Ok(())
    }

    fn pose(&mut self, pilot: &Pilot<M>, start: M::State, waypoints_passed: usize) {
        let (whole, rest) = (pilot.problem(), &mut self.problem);
        (rest.start, rest.goal, rest.site) = (start, whole.goal, whole.site.clone());
        rest.waypoints.clear();
        rest.waypoints.extend_from_slice(&whole.waypoints[waypoints_passed..]);
    }

    /// Makes what the pilot's plan has left at `time` (s) the draft.
    fn draft_the_rest(&mut self, pilot: &Pilot<M>, time: f64) {
        self.draft.maneuvers.clear();
        let Some((plan, mut end)) = pilot.plan() else { return };
        let model = self.planner.model();
        self.draft.route = plan.route;
        for maneuver in &plan.maneuvers {
            end += maneuver.duration();
            if end - time > 0.5 * model.min_duration() {
                let rest = maneuver.with_duration(maneuver.duration().min(end - time));
                self.draft.maneuvers.push(model.clamp_maneuver(rest, false));
            }
        }
    }

    /// Turns the draft into a verified plan with room for the gusts, or, if there is none and it
    /// `may_skimp`, with less. From inside the clearance, the plan need only touch nothing.
    fn plan(&mut self, may_skimp: bool, meter: &mut Meter<'_>) -> Result<(), ProblemError> {
        let Self { planner, problem, draft, progress, .. } = self;
        let site = problem.site.clone();
        if let Err(ProblemError::TooClose { point: "start", .. }) =
            problem.validate_for(planner.model())
        {
            problem.site = site.clone().with_clearance_scale(0.0);
        }
        let full = self.settings.margin * roughness(&problem.disturbances.unwrap_or_default());
        if *progress == Progress::default() {
            self.margin = full;
        }
        loop {
            let revision = Revision { margin: self.margin, site: &site };
            planner.replan(problem, revision, progress, meter, draft)?;
            if !may_skimp || self.margin == 0.0 || draft.arrives() || meter.is_exhausted() {
                return Ok(());
            }
            self.margin = if self.margin == full { SKIMPED * full } else { 0.0 };
        }
    }
}
