//! Bounds on how long a planner may work.

use core::fmt;

use orni_world::Work;

/// How much a planner may do before it returns its best plan so far. The default has no bound of
/// its own; every planner stops by itself.
///
/// A [time](Self::time) covers the whole call. Verification may outlast the other kinds by a quarter, or
/// by 4,000 steps (about 25 s of gliding) if that is more. A plan that there is no time to verify is cut
/// short; maneuvers that you gave are left whole and unverified.
#[derive(Clone, Copy, Default)]
pub struct Budget<'a> {
    work: Option<u64>,
    expired: Option<&'a dyn Fn() -> bool>,
    /// For planning, and for the verification after it.
    #[cfg(feature = "std")]
    deadlines: Option<[std::time::Instant; 2]>,
}

impl<'a> Budget<'a> {
    /// At most about `steps` integration steps on vector lanes, with other work counted at its
    /// equivalent. Unlike a deadline, this gives the same plan every time.
    pub fn work(steps: u64) -> Self {
        Self { work: Some(steps), ..Self::default() }
    }

    /// Until `expired` returns true: a deadline on your own clock. It is asked every few hundred steps.
    pub fn until(expired: &'a dyn Fn() -> bool) -> Self {
        Self { expired: Some(expired), ..Self::default() }
    }

    /// Until `limit` from now. Its last third is kept for verification and for winding up.
    #[cfg(feature = "std")]
    pub fn time(limit: core::time::Duration) -> Self {
        let end = std::time::Instant::now().checked_add(limit);
        Self { deadlines: end.map(|end| [end - limit / 3, end - limit / 10]), ..Self::default() }
    }

    /// Whether the deadline for planning, or for `verifying`, has passed. `None` if there is none.
    fn is_past(&self, verifying: bool) -> Option<bool> {
        #[cfg(feature = "std")]
        if let Some(deadlines) = self.deadlines {
            return Some(std::time::Instant::now() >= deadlines[usize::from(verifying)]);
        }
        self.expired.filter(|_| !verifying).map(|expired| expired())
    }
}

impl fmt::Debug for Budget<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget").field("work", &self.work).finish_non_exhaustive()
    }
}

/// Counts work against a [`Budget`], in steps on lanes. Once exhausted it stays so.
#[derive(Debug)]
pub struct Meter<'a> {
    budget: Budget<'a>,
    spent: u64,
    next_poll: u64,
    exhausted: bool,
    /// What had been spent when the budget ran out.
    allowed: u64,
    /// Whether verification's own deadline had passed when last asked, if it has one.
    overdue: Option<bool>,
    /// Tests of geometry that do not yet make a whole step.
    tests: usize,
}

impl<'a> Meter<'a> {
    /// Reading a clock costs about one step, so it is read once in this many.
    const POLL_INTERVAL: u64 = 256;
    /// Enough to verify a short plan, however small the budget.
    const GRACE: u64 = 4_000;
    /// The edge and box tests that take as long as one step.
    const TESTS_PER_STEP: usize = 8;

    /// With nothing spent.
    pub fn new(budget: Budget<'a>) -> Self {
        Self {
            budget,
            spent: 0,
            next_poll: 0,
            exhausted: false,
            allowed: 0,
            overdue: None,
            tests: 0,
        }
    }

    /// Records `steps` of work, and returns whether there is budget left.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> bool {
        self.spent += steps as u64;
        if self.exhausted {
            return false;
        }
        self.allowed = self.spent;
        self.exhausted = self.budget.work.is_some_and(|work| self.spent > work);
        if self.spent >= self.next_poll {
            self.next_poll = self.spent + Self::POLL_INTERVAL;
            self.exhausted |= self.budget.is_past(false) == Some(true);
        }
        !self.exhausted
    }

    /// Records `steps` of verification, and returns whether that may go on.
    #[inline]
    pub(crate) fn spend_verifying(&mut self, steps: usize) -> bool {
        if self.spend(steps) {
            return true;
        }
        if self.spent >= self.next_poll || self.overdue.is_none() {
            self.next_poll = self.spent + Self::POLL_INTERVAL;
            self.overdue = self.budget.is_past(true);
        }
        let grace = (self.allowed / 4).max(Self::GRACE);
        !self.overdue.unwrap_or(self.spent - self.allowed > grace)
    }

    /// Whether the budget has run out.
    pub fn is_exhausted(&self) -> bool {
        self.exhausted
    }

    /// The steps recorded so far.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    fn steps_for(&mut self, tests: usize) -> usize {
        let all = self.tests + tests;
        self.tests = all % Self::TESTS_PER_STEP;
        all / Self::TESTS_PER_STEP
    }
}

impl Work for Meter<'_> {
    fn spend(&mut self, tests: usize) -> bool {
        let steps = self.steps_for(tests);
        Meter::spend(self, steps)
    }
}

/// Charges queries of the site to verification, which may outlast the budget.
pub(crate) struct Verifying<'m, 'a>(pub &'m mut Meter<'a>);

impl Work for Verifying<'_, '_> {
    fn spend(&mut self, tests: usize) -> bool {
        let steps = self.0.steps_for(tests);
        self.0.spend_verifying(steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_meter_stays_exhausted_and_gives_verification_its_grace() {
        let mut meter = Meter::new(Budget::work(100));
        assert!(meter.spend(100) && Work::spend(&mut meter, Meter::TESTS_PER_STEP - 1));
        assert!(!Work::spend(&mut meter, 1) && !meter.spend(0) && meter.is_exhausted());
        assert!(meter.spend_verifying(4_000) && !meter.spend_verifying(1));
    }

    #[cfg(feature = "std")]
    #[test]
    fn a_time_that_has_passed_gives_verification_no_grace() {
        assert!(!Meter::new(Budget::time(core::time::Duration::ZERO)).spend_verifying(1));
    }
}
