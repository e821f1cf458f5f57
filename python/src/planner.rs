//! Every planner, for one problem and for batches.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use orni::planner::{ActionPlanner, NeuralProposer, OspaSettings, Predictor};
use orni::solver::{Answer, Solution, Solver};
use orni::{
    AveragedModel, Budget, FlightModel, Goal, HybridPlanner, HybridSettings, OspaPlanner,
    ProblemError, Refiner,
};
use orni_cli::{Threads, set};
use pyo3::prelude::*;

use crate::batch::Problems;
use crate::convert::Object;
use crate::error::{OrRaise, invalid};
use crate::network::Network;
use crate::plan::{Flown, Plan};
use crate::problem::Problem;
use crate::vehicle::{BuiltIn, Either, Vehicle, either};
use crate::watch::{self, Progress, interruptibly, watch};

/// A solver that threads can share: each call borrows an idle copy, or makes one.
pub struct Pool<M: BuiltIn> {
    pub model: Arc<M>,
    /// The planner inside, if it is the default one, which pilots and simulations need.
    hybrid: Option<HybridPlanner<M>>,
    original: Solver<M>,
    idle: Mutex<Vec<Solver<M>>>,
}

/// Why a batch ends early.
enum Halt {
    Stopped,
    Refused(ProblemError),
}

impl From<ProblemError> for Halt {
    fn from(error: ProblemError) -> Self {
        Self::Refused(error)
    }
}

impl<M: BuiltIn> Pool<M> {
    fn new(model: &Arc<M>, original: Solver<M>) -> Self {
        Self { model: model.clone(), hybrid: None, original, idle: Mutex::default() }
    }

    fn of_hybrid(
        model: &Arc<M>,
        settings: HybridSettings,
        built_in: bool,
        proposer: Option<&NeuralProposer<M>>,
    ) -> PyResult<Self> {
        let planner = HybridPlanner::with_settings(*model.vehicle(), settings).or_raise()?;
        let planner = match proposer {
            Some(proposer) if proposer.serves(model.vehicle()) => {
                planner.with_proposer(proposer.clone())
            }
            Some(_) => return Err(invalid("the proposer learned from another vehicle")),
            None if built_in => planner,
            None => planner.without_proposer(),
        };
        Ok(Self { hybrid: Some(planner.clone()), ..Self::new(model, planner.into()) })
    }

    pub fn hybrid(&self) -> PyResult<&HybridPlanner<M>> {
        self.hybrid.as_ref().ok_or("this needs a HybridPlanner").or_raise()
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Solver<M>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn plan(
        &self,
        problem: &Problem,
        limit: Option<Duration>,
        work: Option<u64>,
    ) -> PyResult<Plan> {
        let problem = problem.own::<M>().or_raise()?;
        let spare = self.idle().pop();
        let mut solver = spare.unwrap_or_else(|| self.original.clone());
        let budget = work.map(Budget::work).or(limit.map(Budget::time)).unwrap_or_default();
        let solved = interruptibly(budget, |budget| solver.solve_within(&problem, budget));
        let plan = solved.and_then(OrRaise::or_raise);
        let plan = plan.map(|solution| self.wrap(problem, solution, solver.attempts()));
        self.idle().push(solver);
        plan
    }

    fn plan_all(
        &self,
        problems: Vec<orni::Problem<M::State>>,
        limit: Option<Duration>,
        threads: Threads,
        progress: &Progress,
    ) -> PyResult<Vec<Plan>> {
        let Some(count) = NonZeroUsize::new(problems.len()) else { return Ok(Vec::new()) };
        progress.expect(count.get());
        let solver = set(self.original.clone(), limit, Solver::with_time_limit);
        let labelled = problems.into_iter().map(|problem| match progress.is_stopped() {
            true => Err(Halt::Stopped),
            false => Ok((problem.clone(), problem)),
        });
        let mut plans = Vec::with_capacity(count.get());
        let ended = solver.solve_all(threads.count().min(count), labelled, |solution, problem| {
            plans.push(self.wrap(problem, solution, &[]));
            progress.step().continue_value().ok_or(Halt::Stopped)
        });
        match ended {
            Err(Halt::Refused(error)) => {
                Err(invalid(format_args!("problem {}: {error}", plans.len())))
            }
            Ok(()) | Err(Halt::Stopped) => Ok(plans),
        }
    }

    fn wrap(
        &self,
        problem: orni::Problem<M::State>,
        solution: Solution<M>,
        attempts: &[orni::planner::Attempt],
    ) -> Plan {
        let Answer::Plan(plan) = solution.answer else {
            unreachable!("every predictor here has a refiner")
        };
        Plan::from(Flown { model: self.model.clone(), problem, plan })
            .timed(solution.planning_time, attempts)
    }
}

#[pyclass(frozen, module = "_orni.core")]
pub struct Planner(pub Either<Pool<FlightModel>, Pool<AveragedModel>>);

impl Planner {
    fn published(model: &Arc<FlightModel>, mut solver: Solver, refine: bool) -> PyResult<Self> {
        if refine {
            solver = solver.with_refiner(Refiner::new(*model.vehicle()).or_raise()?);
        }
        Ok(Self(Either::Published(Pool::new(model, solver))))
    }
}

#[pymethods]
impl Planner {
    #[staticmethod]
    fn hybrid(
        vehicle: &Vehicle,
        built_in: bool,
        proposer: Option<&Network>,
        sizes: [Option<usize>; 3],
    ) -> PyResult<Self> {
        let ([bands, window, max_maneuvers], mut settings) = (sizes, HybridSettings::default());
        // Their product is checked too, and must not overflow.
        let size = |given: Option<usize>, usual| given.unwrap_or(usual).min(u32::MAX as usize);
        settings.bands = size(bands, settings.bands);
        settings.window = size(window, settings.window);
        settings.max_maneuvers = size(max_maneuvers, settings.max_maneuvers);
        Ok(Self(match &vehicle.0 {
            Either::Published(model) => {
                let proposer = proposer.map(Network::proposer).transpose()?;
                Either::Published(Pool::of_hybrid(model, settings, built_in, proposer)?)
            }
            Either::Averaged(model) => {
                let proposer = proposer.map(Network::averaged_proposer).transpose()?;
                Either::Averaged(Pool::of_hybrid(model, settings, built_in, proposer)?)
            }
        }))
    }

    #[staticmethod]
    fn ospa(
        vehicle: &Vehicle,
        refine: bool,
        bands: Option<usize>,
        time_step: Option<f64>,
        corridor: Option<f64>,
    ) -> PyResult<Self> {
        let (model, mut settings) = (vehicle.published()?, OspaSettings::default());
        settings.bands = bands.unwrap_or(settings.bands);
        (settings.time_step, settings.corridor) =
            (time_step, corridor.unwrap_or(settings.corridor));
        let planner = OspaPlanner::with_settings(*model.vehicle(), settings).or_raise()?;
        Self::published(model, planner.into(), refine)
    }

    #[staticmethod]
    fn action(vehicle: &Vehicle, network: &Network, refine: bool) -> PyResult<Self> {
        let model = vehicle.published()?;
        let planner = ActionPlanner::with_model(network.learned()?.clone(), *model.vehicle());
        Self::published(model, planner.or_raise()?.into(), refine)
    }

    #[staticmethod]
    fn predictor(vehicle: &Vehicle, network: &Network) -> PyResult<Self> {
        let predictor = Predictor::new(network.learned()?.clone()).or_raise()?;
        Self::published(vehicle.published()?, predictor.into(), true)
    }

    #[getter]
    fn has_proposer(&self) -> bool {
        either!(&self.0, pool => pool.hybrid.as_ref().and_then(HybridPlanner::proposer).is_some())
    }

    fn plan(
        &self,
        py: Python<'_>,
        problem: &Problem,
        time_limit: Option<f64>,
        work: Option<u64>,
    ) -> PyResult<Plan> {
        if time_limit.is_some() && work.is_some() {
            return Err(invalid("give time_limit or work, but not both"));
        }
        let limit = watch::time_limit(time_limit)?;
        py.detach(|| either!(&self.0, pool => pool.plan(problem, limit, work)))
    }

    fn plan_all(
        &self,
        problems: &Object<'_>,
        tolerance: Option<f64>,
        time_limit: Option<f64>,
        threads: Option<NonZeroUsize>,
        listener: &Object<'_>,
    ) -> PyResult<Vec<Plan>> {
        let (problems, limit) = (Problems::extract(problems)?, watch::time_limit(time_limit)?);
        let tolerance = tolerance.unwrap_or(Goal::DEFAULT_TOLERANCE);
        // Checked here, so that the first row is not blamed for it.
        Goal::at(0.0, 0.0).with_tolerance(tolerance).validate().or_raise()?;
        watch(listener, |progress| {
            either!(&self.0, pool => {
                let problems = problems.read(&*pool.model, tolerance, progress)?;
                pool.plan_all(problems, limit, Threads(threads), progress)
            })
        })
    }
}
