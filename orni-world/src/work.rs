//! Counting a query's work, so that a caller can keep to a budget.

/// A budget that queries draw on. `()` is a budget without end.
pub trait Work {
    /// Records that `tests` more edges and boxes were tested, and returns whether to go on.
    /// A query calls it at least every 128 tests and at its end, but never after a `false`.
    fn spend(&mut self, tests: usize) -> bool;
}

impl Work for () {
    fn spend(&mut self, _: usize) -> bool {
        true
    }
}

/// Reports tests to a [`Work`] in batches.
pub(crate) struct Meter<'a> {
    work: &'a mut dyn Work,
    unreported: usize,
    pub stopped: bool,
}

impl<'a> Meter<'a> {
    /// Enough tests that a look at a clock costs little beside them.
    const BATCH: usize = 120;

    pub fn new(work: &'a mut dyn Work) -> Self {
        Self { work, unreported: 0, stopped: false }
    }

    /// Counts a few tests, and returns whether to go on.
    #[inline]
    pub fn count(&mut self, tests: usize) -> bool {
        self.unreported += tests;
        if self.unreported < Self::BATCH { !self.stopped } else { self.report() }
    }

    /// Reports the tests since the last report, and returns whether to go on.
    #[inline]
    pub fn report(&mut self) -> bool {
        self.stopped = self.stopped || !self.work.spend(core::mem::take(&mut self.unreported));
        !self.stopped
    }
}
