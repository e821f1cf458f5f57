//! The closed loop.

use std::sync::Arc;

use orni::planner::{Estimate, Flyer};
use orni::{
    AveragedModel, AveragedState, Budget, FlightModel, Measurement, ReplanSettings, Replanner,
};
use pyo3::prelude::*;

use crate::convert::{Object, decode, encode, own_state, state};
use crate::error::OrRaise;
use crate::plan::{Flown, Plan};
use crate::planner::{Planner, Pool};
use crate::problem::{Goal, Problem, Site};
use crate::vehicle::{BuiltIn, Either, either};
use crate::watch::{self, interruptibly};

/// Tail, frequency, roll, guidance, since, until, and what was wrong with the last measurement.
type Command<'py> = (f64, f64, f64, Object<'py>, f64, f64, Option<String>);

struct Guided<M: BuiltIn> {
    model: Arc<M>,
    /// With the latest goal and site.
    problem: orni::Problem<M::State>,
    replanner: Replanner<M>,
}

impl<M: BuiltIn> Guided<M> {
    fn new(pool: &Pool<M>, problem: &Problem, settings: ReplanSettings) -> PyResult<Box<Self>> {
        let problem = problem.own::<M>().or_raise()?;
        let replanner = Replanner::for_problem(pool.hybrid()?.clone(), &problem, settings);
        Ok(Box::new(Self { model: pool.model.clone(), problem, replanner: replanner.or_raise()? }))
    }

    fn wrap(&self, plan: orni::Plan<M>) -> Plan {
        let mut problem = self.problem.clone();
        problem.start = plan.start;
        Flown { model: self.model.clone(), problem, plan }.into()
    }

    fn prepare(&mut self, start: &Object<'_>) -> PyResult<Plan> {
        let (py, start) = (start.py(), own_state::<M>(start)?);
        let plan = py.detach(|| {
            interruptibly(Budget::default(), |budget| {
                self.replanner.prepare_within(start, budget).cloned()
            })
        });
        let plan = plan?.or_raise()?;
        Ok(self.wrap(plan))
    }

    /// As `orni pilot` does, it ignores what a model that cannot turn has no use for.
    fn observe(&mut self, time: f64, now: f64, state: AveragedState, velocity: Option<[f64; 3]>) {
        let sensed = || M::with_sensed(self.problem.start, AveragedModel::sensed(&state));
        let state = M::own_state(state).unwrap_or_else(|_| sensed());
        let in_space = |velocity| Measurement::in_space(state, velocity);
        let measured = velocity.map_or(Measurement::from(state), in_space);
        self.replanner.observe(time, now, measured);
    }

    fn retarget(&mut self, goal: Option<&Goal>, site: Option<&Site>) -> PyResult<()> {
        if let Some(site) = site {
            self.problem.site = site.0.clone();
        }
        let goal = goal.map_or(self.problem.goal, |goal| goal.0);
        self.replanner.retarget(goal, self.problem.site.clone()).or_raise()?;
        self.problem.goal = goal;
        Ok(())
    }
}

pub fn replan_settings(margin: Option<f64>, work: Option<u64>) -> ReplanSettings {
    let mut settings = ReplanSettings::default();
    (settings.margin, settings.work) =
        (margin.unwrap_or(settings.margin), work.unwrap_or(settings.work));
    settings
}

#[pyclass(module = "_orni.core")]
pub struct Pilot(Either<Box<Guided<FlightModel>>, Box<Guided<AveragedModel>>>);

#[pymethods]
impl Pilot {
    #[new]
    fn new(
        planner: &Planner,
        problem: &Problem,
        margin: Option<f64>,
        work: Option<u64>,
    ) -> PyResult<Self> {
        let settings = replan_settings(margin, work);
        Ok(Self(match &planner.0 {
            Either::Published(pool) => Either::Published(Guided::new(pool, problem, settings)?),
            Either::Averaged(pool) => Either::Averaged(Guided::new(pool, problem, settings)?),
        }))
    }

    fn prepare(&mut self, start: &Object<'_>) -> PyResult<Plan> {
        either!(&mut self.0, guided => guided.prepare(start))
    }

    fn follow(&mut self, plan: &Object<'_>) -> PyResult<()> {
        either!(&mut self.0, guided => guided.replanner.follow(&decode(plan)?));
        Ok(())
    }

    fn observe(
        &mut self,
        time: f64,
        now: f64,
        measured: &Object<'_>,
        ground_velocity: Option<[f64; 3]>,
    ) -> PyResult<()> {
        let state = state(measured)?;
        either!(&mut self.0, guided => guided.observe(time, now, state, ground_velocity));
        Ok(())
    }

    fn replan(&mut self, py: Python<'_>, time_limit: Option<f64>) -> PyResult<()> {
        let limit = watch::time_limit(time_limit)?;
        py.detach(|| {
            either!(&mut self.0, guided => match limit {
                Some(limit) => guided.replanner.replan_within(Budget::time(limit)),
                None => guided.replanner.replan(),
            });
        });
        Ok(())
    }

    fn command<'py>(&mut self, py: Python<'py>, time: f64) -> PyResult<Command<'py>> {
        let command = either!(&mut self.0, guided => guided.replanner.command(time));
        let orni::Command { tail, frequency, roll, guidance, since, until, .. } = command;
        let error = either!(&self.0, guided => guided.replanner.last_error());
        let error = error.map(|error| error.to_string());
        Ok((tail, frequency, roll, encode(py, &guidance)?, since, until, error))
    }

    fn retarget(&mut self, goal: Option<&Goal>, site: Option<&Site>) -> PyResult<()> {
        either!(&mut self.0, guided => guided.retarget(goal, site))
    }

    fn plan(&self) -> Option<(Plan, f64)> {
        either!(&self.0, guided => {
            guided.replanner.plan().map(|(plan, start)| (guided.wrap(plan.clone()), start))
        })
    }

    fn fault<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        encode(py, &either!(&self.0, guided => guided.replanner.last_fault()))
    }

    fn estimate<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        either!(&self.0, guided => {
            let parts = |Estimate { state, wind, mass, drag, .. }| (state, wind, mass, drag);
            encode(py, &guided.replanner.estimate().map(parts))
        })
    }
}
